rule_files: [../../deploy/rules/sloprobe.yml]
tests:
  - name: two replicas give one page and one ticket, with labels, runbook and budget
    interval: 1m
    input_series:
      - series: sloprobe_slo_alert{job="j",instance="a",pod="p-0",target="a\"b\\c",team="shop",slo="availability",severity="page"}
        values: 0 0 1 1 1 0 0
      - series: sloprobe_slo_alert{job="j",instance="b",pod="p-1",target="a\"b\\c",team="shop",slo="availability",severity="page"}
        values: 0 0 0 1 1 1 0
      - series: sloprobe_slo_alert{job="j",instance="a",pod="p-0",target="a\"b\\c",team="shop",slo="availability",severity="ticket"}
        values: 0 0 0 1 1 1 1 0
      - series: sloprobe_target_up{job="j",instance="a",pod="p-0",target="a\"b\\c",team="shop"}
        values: 1 0 0 0 1 1 1 1
      - series: sloprobe_target_info{job="j",instance="a",pod="p-0",target="a\"b\\c",team="shop",runbook="https://wiki.test/a"}
        values: 1x7
      - series: sloprobe_slo_error_budget_remaining_ratio{job="j",instance="a",pod="p-0",target="a\"b\\c",team="shop",slo="availability"}
        values: 0.99999x7
    alert_rule_test:
      - {eval_time: 1m, alertname: SloprobeFastBurn}
      - {eval_time: 2m, alertname: SloprobeSlowBurn}
      - eval_time: 3m
        alertname: SloprobeFastBurn
        exp_alerts:
          - exp_labels: {job: j, target: a"b\c, team: shop, slo: availability, severity: page}
            exp_annotations:
              summary: a"b\c is burning its availability budget fast
              budget_remaining: 99.9%
              runbook_url: https://wiki.test/a
      - {eval_time: 6m, alertname: SloprobeFastBurn}
      - eval_time: 6m
        alertname: SloprobeSlowBurn
        exp_alerts:
          - exp_labels: {job: j, target: a"b\c, team: shop, slo: availability, severity: ticket}
            exp_annotations:
              summary: a"b\c is on course to exhaust its availability budget
              budget_remaining: 99.9%
              runbook_url: https://wiki.test/a
      - {eval_time: 7m, alertname: SloprobeSlowBurn}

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

  - name: a budget is exhausted at zero
    interval: 1m
    input_series:
      - series: sloprobe_slo_error_budget_remaining_ratio{job="j",instance="a",target="t",slo="latency"}
        values: 0.001 0 0.2
      - series: sloprobe_slo_error_budget_remaining_ratio{job="j",instance="b",target="t",slo="latency"}
        values: 0.002 0 0.2
    alert_rule_test:
      - {eval_time: 0m, alertname: SloprobeBudgetExhausted}
      - eval_time: 1m
        alertname: SloprobeBudgetExhausted
        exp_alerts:
          - exp_labels: {job: j, target: t, slo: latency, severity: ticket}
            exp_annotations:
              summary: t has exhausted its latency budget
              budget_remaining: 0.0%
              runbook_url: ""
      - {eval_time: 2m, alertname: SloprobeBudgetExhausted}
