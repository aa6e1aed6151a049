# Alertmanager's wait starts when an alert first fires, so one that flaps is sent sooner than it seems.
rule_files: [../../deploy/rules/sloprobe.yml]
evaluation_interval: 10s
tests:
  - name: a shared fault resolves no alert that was sent in its second spell
    interval: 10s
    input_series:
      - {series: 'sloprobe_process_targets{job="j",instance="a",sloprobe_process="1"}', values: 14x10}
      - {series: 'sloprobe_process_targets_failing{job="j",instance="a",sloprobe_process="1",reason="dns"}', values: _x5 8x5}
      - {series: 'sloprobe_process_targets_down{job="j",instance="a",sloprobe_process="1",reason="dns"}', values: _x5 8x5}
      - {series: 'sloprobe_target_process_info{job="j",instance="a",target="t",sloprobe_process="1"}', values: 1x10}
      - {series: 'sloprobe_target_cause_info{job="j",instance="a",target="t",reason="dns"}', values: 1x10}
      - {series: 'sloprobe_target_up{job="j",instance="a",target="t"}', values: 1 0 1 0x7}
    promql_expr_test:
      - eval_time: 100s
        expr: group by (alertname) (ALERTS{target="t"})
        exp_samples: [{labels: '{alertname="SloprobeTargetDown"}', value: 1}]
