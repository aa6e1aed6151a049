rule_files: [../../deploy/rules/sloprobe.yml]
tests:
  - name: a burn pages, leaves a ticket, and each ends as soon as sloprobe says
    interval: 1m
    input_series:
      - {series: 'sloprobe_slo_alert{job="j",instance="a",target="cart",slo="requests",severity="page"}', values: 1x4 0x30}
      - {series: 'sloprobe_slo_alert{job="j",instance="a",target="cart",slo="requests",severity="ticket"}', values: 1x9 0x30}
      - {series: 'sloprobe_slo_fill_ratio{job="j",instance="a",target="cart",slo="requests"}', values: 1x30}
      - {series: 'sloprobe_target_cause_info{job="j",instance="a",target="cart",reason="requests"}', values: 1x9 stale}
      - {series: 'sloprobe_slo_objective_ratio{job="j",instance="a",target="cart",slo="requests"}', values: 0.999x30}
      - {series: 'sloprobe_slo_burn_rate{job="j",instance="a",target="cart",slo="requests",window="1h"}', values: 32x4 stale}
      - {series: 'sloprobe_slo_error_budget_remaining_ratio{job="j",instance="a",target="cart",slo="requests"}', values: 0.5x30}
    alert_rule_test:
      - eval_time: 4m
        alertname: SloprobeFastBurn
        exp_alerts:
          - exp_labels: {job: j, target: cart, slo: requests, severity: page}
            exp_annotations:
              summary: cart is burning its requests budget fast
              reason: "requests: 3.2% bad over 1h"
              <<: &rest
                budget_remaining: 50%
                budget_window: ""
                runbook_url: ""
                status_url: ""
                dashboard_url: "/d/sloprobe-target?var-target=cart&var-job=j"
      - {eval_time: 4m, alertname: SloprobeSlowBurn}
      - {eval_time: 5m, alertname: SloprobeFastBurn}
      - eval_time: 6m
        alertname: SloprobeSlowBurn
        exp_alerts:
          - exp_labels: {job: j, target: cart, slo: requests, severity: ticket}
            exp_annotations: {summary: cart is on course to exhaust its requests budget, reason: requests, <<: *rest}
      - {eval_time: 10m, alertname: SloprobeSlowBurn}

  - name: a page holds over a restart until the past is read, and a budget is not exhausted before that
    interval: 1m
    input_series:
      - {series: 'sloprobe_slo_alert{job="j",instance="a",target="cart",slo="requests",severity="page"}', values: 1x4 0x30}
      - {series: 'sloprobe_slo_fill_ratio{job="j",instance="a",target="cart",slo="requests"}', values: 1x4 0.1x4 1x30}
      - {series: 'sloprobe_slo_error_budget_remaining_ratio{job="j",instance="a",target="cart",slo="requests"}', values: 0.5x4 -1x30}
    promql_expr_test:
      - expr: &fired group by (alertname, target) (ALERTS{alertstate="firing", alertname!="SloprobeAbsent"})
        eval_time: 9m
        exp_samples: [{labels: '{alertname="SloprobeFastBurn",target="cart"}', value: 1}]
      - expr: *fired
        eval_time: 10m
        exp_samples: [{labels: '{alertname="SloprobeBudgetExhausted",target="cart"}', value: 1}]

  - name: a Prometheus that is down, then slow, is one ticket for all SLOs, replicas and shards
    interval: 1m
    input_series:
      - &a {series: 'sloprobe_process_targets{job="j",instance="a",sloprobe_process="1",sloprobe_shard="x"}', values: 0+0x60}
      - {series: 'sloprobe_process_targets{job="j",instance="b",sloprobe_process="2",sloprobe_shard="x"}', values: 0+0x60}
      - {series: 'sloprobe_process_targets{job="j",instance="c",sloprobe_process="3",sloprobe_shard="y"}', values: 0+0x60}
      - &url {series: 'sloprobe_process_info{job="j",instance="a",sloprobe_process="1",url="http://a/"}', values: 1x60}
      - &cart_info {series: 'sloprobe_target_info{job="j",instance="a",target="cart",team="shop",source="prometheus"}', values: 1x60}
      - &cart {series: 'sloprobe_target_process_info{job="j",instance="a",target="cart",team="shop",sloprobe_process="1"}', values: 1x60}
      - {series: 'sloprobe_target_process_info{job="j",instance="b",target="cart",team="shop",sloprobe_process="2"}', values: 1x60}
      - &get {series: 'sloprobe_target_process_info{job="j",instance="a",target="api/get",verb="get",sloprobe_process="1"}', values: 1x60}
      - {series: 'sloprobe_target_process_info{job="j",instance="c",target="api/put",verb="put",sloprobe_process="3"}', values: 1x60}
      - {series: 'sloprobe_slo_read_problem{job="j",instance="a",target="cart",team="shop",slo="requests",request_slo="cart",reason="unavailable"}', values: 1x12 stale _x6 1 stale}
      - {series: 'sloprobe_slo_read_problem{job="j",instance="b",target="cart",team="shop",slo="requests",request_slo="cart",reason="unavailable"}', values: 1x12 stale}
      - {series: 'sloprobe_slo_read_problem{job="j",instance="a",target="api/get",verb="get",slo="requests",request_slo="api",reason="partial"}', values: 1x12 stale}
      - {series: 'sloprobe_slo_read_problem{job="j",instance="c",target="api/put",verb="put",slo="requests",request_slo="api",reason="unavailable"}', values: 1x12 stale}
    alert_rule_test:
      - {eval_time: 9m, alertname: SloprobePrometheusFailing}
      - eval_time: 11m
        alertname: SloprobePrometheusFailing
        exp_alerts: &prometheus
          - exp_labels: {job: j, severity: ticket}
            exp_annotations:
              summary: sloprobe cannot read Prometheus, so requests are not counted
              description: No budget is spent meanwhile, and it catches up afterwards. The status page has the error.
              status_url: http://a/
              dashboard_url: /d/sloprobe-self?var-job=j
      - {eval_time: 19m, alertname: SloprobePrometheusFailing, exp_alerts: *prometheus}
      - {eval_time: 28m, alertname: SloprobePrometheusFailing, exp_alerts: *prometheus}
      - {eval_time: 32m, alertname: SloprobePrometheusFailing}
    promql_expr_test:
      - expr: &ever group by (alertname) (max_over_time(ALERTS{alertstate="firing", alertname!="SloprobeAbsent"}[1h]))
        eval_time: 40m
        exp_samples: [{labels: '{alertname="SloprobePrometheusFailing"}', value: 1}]

  - name: a restart of Prometheus, and an SLO or a value with no traffic, raise nothing
    interval: 1m
    input_series:
      - *a
      - *cart
      - *cart_info
      - *get
      - {series: 'sloprobe_target_info{job="j",instance="a",target="api/get",verb="get",source="prometheus"}', values: 1x60}
      - {series: 'sloprobe_slo_read_problem{job="j",instance="a",target="cart",team="shop",slo="requests",request_slo="cart",reason="unavailable"}', values: 1x4 stale}
      - {series: 'sloprobe_slo_read_problem{job="j",instance="a",target="cart",team="shop",slo="requests",request_slo="cart",reason="no_series"}', values: _x5 1 stale}
    promql_expr_test: [{expr: *ever, eval_time: 40m}]

  - name: an SLO's own problem is one ticket, however many values it has, and outlasts an outage of Prometheus
    interval: 1m
    input_series:
      - *url
      - *cart
      - *get
      - {series: 'sloprobe_slo_read_problem{job="j",instance="a",target="cart",team="shop",slo="requests",request_slo="cart",reason="no_series"}', values: 1x12 stale _x9 1x6 stale}
      - {series: 'sloprobe_slo_read_problem{job="j",instance="a",target="cart",team="shop",slo="requests",request_slo="cart",reason="unavailable"}', values: _x13 1x9 stale}
      - {series: 'sloprobe_slo_read_problem{job="j",instance="b",target="cart",team="shop",slo="requests",request_slo="cart",reason="refused"}', values: 1x12 stale}
      - {series: 'sloprobe_slo_read_problem{job="j",instance="a",target="api/get",verb="get",slo="requests",request_slo="api",reason="limit"}', values: 1x12 stale}
      - {series: 'sloprobe_slo_read_problem{job="j",instance="c",target="api/put",verb="put",slo="requests",request_slo="api",reason="limit"}', values: 1x12 stale}
      - {series: 'sloprobe_slo_read_problem{job="j",instance="b",target="api",slo="requests",request_slo="api",reason="limit"}', values: 1x12 stale}
    alert_rule_test:
      - {eval_time: 9m, alertname: SloprobeRequestSloUnreadable}
      - eval_time: 11m
        alertname: SloprobeRequestSloUnreadable
        exp_alerts:
          - exp_labels: {job: j, request_slo: cart, target: cart, team: shop, severity: ticket}
            exp_annotations:
              summary: The requests of cart are not counted
              description: &advice The status page has the error, and `sloprobe check` shows which series match.
              reason: no_series, refused
              status_url: http://a/?search=cart
          - exp_labels: {job: j, request_slo: api, severity: ticket}
            exp_annotations:
              summary: The requests of api are not counted
              description: *advice
              reason: limit
              status_url: http://a/?search=api
      - {eval_time: 34m, alertname: SloprobeRequestSloUnreadable}
    promql_expr_test:
      - expr: &unreadable count by (request_slo) (ALERTS{alertname="SloprobeRequestSloUnreadable", alertstate="firing"})
        eval_time: 21m
        exp_samples: &cart_alone [{labels: '{request_slo="cart"}', value: 1}]
      - {expr: *unreadable, eval_time: 28m, exp_samples: *cart_alone}

  - name: an invalid SLO file is one ticket
    interval: 1m
    input_series:
      - {series: 'sloprobe_slo_files_invalid{job="j",instance="a"}', values: 1x9 0}
      - {series: 'sloprobe_slo_files_invalid{job="j",instance="b"}', values: 2x9 0}
    alert_rule_test:
      - eval_time: 6m
        alertname: SloprobeReloadFailed
        exp_alerts:
          - exp_labels: {job: j, severity: ticket}
            exp_annotations:
              summary: sloprobe refused a changed configuration, target file or SLO file, and runs with the old one
              description: Its log names the file and the line.
      - {eval_time: 10m, alertname: SloprobeReloadFailed}
