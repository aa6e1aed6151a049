rule_files: [../../deploy/rules/sloprobe.yml]
evaluation_interval: 15s
tests:
  - name: availability's page speaks for latency's, which outlasts it, and for both tickets
    interval: 15s
    input_series:
      - {series: 'sloprobe_target_up{job="j",target="t"}', values: 1x20}
      - {series: 'sloprobe_target_cause_info{job="j",target="t",reason="timeout"}', values: _ 1x19}
      - {series: 'sloprobe_slo_alert{job="j",target="t",slo="availability",severity="page"}', values: 0 1x9 0x9}
      - {series: 'sloprobe_slo_alert{job="j",target="t",slo="availability",severity="ticket"}', values: 0 0 1x8 0x9}
      - {series: 'sloprobe_slo_alert{job="j",target="t",slo="latency",severity="page"}', values: 0 1x13 0x5}
      - {series: 'sloprobe_slo_alert{job="j",target="t",slo="latency",severity="ticket"}', values: 0 0 1x14 0x3}
    promql_expr_test:
      - eval_time: 5m
        expr: &evaluations sum by (alertname, slo) (count_over_time(ALERTS{target="t"}[1h]))
        exp_samples: [{labels: '{alertname="SloprobeFastBurn",slo="availability"}', value: 10}]

  - name: availability's ticket does not mute a latency page, nor a latency ticket for slowness
    interval: 15s
    input_series:
      - {series: 'sloprobe_target_up{job="j",target="t"}', values: 1x20}
      - {series: 'sloprobe_target_cause_info{job="j",target="t",reason="slow"}', values: _x4 1x16}
      - {series: 'sloprobe_slo_alert{job="j",target="t",slo="availability",severity="ticket"}', values: 1x20}
      - {series: 'sloprobe_slo_alert{job="j",target="t",slo="latency",severity="page"}', values: 0x3 1x4 0x11}
      - {series: 'sloprobe_slo_alert{job="j",target="t",slo="latency",severity="ticket"}', values: 0x3 1x16}
    promql_expr_test:
      - eval_time: 5m
        expr: *evaluations
        exp_samples:
          - {labels: '{alertname="SloprobeSlowBurn",slo="availability"}', value: 21}
          - {labels: '{alertname="SloprobeFastBurn",slo="latency"}', value: 5}
          - {labels: '{alertname="SloprobeSlowBurn",slo="latency"}', value: 12}

  - name: a ticket that its page follows within group_wait is taken back
    interval: 15s
    input_series:
      - {series: 'sloprobe_slo_alert{job="j",target="t",slo="availability",severity="ticket"}', values: 1x20}
      - {series: 'sloprobe_slo_alert{job="j",target="t",slo="availability",severity="page"}', values: 0 1x19}
    promql_expr_test:
      - eval_time: 5m
        expr: *evaluations
        exp_samples:
          - {labels: '{alertname="SloprobeSlowBurn",slo="availability"}', value: 1}
          - {labels: '{alertname="SloprobeFastBurn",slo="availability"}', value: 20}

  - name: a ticket that was sent stays open through a later page
    interval: 15s
    input_series:
      - {series: 'sloprobe_target_up{job="j",target="t"}', values: 1x20}
      - {series: 'sloprobe_slo_alert{job="j",target="t",slo="availability",severity="ticket"}', values: 1x20}
      - {series: 'sloprobe_slo_alert{job="j",target="t",slo="availability",severity="page"}', values: 0 0 1x9 0x8}
    promql_expr_test:
      - eval_time: 5m
        expr: *evaluations
        exp_samples:
          - {labels: '{alertname="SloprobeSlowBurn",slo="availability"}', value: 21}
          - {labels: '{alertname="SloprobeFastBurn",slo="availability"}', value: 10}

  - name: availability's spent budget speaks for latency's
    interval: 15s
    input_series:
      - {series: 'sloprobe_slo_error_budget_remaining_ratio{job="j",target="t",slo="availability"}', values: -1x4}
      - {series: 'sloprobe_slo_error_budget_remaining_ratio{job="j",target="t",slo="latency"}', values: -1x4}
    promql_expr_test:
      - eval_time: 1m
        expr: *evaluations
        exp_samples: [{labels: '{alertname="SloprobeBudgetExhausted",slo="availability"}', value: 5}]

  - name: one region's alerts mute none of another's
    interval: 15s
    input_series:
      - {series: 'sloprobe_slo_alert{job="j",target="t",slo="availability",severity="page",region="us"}', values: "1"}
      - {series: 'sloprobe_slo_error_budget_remaining_ratio{job="j",target="t",slo="availability",region="us"}', values: "-1"}
      - {series: 'sloprobe_slo_alert{job="j",target="t",slo="availability",severity="ticket",region="eu"}', values: "1"}
      - {series: 'sloprobe_slo_alert{job="j",target="t",slo="latency",severity="page",region="eu"}', values: "1"}
      - {series: 'sloprobe_slo_error_budget_remaining_ratio{job="j",target="t",slo="latency",region="eu"}', values: "-1"}
    promql_expr_test:
      - eval_time: 0m
        expr: count by (region) (ALERTS{target="t"})
        exp_samples: [{labels: '{region="us"}', value: 2}, {labels: '{region="eu"}', value: 3}]

  - name: a burn that sloprobe takes back on learning of the parent is not held, but one that it keeps fires
    interval: 15s
    input_series:
      - {series: 'sloprobe_target_up{job="j",target="t"}', values: 1 0x19}
      - {series: 'sloprobe_target_blocked{job="j",target="t"}', values: 0 0 1x9 0x8}
      - {series: 'sloprobe_target_down_by_itself{job="j",target="t"}', values: 0 1 0x18}
      - {series: 'sloprobe_slo_alert{job="j",target="t",slo="availability",severity="page"}', values: 0 1 0x18}
      - {series: 'sloprobe_slo_alert{job="j",target="t",slo="latency",severity="ticket"}', values: 0 1x19}
    promql_expr_test:
      - eval_time: 5m
        expr: *evaluations
        exp_samples:
          - {labels: '{alertname="SloprobeTargetDown"}', value: 1}
          - {labels: '{alertname="SloprobeFastBurn",slo="availability"}', value: 1}
          - {labels: '{alertname="SloprobeSlowBurn",slo="latency"}', value: 20}
