rule_files: [../../deploy/rules/sloprobe.yml]
tests:
  - name: two replicas give one page and then one ticket, which say why and lead on, however odd the names
    interval: 1m
    input_series:
      - series: sloprobe_slo_alert{job="j",instance="a",pod="p-0",target="a\"b\\c&d#é",team="$1 a&b",slo="availability",severity="page"}
        values: 0 0 1 1 1 0 0
      - series: sloprobe_slo_alert{job="j",instance="b",pod="p-1",target="a\"b\\c&d#é",team="$1 a&b",slo="availability",severity="page"}
        values: 0 0 0 1 1 1 0
      - series: sloprobe_slo_alert{job="j",instance="a",pod="p-0",target="a\"b\\c&d#é",team="$1 a&b",slo="availability",severity="ticket"}
        values: 0 0 0 1 1 1 1 0
      - series: sloprobe_target_up{job="j",instance="a",pod="p-0",target="a\"b\\c&d#é",team="$1 a&b"}
        values: 1 0 0 0 1 1 1 1
      - series: sloprobe_target_cause_info{job="j",instance="a",pod="p-0",target="a\"b\\c&d#é",team="$1 a&b",reason="tls"}
        values: _ 1x5 stale
      - series: sloprobe_target_info{job="j",instance="a",pod="p-0",target="a\"b\\c&d#é",team="$1 a&b",runbook="https://wiki.test/a"}
        values: 1x7
      - series: sloprobe_slo_error_budget_remaining_ratio{job="j",instance="a",pod="p-0",target="a\"b\\c&d#é",team="$1 a&b",slo="availability"}
        values: 0.99999x7
      - series: sloprobe_slo_window_info{job="j",instance="a",pod="p-0",target="a\"b\\c&d#é",team="$1 a&b",slo="availability",window="month (Europe/Berlin)"}
        values: 1x7
      - series: sloprobe_target_process_info{job="j",instance="a",pod="p-0",target="a\"b\\c&d#é",team="$1 a&b",sloprobe_process="1"}
        values: 1x7
      - series: sloprobe_process_info{job="j",instance="a",pod="p-0",sloprobe_process="1",url="https://s.test/slo/",grafana_url="https://g.test"}
        values: 1x7
    alert_rule_test:
      - {eval_time: 1m, alertname: SloprobeFastBurn}
      - eval_time: 3m
        alertname: SloprobeFastBurn
        exp_alerts:
          - exp_labels: {job: j, target: 'a"b\c&d#é', team: $1 a&b, slo: availability, severity: page}
            exp_annotations:
              summary: a"b\c&d#é is burning its availability budget fast
              <<: &details
                reason: tls
                budget_remaining: 99.9%
                budget_window: month (Europe/Berlin)
                runbook_url: https://wiki.test/a
                status_url: https://s.test/slo/?target=a%22b%5Cc%26d%23%C3%A9
                dashboard_url: https://g.test/d/sloprobe-target?var-target=a%22b%5Cc%26d%23%C3%A9&var-job=j&var-labels=team%7C%3D%7C%241+a%26b
      - {eval_time: 5m, alertname: SloprobeSlowBurn}
      - {eval_time: 6m, alertname: SloprobeFastBurn}
      - eval_time: 6m
        alertname: SloprobeSlowBurn
        exp_alerts:
          - exp_labels: {job: j, target: 'a"b\c&d#é', team: $1 a&b, slo: availability, severity: ticket}
            exp_annotations:
              <<: *details
              summary: a"b\c&d#é is on course to exhaust its availability budget
      - {eval_time: 7m, alertname: SloprobeSlowBurn}

  - name: a slow target's page names its threshold, and links to the replica that still runs
    interval: 1m
    input_series:
      - {series: 'sloprobe_slo_alert{job="j",instance="b",target="t",slo="latency",severity="page"}', values: 1x3}
      - {series: 'sloprobe_target_cause_info{job="j",instance="b",target="t",reason="slow"}', values: 1x3}
      - {series: 'sloprobe_slo_threshold_seconds{job="j",instance="b",target="t",slo="latency"}', values: 0.25x3}
      - {series: 'sloprobe_slo_error_budget_remaining_ratio{job="j",instance="b",target="t",slo="latency"}', values: 0.12x3}
      - {series: 'sloprobe_slo_window_info{job="j",instance="b",target="t",slo="latency",window="7d"}', values: 1x3}
      - {series: 'sloprobe_target_process_info{job="j",instance="a",target="t",sloprobe_process="1"}', values: 1 1 stale}
      - {series: 'sloprobe_process_info{job="j",instance="a",sloprobe_process="1",url="http://a.test/"}', values: 1 1 stale}
      - {series: 'sloprobe_target_process_info{job="j",instance="b",target="t",sloprobe_process="2"}', values: 1x3}
      - {series: 'sloprobe_process_info{job="j",instance="b",sloprobe_process="2",url="http://b.test/"}', values: 1x3}
    alert_rule_test:
      - eval_time: 3m
        alertname: SloprobeFastBurn
        exp_alerts:
          - exp_labels: {job: j, target: t, slo: latency, severity: page}
            exp_annotations:
              summary: t is burning its latency budget fast
              reason: "slow: over 250ms"
              budget_remaining: 12%
              budget_window: 7d
              runbook_url: ""
              status_url: http://b.test/?target=t
              dashboard_url: /d/sloprobe-target?var-target=t&var-job=j

  - name: a page outlasts missed scrapes and a restart that lost its state
    interval: 1m
    input_series:
      - series: sloprobe_slo_alert{job="j",instance="a",target="t",slo="availability",severity="page"}
        values: 1 1 stale _x7 0 0 1 1 0 0 stale _ 0 0
      - series: sloprobe_target_up{job="j",instance="a",target="t"}
        values: 0 0 stale _x7 _ 0 0 1 1 1 stale _ 0 1
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname="SloprobeFastBurn"}[1h])
        eval_time: 19m
        exp_samples:
          # Minutes 0 to 13. Neither the later gap nor the short outage brings it back.
          - labels: '{alertname="SloprobeFastBurn",alertstate="firing",job="j",target="t",slo="availability",severity="page"}'
            value: 14

  - name: maintenance ends a page at once, and a removed target's within 15 minutes
    interval: 1m
    input_series:
      - series: sloprobe_slo_alert{job="j",target="patched",slo="availability",severity="page"}
        values: 1 0x20
      - series: sloprobe_target_excluded{job="j",target="patched"}
        values: 0 1x20
      - series: sloprobe_slo_alert{job="j",target="removed",slo="availability",severity="page"}
        values: 1 stale
    promql_expr_test:
      - expr: count by (target) (ALERTS{alertname="SloprobeFastBurn"})
        eval_time: 1m
        exp_samples: [{labels: '{target="removed"}', value: 1}]
    alert_rule_test:
      - {eval_time: 16m, alertname: SloprobeFastBurn}

  - name: a budget is exhausted at zero, and is rounded down
    interval: 1m
    input_series:
      - series: sloprobe_slo_error_budget_remaining_ratio{job="j",instance="a",target="t",slo="latency"}
        values: 0.001 0 -0.0731 0.2
      - series: sloprobe_slo_error_budget_remaining_ratio{job="j",instance="b",target="t",slo="latency"}
        values: 0.002 0 -0.07 0.2
    alert_rule_test:
      - {eval_time: 0m, alertname: SloprobeBudgetExhausted}
      - eval_time: 1m
        alertname: SloprobeBudgetExhausted
        exp_alerts:
          - exp_labels: {job: j, target: t, slo: latency, severity: ticket}
            exp_annotations:
              budget_remaining: 0%
              <<: &exhausted
                summary: t has exhausted its latency budget
                budget_window: ""
                runbook_url: ""
                status_url: ""
                dashboard_url: /d/sloprobe-target?var-target=t&var-job=j
      - eval_time: 2m
        alertname: SloprobeBudgetExhausted
        exp_alerts:
          - exp_labels: {job: j, target: t, slo: latency, severity: ticket}
            exp_annotations: {<<: *exhausted, budget_remaining: -7.4%}
      - {eval_time: 3m, alertname: SloprobeBudgetExhausted}
