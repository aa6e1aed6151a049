# The times are those of docs/slos.md for five minutes down at 99.9%: the page lasts five minutes
# longer than the outage, and the ticket two hours.
rule_files: [../../deploy/rules/sloprobe.yml]
tests:
  - name: five minutes without DNS are one page and no ticket, with an adopted target in another job
    interval: 1m
    input_series:
      - {series: 'sloprobe_process_info{job="j",instance="a",sloprobe_process="1",url="http://s.test/",grafana_url="http://g.test"}', values: 1x140}
      - &fourteen {series: 'sloprobe_process_targets{job="j",instance="a",sloprobe_process="1"}', values: 14x140}
      - &eight_failing {series: 'sloprobe_process_targets_failing{job="j",instance="a",sloprobe_process="1",reason="dns"}', values: _ 8x4 stale}
      - &eight_down {series: 'sloprobe_process_targets_down{job="j",instance="a",sloprobe_process="1",reason="dns"}', values: _ 8x4 stale}
      - &t_process {series: 'sloprobe_target_process_info{job="j",instance="a",target="t",sloprobe_process="1"}', values: 1x140}
      - &t_included {series: 'sloprobe_target_excluded{job="j",instance="a",target="t"}', values: 0x140}
      - &t_up {series: 'sloprobe_target_up{job="j",instance="a",target="t"}', values: 1 0x4 1x134}
      - &t_cause {series: 'sloprobe_target_cause_info{job="j",instance="a",target="t",reason="dns"}', values: _ 1x124 stale}
      - &t_page {series: 'sloprobe_slo_alert{job="j",instance="a",target="t",slo="availability",severity="page"}', values: 0 0 1x8 0x129}
      - &t_ticket {series: 'sloprobe_slo_alert{job="j",instance="a",target="t",slo="availability",severity="ticket"}', values: 0x4 1x120 0x14}
      - &t_budget {series: 'sloprobe_slo_error_budget_remaining_ratio{job="j",instance="a",target="t",slo="availability"}', values: 1-0.023x5 0.885x134}
      # It is scraped late, and is seen down only when the others are up again.
      - {series: 'sloprobe_target_process_info{job="probes",instance="u",target="u",sloprobe_process="1"}', values: 1x140}
      - {series: 'sloprobe_target_excluded{job="probes",instance="u",target="u"}', values: 0x140}
      - {series: 'sloprobe_target_up{job="probes",instance="u",target="u"}', values: 1x5 0 1x133}
      - {series: 'sloprobe_target_cause_info{job="probes",instance="u",target="u",reason="dns"}', values: _x6 1x120 stale}
      - {series: 'sloprobe_slo_alert{job="probes",instance="u",target="u",slo="availability",severity="page"}', values: 0x5 1x5 0x128}
      - {series: 'sloprobe_slo_alert{job="probes",instance="u",target="u",slo="availability",severity="ticket"}', values: 0x5 1x120 0x13}
      - {series: 'sloprobe_slo_error_budget_remaining_ratio{job="probes",instance="u",target="u",slo="availability"}', values: 1x5 0.885x134}
      - {series: 'sloprobe_build_info{job="j",instance="a"}', values: 1x140}
    alert_rule_test:
      - {eval_time: 0m, alertname: SloprobeSharedFault}
      - eval_time: 1m
        alertname: SloprobeSharedFault
        exp_alerts:
          - exp_labels: {job: j, reason: dns, severity: page}
            exp_annotations:
              summary: "8 targets are down for one reason: dns"
              description: Look first at what they share, such as DNS, the network or sloprobe's own node.
              reason: dns
              status_url: http://s.test/?state=down
              dashboard_url: http://g.test/d/sloprobe-fleet?var-job=j
      - {eval_time: 11m, alertname: SloprobeSharedFault}
      - eval_time: 11m
        alertname: SloprobeCoveredBySharedFault
        exp_alerts:
          - exp_labels: {job: probes, target: u, severity: none}
            exp_annotations: {summary: u is part of a shared fault}
      - {eval_time: 12m, alertname: SloprobeCoveredBySharedFault}
    promql_expr_test:
      - eval_time: 140m
        expr: group by (alertname) (count_over_time(ALERTS{severity!="none"}[3h]))
        exp_samples: [{labels: '{alertname="SloprobeSharedFault"}', value: 1}]
      - eval_time: 1m
        expr: job:sloprobe_targets:count or job_reason:sloprobe_shared_fault:count or job_target_reason:sloprobe_target_down:group
        exp_samples:
          - {labels: 'job:sloprobe_targets:count{job="j"}', value: 14}
          - {labels: 'job_reason:sloprobe_shared_fault:count{job="j",reason="dns"}', value: 8}
          - {labels: 'job_target_reason:sloprobe_target_down:group{job="j",target="t",reason="dns"}', value: 1}

  - name: a target that stays down pages when the shared fault is over
    interval: 1m
    input_series:
      - *fourteen
      - {series: 'sloprobe_process_targets_failing{job="j",instance="a",sloprobe_process="1",reason="dns"}', values: _ 8x4 1x20}
      - {series: 'sloprobe_process_targets_down{job="j",instance="a",sloprobe_process="1",reason="dns"}', values: _ 8x4 1x20}
      - *t_process
      - *t_included
      - *t_cause
      - *t_ticket
      - *t_budget
      - {series: 'sloprobe_target_up{job="j",instance="a",target="t"}', values: 1 0x20}
      - {series: 'sloprobe_slo_alert{job="j",instance="a",target="t",slo="availability",severity="page"}', values: 0 0 1x20}
    promql_expr_test:
      - {eval_time: 8m, expr: &heard_so_far 'group by (alertname) (count_over_time(ALERTS{target="t",severity!="none"}[3h]))'}
      - eval_time: 11m
        expr: &heard_now group by (alertname) (ALERTS{target="t"})
        exp_samples: &page_and_down
          - {labels: '{alertname="SloprobeFastBurn"}', value: 1}
          - {labels: '{alertname="SloprobeTargetDown"}', value: 1}

  - name: one that goes down an hour later, for the same reason, pages and then has its ticket
    interval: 1m
    input_series:
      - *fourteen
      - *eight_failing
      - *eight_down
      - *t_process
      - *t_included
      - *t_cause
      - *t_ticket
      - *t_budget
      - {series: 'sloprobe_target_up{job="j",instance="a",target="t"}', values: 1 0x4 1x53 0 0 1x20}
      - {series: 'sloprobe_slo_alert{job="j",instance="a",target="t",slo="availability",severity="page"}', values: 0 0 1x8 0x48 1x6 0x20}
    promql_expr_test:
      - {eval_time: 59m, expr: *heard_so_far}
      - {eval_time: 60m, expr: *heard_now, exp_samples: *page_and_down}
      - {eval_time: 70m, expr: *heard_now, exp_samples: &ticket [{labels: '{alertname="SloprobeSlowBurn"}', value: 1}]}

  - name: one that fails for another reason while the shared fault lasts pages at once
    interval: 1m
    input_series:
      - *fourteen
      - *eight_failing
      - *eight_down
      - *t_process
      - *t_included
      - *t_up
      - *t_page
      - *t_budget
      - {series: 'sloprobe_target_cause_info{job="j",instance="a",target="t",reason="dns"}', values: _ 1 1 1 stale}
      - {series: 'sloprobe_target_cause_info{job="j",instance="a",target="t",reason="status"}', values: _x4 1x6}
    promql_expr_test:
      - {eval_time: 3m, expr: *heard_so_far}
      - {eval_time: 4m, expr: *heard_now, exp_samples: *page_and_down}

  - name: one replica's own DNS does not hide what the other replica sees
    interval: 1m
    input_series:
      - *fourteen
      - *eight_failing
      - *eight_down
      - *t_process
      - *t_included
      - *t_up
      - *t_cause
      - *t_page
      - *t_budget
      - {series: 'sloprobe_process_targets{job="j",instance="b",sloprobe_process="2"}', values: 14x10}
      - {series: 'sloprobe_target_process_info{job="j",instance="b",target="t",sloprobe_process="2"}', values: 1x10}
      - {series: 'sloprobe_target_up{job="j",instance="b",target="t"}', values: 1x3 0x6}
      - {series: 'sloprobe_target_cause_info{job="j",instance="b",target="t",reason="status"}', values: _x4 1x6}
    promql_expr_test:
      - {eval_time: 3m, expr: *heard_so_far}
      - {eval_time: 4m, expr: *heard_now, exp_samples: *page_and_down}

  - name: one that was failing before keeps its alerts throughout
    interval: 1m
    input_series:
      - *fourteen
      - *eight_failing
      - *eight_down
      - *t_process
      - *t_included
      - *t_budget
      - {series: 'sloprobe_target_up{job="j",instance="a",target="t"}', values: 0x20}
      - {series: 'sloprobe_target_cause_info{job="j",instance="a",target="t",reason="dns"}', values: 1x20}
      - {series: 'sloprobe_slo_alert{job="j",instance="a",target="t",slo="availability",severity="page"}', values: 1x20}
    promql_expr_test:
      - eval_time: 20m
        expr: sum by (alertname) (count_over_time(ALERTS{target="t"}[1h]))
        exp_samples:
          - {labels: '{alertname="SloprobeFastBurn"}', value: 21}
          - {labels: '{alertname="SloprobeTargetDown"}', value: 21}

  - name: a stray failure afterwards gives no ticket, but a steady loss does, also in a new month
    interval: 1m
    input_series:
      - *fourteen
      - *eight_failing
      - *eight_down
      - *t_process
      - *t_included
      - *t_up
      - *t_cause
      - *t_page
      - *t_ticket
      - series: sloprobe_slo_error_budget_remaining_ratio{job="j",instance="a",target="t",slo="availability"}
        values: 1-0.023x5 0.885x23 0.881x29 1-0.004x20
    promql_expr_test:
      - {eval_time: 64m, expr: *heard_so_far}
      - {eval_time: 66m, expr: *heard_now, exp_samples: *ticket}

  - name: one that turns slow afterwards pages for that
    interval: 1m
    input_series:
      - *fourteen
      - *eight_failing
      - *eight_down
      - *t_process
      - *t_included
      - *t_up
      - *t_page
      - *t_ticket
      - *t_budget
      - {series: 'sloprobe_target_cause_info{job="j",instance="a",target="t",reason="dns"}', values: _ 1x28 stale}
      - {series: 'sloprobe_target_cause_info{job="j",instance="a",target="t",reason="slow"}', values: _x30 1x10}
      - {series: 'sloprobe_slo_alert{job="j",instance="a",target="t",slo="latency",severity="page"}', values: 0x29 1x10}
    promql_expr_test:
      - {eval_time: 29m, expr: *heard_so_far}
      - eval_time: 30m
        expr: group by (alertname, slo) (ALERTS{target="t"})
        exp_samples: [{labels: '{alertname="SloprobeFastBurn",slo="latency"}', value: 1}]

  - name: a budget that the shared fault spends is reported
    interval: 1m
    input_series:
      - *fourteen
      - *eight_failing
      - *eight_down
      - *t_process
      - *t_included
      - *t_up
      - *t_cause
      - *t_page
      - *t_ticket
      - {series: 'sloprobe_slo_error_budget_remaining_ratio{job="j",instance="a",target="t",slo="availability"}', values: 0.05-0.023x5 -0.065x30}
    promql_expr_test:
      - {eval_time: 30m, expr: *heard_so_far, exp_samples: [{labels: '{alertname="SloprobeBudgetExhausted"}', value: 1}]}

  - name: the cover outlasts maintenance, and sloprobe's being gone for half an hour from the midst of the fault
    interval: 1m
    input_series:
      - *fourteen
      - *eight_failing
      - *eight_down
      - {series: 'sloprobe_target_process_info{job="j",instance="a",target="t",sloprobe_process="1"}', values: 1x5 stale}
      - {series: 'sloprobe_target_excluded{job="j",instance="a",target="t"}', values: 0x5 stale}
      - {series: 'sloprobe_target_up{job="j",instance="a",target="t"}', values: 1 0x4 stale}
      - {series: 'sloprobe_target_cause_info{job="j",instance="a",target="t",reason="dns"}', values: _ 1x4 stale}
      - {series: 'sloprobe_slo_alert{job="j",instance="a",target="t",slo="availability",severity="page"}', values: 0 0 1x3 stale}
      - {series: 'sloprobe_slo_alert{job="j",instance="a",target="t",slo="availability",severity="ticket"}', values: 0x4 1 stale}
      - {series: 'sloprobe_slo_error_budget_remaining_ratio{job="j",instance="a",target="t",slo="availability"}', values: 1-0.023x5 stale}
      - {series: 'sloprobe_target_process_info{job="j",instance="new",target="t",sloprobe_process="2"}', values: _x36 1x90}
      - {series: 'sloprobe_target_excluded{job="j",instance="new",target="t"}', values: _x36 0x19 1x19 0x50}
      - {series: 'sloprobe_target_up{job="j",instance="new",target="t"}', values: _x36 1x90}
      - {series: 'sloprobe_target_cause_info{job="j",instance="new",target="t",reason="dns"}', values: _x36 1x90}
      - {series: 'sloprobe_slo_alert{job="j",instance="new",target="t",slo="availability",severity="ticket"}', values: _x36 1x19 0x19 1x50}
      - {series: 'sloprobe_slo_error_budget_remaining_ratio{job="j",instance="new",target="t",slo="availability"}', values: _x36 0.88x90}
    promql_expr_test:
      - {eval_time: 125m, expr: *heard_so_far}

  - name: the first target to go down waits for the others that fail already
    interval: 1m
    input_series:
      - *fourteen
      - *eight_failing
      - {series: 'sloprobe_process_targets_down{job="j",instance="a",sloprobe_process="1",reason="dns"}', values: _ 1 4 8x2 stale}
      - *t_process
      - *t_included
      - *t_up
      - *t_cause
      - *t_page
      - *t_budget
    promql_expr_test:
      - {eval_time: 30m, expr: *heard_so_far}

  - name: it waits no more than three minutes for others that never go down
    interval: 1m
    input_series:
      - *fourteen
      - {series: 'sloprobe_process_targets_failing{job="j",instance="a",sloprobe_process="1",reason="dns"}', values: _ 8x20}
      - {series: 'sloprobe_process_targets_down{job="j",instance="a",sloprobe_process="1",reason="dns"}', values: _ 1x20}
      - *t_process
      - *t_included
      - *t_up
      - *t_cause
      - *t_page
      - *t_budget
    promql_expr_test:
      - {eval_time: 3m, expr: *heard_so_far}
      - {eval_time: 4m, expr: *heard_now, exp_samples: *page_and_down}

  - name: a shared fault mutes nothing in a cluster that differs by one label, of the scrape or the target
    interval: 1m
    input_series:
      - *fourteen
      - *eight_failing
      - *eight_down
      - {series: 'sloprobe_process_targets{job="j",instance="a",sloprobe_process="2",zone="eu"}', values: 14x10}
      - {series: 'sloprobe_process_targets_failing{job="j",instance="a",sloprobe_process="2",zone="eu",reason="dns"}', values: _ 1x10}
      - {series: 'sloprobe_process_targets_down{job="j",instance="a",sloprobe_process="2",zone="eu",reason="dns"}', values: _ 1x10}
      - *t_process
      - *t_up
      - *t_cause
      - *t_page
      - *t_budget
      - {series: 'sloprobe_target_process_info{job="j",instance="a",target="t",sloprobe_process="2",zone="eu"}', values: 1x10}
      - {series: 'sloprobe_target_up{job="j",instance="a",target="t",zone="eu"}', values: 1 0x9}
      - {series: 'sloprobe_target_cause_info{job="j",instance="a",target="t",zone="eu",reason="dns"}', values: _ 1x9}
      - {series: 'sloprobe_slo_alert{job="j",instance="a",target="t",zone="eu",slo="availability",severity="page"}', values: 0 0 1x8}
      - {series: 'sloprobe_slo_error_budget_remaining_ratio{job="j",instance="a",target="t",zone="eu",slo="availability"}', values: 0.5x10}
    promql_expr_test:
      - eval_time: 2m
        expr: group by (alertname, zone) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="SloprobeSharedFault"}', value: 1}
          - {labels: '{alertname="SloprobeCoveredBySharedFault"}', value: 1}
          - {labels: '{alertname="SloprobeFastBurn",zone="eu"}', value: 1}
          - {labels: '{alertname="SloprobeTargetDown",zone="eu"}', value: 1}

  - name: shards add up and replicas do not, and it takes five targets and over half
    interval: 1m
    input_series:
      - {series: 'sloprobe_process_targets{job="shards",instance="a",sloprobe_process="1",sloprobe_shard="0"}', values: "4"}
      - {series: 'sloprobe_process_targets{job="shards",instance="b",sloprobe_process="2",sloprobe_shard="1"}', values: "5"}
      - {series: 'sloprobe_process_targets_down{job="shards",instance="a",sloprobe_process="1",sloprobe_shard="0",reason="dns"}', values: "2"}
      - {series: 'sloprobe_process_targets_down{job="shards",instance="b",sloprobe_process="2",sloprobe_shard="1",reason="dns"}', values: "3"}
      - {series: 'sloprobe_process_targets{job="four",instance="a",sloprobe_process="3",sloprobe_shard="0"}', values: "4"}
      - {series: 'sloprobe_process_targets{job="four",instance="b",sloprobe_process="4",sloprobe_shard="0"}', values: "4"}
      - {series: 'sloprobe_process_targets_down{job="four",instance="a",sloprobe_process="3",sloprobe_shard="0",reason="dns"}', values: "4"}
      - {series: 'sloprobe_process_targets_down{job="four",instance="b",sloprobe_process="4",sloprobe_shard="0",reason="dns"}', values: "4"}
      - {series: 'sloprobe_process_targets{job="half",instance="a",sloprobe_process="5"}', values: "10"}
      - {series: 'sloprobe_process_targets_down{job="half",instance="a",sloprobe_process="5",reason="dns"}', values: "5"}
      - {series: 'sloprobe_process_targets_down{job="half",instance="a",sloprobe_process="5",reason="tls"}', values: "5"}
    promql_expr_test:
      - eval_time: 0m
        expr: group by (job) (ALERTS{alertname="SloprobeSharedFault"})
        exp_samples: [{labels: '{job="shards"}', value: 1}]

  - name: a target that fails minutes into the fault of others pages for itself, even for their reason
    interval: 1m
    input_series:
      - *fourteen
      - &eight_fail_for_long {series: 'sloprobe_process_targets_failing{job="j",instance="a",sloprobe_process="1",reason="dns"}', values: _ 8x20}
      - &eight_down_for_long {series: 'sloprobe_process_targets_down{job="j",instance="a",sloprobe_process="1",reason="dns"}', values: _ 8x20}
      - *t_process
      - *t_included
      - *t_budget
      - {series: 'sloprobe_slo_burn_rate{job="j",instance="a",target="t",slo="availability",window="5m"}', values: 0x3 200x16}
      - {series: 'sloprobe_target_up{job="j",instance="a",target="t"}', values: 1x3 0x16}
      - {series: 'sloprobe_target_cause_info{job="j",instance="a",target="t",reason="dns"}', values: _x4 1x16}
      - {series: 'sloprobe_slo_alert{job="j",instance="a",target="t",slo="availability",severity="page"}', values: 0x4 1x15}
    promql_expr_test:
      - {eval_time: 5m, expr: *heard_now, exp_samples: *page_and_down}
      - {eval_time: 20m, expr: *heard_now, exp_samples: *page_and_down}
