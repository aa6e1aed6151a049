rule_files: [../../deploy/rules/sloprobe.yml]
tests:
  - name: its alerts name the members that fail on any replica, or else those that lately did
    interval: 1m
    input_series:
      - {series: 'sloprobe_target_up{job="j",instance="a",target="shop"}', values: 0x3 1x30}
      - &cause {series: 'sloprobe_target_cause_info{job="j",instance="a",target="shop",reason="members"}', values: 1x60}
      - {series: 'sloprobe_slo_alert{job="j",instance="a",target="shop",slo="availability",severity="page"}', values: 1x30}
      - {series: 'sloprobe_member_up{job="j",instance="a",target="shop",member="search"}', values: 0x3 1x30}
      - {series: 'sloprobe_member_up{job="j",instance="b",target="shop",member="search"}', values: 0x3 1x30}
      - {series: 'sloprobe_member_up{job="j",instance="b",target="shop",member="cart"}', values: 0x3 1x30}
      - {series: 'sloprobe_member_up{job="j",instance="a",target="shop",member="login"}', values: 0 1x30}
      - {series: 'sloprobe_member_up{job="j",instance="a",target="shop",member="help"}', values: 1x30}
      - {series: 'sloprobe_member_up{job="j",instance="a",target="shop",member="elsewhere",region="us"}', values: 0x30}
    alert_rule_test:
      - eval_time: 2m
        alertname: SloprobeTargetDown
        exp_alerts:
          - exp_labels: &ticket {job: j, target: shop, severity: ticket}
            exp_annotations:
              summary: shop is down
              reason: "members: cart, search"
              <<: &links {runbook_url: "", status_url: "", dashboard_url: "/d/sloprobe-target?var-target=shop&var-job=j"}
      - eval_time: 6m
        alertname: SloprobeFastBurn
        exp_alerts:
          - exp_labels: &page {job: j, target: shop, slo: availability, severity: page}
            exp_annotations:
              reason: "members: cart, login, search"
              <<: &burn
                summary: shop is burning its availability budget fast
                budget_remaining: ""
                budget_window: ""
                <<: *links
      - eval_time: 25m
        alertname: SloprobeFastBurn
        exp_alerts: [{exp_labels: *page, exp_annotations: {reason: members, <<: *burn}}]

  - name: five members are named at most
    interval: 1m
    input_series:
      - *cause
      - {series: 'sloprobe_target_up{job="j",instance="a",target="shop"}', values: 0 0}
      - {series: 'sloprobe_member_up{job="j",instance="a",target="shop",member="a"}', values: 0 0}
      - {series: 'sloprobe_member_up{job="j",instance="a",target="shop",member="b"}', values: 0 0}
      - {series: 'sloprobe_member_up{job="j",instance="a",target="shop",member="c"}', values: 0 0}
      - {series: 'sloprobe_member_up{job="j",instance="a",target="shop",member="d"}', values: 0 0}
      - {series: 'sloprobe_member_up{job="j",instance="a",target="shop",member="e"}', values: 0 0}
      - {series: 'sloprobe_member_up{job="j",instance="a",target="shop",member="f"}', values: 1 0}
    alert_rule_test:
      - eval_time: 0m
        alertname: SloprobeTargetDown
        exp_alerts:
          - exp_labels: *ticket
            exp_annotations: {summary: shop is down, reason: "members: a, b, c, d, e", <<: *links}
      - eval_time: 1m
        alertname: SloprobeTargetDown
        exp_alerts:
          - exp_labels: *ticket
            exp_annotations: {summary: shop is down, reason: "members: a, b, c, d, e and others, 6 in all", <<: *links}

  - name: one with no verdict has the ticket, whatever its interval and its tiers, and makes nobody blind
    interval: 1m
    input_series:
      - &one_target {series: 'sloprobe_process_targets{job="j",instance="a",sloprobe_process="1"}', values: 1x40}
      - &stuck_info {series: 'sloprobe_target_info{job="j",instance="a",target="stuck",source="composite"}', values: 1x40}
      - &stuck_process {series: 'sloprobe_target_process_info{job="j",instance="a",target="stuck",sloprobe_process="1"}', values: 1x40}
      - {series: 'sloprobe_composite_interval_seconds{job="j",instance="a",target="stuck"}', values: 30x40}
      - {series: 'sloprobe_target_up{job="j",instance="a",target="stuck"}', values: 1x20 stale}
      - {series: 'sloprobe_slo_time_seconds_total{job="j",instance="a",target="stuck",slo="availability",verdict="good"}', values: 0+60x5 300x34}
      - {series: 'sloprobe_target_info{job="j",instance="a",target="judged",source="composite"}', values: 1x40}
      - {series: 'sloprobe_composite_interval_seconds{job="j",instance="a",target="judged"}', values: 30x40}
      - {series: 'sloprobe_slo_time_seconds_total{job="j",instance="a",target="judged",slo="availability",verdict="bad"}', values: 0+60x40}
      - {series: 'sloprobe_target_info{job="j",instance="a",target="hourly",source="composite"}', values: 1x40}
      - {series: 'sloprobe_composite_interval_seconds{job="j",instance="a",target="hourly"}', values: 3600x40}
      - {series: 'sloprobe_slo_time_seconds_total{job="j",instance="a",target="hourly",slo="availability",verdict="good"}', values: 3600x40}
      - {series: 'sloprobe_target_up{job="j",instance="a",target="hourly"}', values: 1x30 stale}
    promql_expr_test:
      - {eval_time: 15m, expr: &firing 'group by (alertname, target) (ALERTS{job="j",alertstate="firing",severity!="none"})'}
      - eval_time: 16m
        expr: *firing
        exp_samples: [&stuck {labels: '{alertname="SloprobeNoVerdict",target="stuck"}', value: 1}]
      - {eval_time: 30m, expr: *firing, exp_samples: [*stuck]}
      - eval_time: 32m
        expr: *firing
        exp_samples: [*stuck, {labels: '{alertname="SloprobeNoVerdict",target="hourly"}', value: 1}]

  - name: a blind sloprobe speaks for its composites too
    interval: 1m
    input_series:
      - *one_target
      - *stuck_info
      - *stuck_process
      - {series: 'sloprobe_target_info{job="j",instance="a",target="t",source="config"}', values: 1x20}
      - {series: 'sloprobe_target_process_info{job="j",instance="a",target="t",sloprobe_process="1"}', values: 1x20}
    promql_expr_test:
      - {eval_time: 15m, expr: *firing, exp_samples: [{labels: '{alertname="SloprobeBlind"}', value: 1}]}
      - {eval_time: 15m, expr: job:sloprobe_blind:count, exp_samples: [{labels: 'job:sloprobe_blind:count{job="j"}', value: 1}]}

  - name: a shared fault on another shard speaks for it, before, during and after
    interval: 1m
    input_series:
      - &eight {series: 'sloprobe_process_targets{job="j",instance="b",sloprobe_process="2",sloprobe_shard="b"}', values: 8x60}
      - &failing {series: 'sloprobe_process_targets_failing{job="j",instance="b",sloprobe_process="2",sloprobe_shard="b",reason="dns"}', values: 8x5 stale}
      - &down {series: 'sloprobe_process_targets_down{job="j",instance="b",sloprobe_process="2",sloprobe_shard="b",reason="dns"}', values: _ _ 8x3 stale}
      - &none {series: 'sloprobe_process_targets{job="j",instance="a",sloprobe_process="1",sloprobe_shard="a"}', values: 0x60}
      - &process {series: 'sloprobe_target_process_info{job="j",instance="a",target="shop",sloprobe_process="1"}', values: 1x60}
      - *cause
      - &included {series: 'sloprobe_target_excluded{job="j",instance="a",target="shop"}', values: 0x60}
      - &up {series: 'sloprobe_target_up{job="j",instance="a",target="shop"}', values: 1 0x5 1x53}
      - &cart {series: 'sloprobe_member_up{job="j",instance="a",target="shop",member="cart"}', values: 0x5 1x54}
      - &paging {series: 'sloprobe_slo_alert{job="j",instance="a",target="shop",slo="availability",severity="page"}', values: 0 1x10 0x48}
      - {series: 'sloprobe_slo_alert{job="j",instance="a",target="shop",slo="availability",severity="ticket"}', values: 0x4 1x55}
      - &budget {series: 'sloprobe_slo_error_budget_remaining_ratio{job="j",instance="a",target="shop",slo="availability"}', values: 1-0.023x5 0.885x54}
    promql_expr_test:
      - eval_time: 60m
        expr: group by (alertname, target) (count_over_time(ALERTS{job="j",severity!="none"}[2h]))
        exp_samples: [&shared {labels: '{alertname="SloprobeSharedFault"}', value: 1}]

  - name: but not if a member is down for a reason of its own
    interval: 1m
    input_series:
      - *eight
      - *failing
      - *down
      - *none
      - *process
      - *cause
      - *included
      - *up
      - *cart
      - *paging
      - *budget
      - {series: 'sloprobe_target_up{job="j",instance="b",target="cart",team="carts"}', values: 0x5}
    promql_expr_test:
      - eval_time: 3m
        expr: *firing
        exp_samples:
          - *shared
          - {labels: '{alertname="SloprobeTargetDown",target="cart"}', value: 1}
          - {labels: '{alertname="SloprobeTargetDown",target="shop"}', value: 1}
          - &shop_pages {labels: '{alertname="SloprobeFastBurn",target="shop"}', value: 1}

  - name: nor if the shared fault is another cluster's
    interval: 1m
    input_series:
      - {series: 'sloprobe_process_targets{job="j",instance="b",sloprobe_process="2",region="us"}', values: 8x9}
      - {series: 'sloprobe_process_targets_failing{job="j",instance="b",sloprobe_process="2",region="us",reason="dns"}', values: 8x9}
      - {series: 'sloprobe_process_targets_down{job="j",instance="b",sloprobe_process="2",region="us",reason="dns"}', values: 8x9}
      - *none
      - *process
      - *cause
      - *up
      - *cart
      - *paging
      - *budget
    promql_expr_test:
      - eval_time: 1m
        expr: *firing
        exp_samples: [*shared, *shop_pages, {labels: '{alertname="SloprobeTargetDown",target="shop"}', value: 1}]
