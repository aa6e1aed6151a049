rule_files: [../../deploy/rules/sloprobe.yml]
tests:
  - name: five of six fail for DNS, from a counter's first sample until their pages end
    interval: 1m
    input_series:
      - {series: 'sloprobe_target_info{job="j",target="a"}', values: 1x30}
      - {series: 'sloprobe_target_up{job="j",target="a"}', values: 1 0 0 0 1x26}
      - {series: 'sloprobe_probe_failures_total{job="j",target="a",reason="dns"}', values: _ 3 9 15 15x26}
      - {series: 'sloprobe_slo_alert{job="j",target="a",slo="availability",severity="page"}', values: 0 0 1x12 0x15}
      - {series: 'sloprobe_target_info{job="j",target="b"}', values: 1x30}
      - {series: 'sloprobe_target_up{job="j",target="b"}', values: 1 0 0 0 1x26}
      - {series: 'sloprobe_probe_failures_total{job="j",target="b",reason="dns"}', values: _ 3 9 15 15x26}
      - {series: 'sloprobe_target_info{job="j",target="c"}', values: 1x30}
      - {series: 'sloprobe_target_up{job="j",target="c"}', values: 1 0 0 0 1x26}
      - {series: 'sloprobe_probe_failures_total{job="j",target="c",reason="dns"}', values: _ 3 9 15 15x26}
      - {series: 'sloprobe_target_info{job="j",target="d"}', values: 1x30}
      - {series: 'sloprobe_target_up{job="j",target="d"}', values: 1 0 0 0 1x26}
      - {series: 'sloprobe_probe_failures_total{job="j",target="d",reason="dns"}', values: _ 3 9 15 15x26}
      # This one stays down after the others recover.
      - {series: 'sloprobe_target_info{job="j",target="e"}', values: 1x30}
      - {series: 'sloprobe_target_up{job="j",target="e"}', values: 1 0x29}
      - {series: 'sloprobe_probe_failures_total{job="j",target="e",reason="dns"}', values: _ 3+6x29}
      - {series: 'sloprobe_slo_alert{job="j",target="e",slo="availability",severity="page"}', values: 0 0 1x28}
      # This one has a fault of its own.
      - {series: 'sloprobe_target_info{job="j",target="other"}', values: 1x30}
      - {series: 'sloprobe_target_up{job="j",target="other"}', values: 0x30}
      - {series: 'sloprobe_probe_failures_total{job="j",target="other",reason="status"}', values: 1+6x30}
      - {series: 'sloprobe_slo_alert{job="j",target="other",slo="availability",severity="page"}', values: 1x30}
    alert_rule_test:
      - {eval_time: 0m, alertname: SloprobeSharedFault}
      - eval_time: 1m
        alertname: SloprobeSharedFault
        exp_alerts:
          - exp_labels: {job: j, reason: dns, severity: page}
            exp_annotations:
              summary: "5 targets are down for one reason: dns"
              description: Look first at what they share, such as DNS, the network or sloprobe's own node.
      - {eval_time: 9m, alertname: SloprobeSharedFault}
      - eval_time: 10m
        alertname: SloprobeCoveredBySharedFault
        exp_alerts:
          - exp_labels: {job: j, target: a, severity: none}
            exp_annotations: {summary: a is part of a shared fault}
      - {eval_time: 15m, alertname: SloprobeCoveredBySharedFault}
    promql_expr_test:
      - expr: count by (target) (ALERTS{alertname="SloprobeCoveredBySharedFault"})
        eval_time: 2m
        exp_samples:
          - {labels: '{target="a"}', value: 1}
          - {labels: '{target="b"}', value: 1}
          - {labels: '{target="c"}', value: 1}
          - {labels: '{target="d"}', value: 1}
          - {labels: '{target="e"}', value: 1}
      - expr: count by (target) (ALERTS{alertname="SloprobeCoveredBySharedFault"})
        eval_time: 7m
        exp_samples:
          - {labels: '{target="a"}', value: 1}
          - {labels: '{target="e"}', value: 1}

  - name: four targets are too few, however many replicas see them
    interval: 1m
    input_series:
      - {series: 'sloprobe_target_info{job="j",target="a"}', values: 1x30}
      - {series: 'sloprobe_target_up{job="j",target="a"}', values: 0x30}
      - {series: 'sloprobe_probe_failures_total{job="j",target="a",reason="dns"}', values: 1+6x30}
      - {series: 'sloprobe_target_info{job="j",target="b"}', values: 1x30}
      - {series: 'sloprobe_target_up{job="j",target="b"}', values: 0x30}
      - {series: 'sloprobe_probe_failures_total{job="j",target="b",reason="dns"}', values: 1+6x30}
      - {series: 'sloprobe_target_info{job="j",target="c"}', values: 1x30}
      - {series: 'sloprobe_target_up{job="j",target="c"}', values: 0x30}
      - {series: 'sloprobe_probe_failures_total{job="j",target="c",reason="dns"}', values: 1+6x30}
      - {series: 'sloprobe_target_info{job="j",target="d"}', values: 1x30}
      - {series: 'sloprobe_target_up{job="j",target="d"}', values: 0x30}
      - {series: 'sloprobe_probe_failures_total{job="j",target="d",reason="dns"}', values: 1+6x30}
      - {series: 'sloprobe_target_info{job="j",target="d",instance="second"}', values: 1x30}
      - {series: 'sloprobe_target_up{job="j",target="d",instance="second"}', values: 0x30}
      - {series: 'sloprobe_probe_failures_total{job="j",target="d",instance="second",reason="dns"}', values: 1+6x30}
    alert_rule_test:
      - {eval_time: 3m, alertname: SloprobeSharedFault}
      - {eval_time: 3m, alertname: SloprobeCoveredBySharedFault}

  - name: exactly half is not most
    interval: 1m
    input_series:
      - {series: 'sloprobe_target_info{job="j",target="a"}', values: 1x30}
      - {series: 'sloprobe_target_up{job="j",target="a"}', values: 0x30}
      - {series: 'sloprobe_probe_failures_total{job="j",target="a",reason="dns"}', values: 1+6x30}
      - {series: 'sloprobe_target_info{job="j",target="b"}', values: 1x30}
      - {series: 'sloprobe_target_up{job="j",target="b"}', values: 0x30}
      - {series: 'sloprobe_probe_failures_total{job="j",target="b",reason="dns"}', values: 1+6x30}
      - {series: 'sloprobe_target_info{job="j",target="c"}', values: 1x30}
      - {series: 'sloprobe_target_up{job="j",target="c"}', values: 0x30}
      - {series: 'sloprobe_probe_failures_total{job="j",target="c",reason="dns"}', values: 1+6x30}
      - {series: 'sloprobe_target_info{job="j",target="d"}', values: 1x30}
      - {series: 'sloprobe_target_up{job="j",target="d"}', values: 0x30}
      - {series: 'sloprobe_probe_failures_total{job="j",target="d",reason="dns"}', values: 1+6x30}
      - {series: 'sloprobe_target_info{job="j",target="e"}', values: 1x30}
      - {series: 'sloprobe_target_up{job="j",target="e"}', values: 0x30}
      - {series: 'sloprobe_probe_failures_total{job="j",target="e",reason="dns"}', values: 1+6x30}
      - {series: 'sloprobe_target_info{job="j",target="f"}', values: 1x30}
      - {series: 'sloprobe_target_info{job="j",target="g"}', values: 1x30}
      - {series: 'sloprobe_target_info{job="j",target="h"}', values: 1x30}
      - {series: 'sloprobe_target_info{job="j",target="i"}', values: 1x30}
      - {series: 'sloprobe_target_info{job="j",target="j"}', values: 1x30}
    alert_rule_test:
      - {eval_time: 3m, alertname: SloprobeSharedFault}
      - {eval_time: 3m, alertname: SloprobeCoveredBySharedFault}
