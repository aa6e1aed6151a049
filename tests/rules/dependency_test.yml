rule_files: [../../deploy/rules/sloprobe.yml]
tests:
  - name: a child that is down before its parent is judged and after it is back has only its spent budget
    interval: 1m
    input_series:
      - &up {series: 'sloprobe_target_up{job="j",instance="a",target="t"}', values: 1 0x7 1x30}
      - &blocked {series: 'sloprobe_target_blocked{job="j",instance="a",target="t"}', values: 0 0 1x4 0x32}
      - &not_itself {series: 'sloprobe_target_down_by_itself{job="j",instance="a",target="t"}', values: 0x40}
      - {series: 'sloprobe_slo_error_budget_remaining_ratio{job="j",instance="a",target="t",slo="availability"}', values: 0.1x3 -0.1x16}
      # This replica learns of everything later.
      - {series: 'sloprobe_target_up{job="j",instance="b",target="t"}', values: 1 1 0x7 1x30}
      - {series: 'sloprobe_target_blocked{job="j",instance="b",target="t"}', values: 0x2 1x4 0x32}
      - {series: 'sloprobe_target_down_by_itself{job="j",instance="b",target="t"}', values: 0x40}
    promql_expr_test:
      - eval_time: 20m
        expr: &evaluations sum by (alertname) (count_over_time(ALERTS{target="t"}[3h]))
        exp_samples: [{labels: '{alertname="SloprobeBudgetExhausted"}', value: 17}]

  - name: a child that stays down has its ticket and its page
    interval: 1m
    input_series:
      - *blocked
      - {series: 'sloprobe_target_up{job="j",instance="a",target="t"}', values: 1 0x20}
      - {series: 'sloprobe_target_down_by_itself{job="j",instance="a",target="t"}', values: 0x8 1x12}
      - {series: 'sloprobe_slo_alert{job="j",instance="a",target="t",slo="availability",severity="page"}', values: 0x9 1x11}
    promql_expr_test:
      - {eval_time: 8m, expr: *evaluations}
      - eval_time: 10m
        expr: *evaluations
        exp_samples:
          - {labels: '{alertname="SloprobeTargetDown"}', value: 2}
          - {labels: '{alertname="SloprobeFastBurn"}', value: 1}

  - name: one replica's failing parent does not hide what the other replica sees
    interval: 1m
    input_series:
      - *up
      - *blocked
      - *not_itself
      - {series: 'sloprobe_target_up{job="j",instance="b",target="t"}', values: 1x3 0x5}
      - {series: 'sloprobe_target_blocked{job="j",instance="b",target="t"}', values: 0x9}
      - {series: 'sloprobe_target_down_by_itself{job="j",instance="b",target="t"}', values: 0x3 1x5}
    promql_expr_test:
      - eval_time: 5m
        expr: *evaluations
        exp_samples: [{labels: '{alertname="SloprobeTargetDown"}', value: 2}]

  - name: a replica that has it up does not undo the muting, nor does a blocked namesake mute
    interval: 1m
    input_series:
      - *up
      - *blocked
      - *not_itself
      - {series: 'sloprobe_target_up{job="j",instance="b",target="t"}', values: 1x9}
      - {series: 'sloprobe_target_blocked{job="j",instance="b",target="t"}', values: 0x9}
      - {series: 'sloprobe_target_down_by_itself{job="j",instance="b",target="t"}', values: 0x9}
      - {series: 'sloprobe_target_up{job="j",instance="a",target="t",region="us"}', values: 0x9}
    promql_expr_test:
      - eval_time: 5m
        expr: count by (region) (ALERTS{target="t"})
        exp_samples: [{labels: '{region="us"}', value: 1}]

  - name: alerts that were sent outlast the parent's outage, and a restart in it that forgets them
    interval: 1m
    input_series:
      - {series: 'sloprobe_target_up{job="j",instance="a",target="t"}', values: 0x4 stale _ 0x5}
      - {series: 'sloprobe_target_blocked{job="j",instance="a",target="t"}', values: 0x2 1 1 stale _ 1x5}
      - {series: 'sloprobe_target_down_by_itself{job="j",instance="a",target="t"}', values: 1x4 stale _ 0x5}
      - {series: 'sloprobe_slo_alert{job="j",instance="a",target="t",slo="availability",severity="page"}', values: 1x4 stale _ 0x5}
    promql_expr_test:
      - eval_time: 12m
        expr: *evaluations
        exp_samples:
          - {labels: '{alertname="SloprobeTargetDown"}', value: 13}
          - {labels: '{alertname="SloprobeFastBurn"}', value: 13}

  - name: a restart in the parent's outage raises nothing
    interval: 1m
    input_series:
      - {series: 'sloprobe_target_up{job="j",instance="a",target="t"}', values: 1 0x3 stale _ 0x5}
      - {series: 'sloprobe_target_blocked{job="j",instance="a",target="t"}', values: 0 1x3 stale _ 0 1x4}
      - {series: 'sloprobe_target_down_by_itself{job="j",instance="a",target="t"}', values: 0x4 stale _ 0x5}
    promql_expr_test:
      - {eval_time: 12m, expr: *evaluations}

  - name: a burn that a shared fault covers stays covered through a parent's outage, but not its own
    interval: 1m
    input_series:
      - {series: 'sloprobe_process_targets{job="j",instance="a",sloprobe_process="1"}', values: 14x60}
      - {series: 'sloprobe_process_targets_failing{job="j",instance="a",sloprobe_process="1",reason="dns"}', values: _ 8x4 stale}
      - {series: 'sloprobe_process_targets_down{job="j",instance="a",sloprobe_process="1",reason="dns"}', values: _ 8x4 stale}
      - &process {series: 'sloprobe_target_process_info{job="j",instance="a",target="t",sloprobe_process="1"}', values: 1x60}
      - {series: 'sloprobe_target_excluded{job="j",instance="a",target="t"}', values: 0x60}
      - {series: 'sloprobe_target_cause_info{job="j",instance="a",target="t",reason="dns"}', values: _ 1x59}
      - {series: 'sloprobe_target_up{job="j",instance="a",target="t"}', values: 1 0x4 1x23 0x4 1x14 0x9}
      - {series: 'sloprobe_target_blocked{job="j",instance="a",target="t"}', values: 0x29 1x3 0x26}
      - {series: 'sloprobe_target_down_by_itself{job="j",instance="a",target="t"}', values: 0 1x4 0x43 1x9}
      - {series: 'sloprobe_slo_alert{job="j",instance="a",target="t",slo="availability",severity="ticket"}', values: 0x4 1x55}
      - {series: 'sloprobe_slo_error_budget_remaining_ratio{job="j",instance="a",target="t",slo="availability"}', values: 1-0.023x5 0.885x23 0.862-0.023x4 0.747x25}
    promql_expr_test:
      - {eval_time: 49m, expr: 'count_over_time(ALERTS{target="t",severity!="none"}[1h])'}
      - eval_time: 50m
        expr: &now group by (alertname) (ALERTS{job="j",severity!="none"})
        exp_samples:
          - {labels: '{alertname="SloprobeTargetDown"}', value: 1}
          - {labels: '{alertname="SloprobeSlowBurn"}', value: 1}

  - name: children that fail for a parent do not keep the rest from sharing a fault, but those that are up do
    interval: 1m
    input_series:
      - {series: 'sloprobe_process_targets{job="j",instance="a",sloprobe_process="1"}', values: 10x9}
      - {series: 'sloprobe_process_targets_failing{job="j",instance="a",sloprobe_process="1",reason="dns"}', values: 5x9}
      - {series: 'sloprobe_process_targets_down{job="j",instance="a",sloprobe_process="1",reason="dns"}', values: 5x9}
      - *process
      - *not_itself
      - {series: 'sloprobe_target_blocked{job="j",instance="a",target="t"}', values: 1x9}
      - {series: 'sloprobe_target_up{job="j",instance="a",target="t"}', values: 1 1 0x7}
      # A replica that sees no fault.
      - {series: 'sloprobe_process_targets{job="j",instance="b",sloprobe_process="2"}', values: 10x9}
      # It waits for the shared fault.
      - {series: 'sloprobe_target_process_info{job="j",instance="a",target="other",sloprobe_process="1"}', values: 1x9}
      - {series: 'sloprobe_target_cause_info{job="j",instance="a",target="other",reason="dns"}', values: 1x9}
      - {series: 'sloprobe_target_up{job="j",instance="a",target="other"}', values: 0x9}
      # It was never among the ten.
      - {series: 'sloprobe_target_info{job="j",instance="a",target="shop",source="composite"}', values: 1x9}
      - {series: 'sloprobe_target_process_info{job="j",instance="a",target="shop",sloprobe_process="1"}', values: 1x9}
      - {series: 'sloprobe_target_blocked{job="j",instance="a",target="shop"}', values: 1x9}
      - {series: 'sloprobe_target_up{job="j",instance="a",target="shop"}', values: 0x9}
    promql_expr_test:
      - {eval_time: 1m, expr: *now}
      - {eval_time: 2m, expr: *now, exp_samples: [{labels: '{alertname="SloprobeSharedFault"}', value: 1}]}

  - name: an excused child with no counters does not lack a verdict, unlike one whose probes give none
    interval: 1m
    input_series:
      - {series: 'sloprobe_target_info{job="j",instance="a",target="adopted",source="adopted"}', values: 1x20}
      - {series: 'sloprobe_target_blocked{job="j",instance="a",target="adopted"}', values: 1x20}
      - {series: 'sloprobe_target_info{job="j",instance="a",target="stuck",source="config"}', values: 1x20}
      - {series: 'sloprobe_target_blocked{job="j",instance="a",target="stuck"}', values: 1x20}
      - {series: 'sloprobe_probes_total{job="j",instance="a",target="stuck",result="unknown"}', values: 0+1x20}
    promql_expr_test:
      - eval_time: 20m
        expr: group by (alertname, target) (ALERTS{job="j"})
        exp_samples: [{labels: '{alertname="SloprobeNoVerdict",target="stuck"}', value: 1}]
