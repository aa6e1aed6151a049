rule_files: [../../deploy/rules/sloprobe.yml]
tests:
  - name: four of five pods crash under `all`, as two replicas see it behind the ServiceMonitor
    interval: 1m
    input_series:
      - {series: 'sloprobe_target_info{job="j",instance="a",pod="s-0",target="t",team="shop",runbook="https://wiki.test/t"}', values: 1x50}
      - {series: 'sloprobe_target_up{job="j",instance="a",pod="s-0",target="t",team="shop"}', values: 1x50}
      - {series: 'sloprobe_endpoint_up{job="j",instance="a",pod="s-0",target="t",team="shop",address="1",exported_pod="t-1"}', values: 1x50}
      - {series: 'sloprobe_endpoint_up{job="j",instance="a",pod="s-0",target="t",team="shop",address="2",exported_pod="t-2"}', values: &crash 1x9 0x29 1x10}
      - {series: 'sloprobe_endpoint_up{job="j",instance="a",pod="s-0",target="t",team="shop",address="3",exported_pod="t-3"}', values: *crash}
      - {series: 'sloprobe_endpoint_up{job="j",instance="a",pod="s-0",target="t",team="shop",address="4",exported_pod="t-4"}', values: *crash}
      - {series: 'sloprobe_endpoint_up{job="j",instance="a",pod="s-0",target="t",team="shop",address="5",exported_pod="t-5"}', values: *crash}
      - {series: 'sloprobe_target_up{job="j",instance="b",pod="s-1",target="t",team="shop"}', values: 1x50}
      - {series: 'sloprobe_endpoint_up{job="j",instance="b",pod="s-1",target="t",team="shop",address="1",exported_pod="t-1"}', values: 1x50}
      - {series: 'sloprobe_endpoint_up{job="j",instance="b",pod="s-1",target="t",team="shop",address="2",exported_pod="t-2"}', values: *crash}
      - {series: 'sloprobe_endpoint_up{job="j",instance="b",pod="s-1",target="t",team="shop",address="3",exported_pod="t-3"}', values: *crash}
      - {series: 'sloprobe_endpoint_up{job="j",instance="b",pod="s-1",target="t",team="shop",address="4",exported_pod="t-4"}', values: *crash}
      - {series: 'sloprobe_endpoint_up{job="j",instance="b",pod="s-1",target="t",team="shop",address="5",exported_pod="t-5"}', values: *crash}
    alert_rule_test:
      - {eval_time: 22m, alertname: SloprobePodsFailing}
      - eval_time: 25m
        alertname: SloprobePodsFailing
        exp_alerts:
          - exp_labels: {job: j, target: t, team: shop, severity: ticket}
            exp_annotations:
              summary: t is up, but half or more of its pods fail or are missing
              runbook_url: https://wiki.test/t
              status_url: ""
              dashboard_url: /d/sloprobe-target?var-target=t&var-job=j&var-labels=team%7C%3D%7Cshop
      - {eval_time: 43m, alertname: SloprobePodsFailing}

  - name: where `pod` is the probed one, half of the pods give a ticket and a third do not
    interval: 1m
    input_series:
      - {series: 'sloprobe_target_up{job="j",instance="a",target="t"}', values: 1x20}
      - {series: 'sloprobe_endpoint_up{job="j",instance="a",target="t",address="1",pod="t-1"}', values: 1x20}
      - {series: 'sloprobe_endpoint_up{job="j",instance="a",target="t",address="2",pod="t-2"}', values: 0x20}
      - {series: 'sloprobe_target_up{job="j",instance="a",target="third"}', values: 1x20}
      - {series: 'sloprobe_endpoint_up{job="j",instance="a",target="third",address="1",pod="u-1"}', values: 1x20}
      - {series: 'sloprobe_endpoint_up{job="j",instance="a",target="third",address="2",pod="u-2"}', values: 1x20}
      - {series: 'sloprobe_endpoint_up{job="j",instance="a",target="third",address="3",pod="u-3"}', values: 0x20}
    alert_rule_test:
      - eval_time: 15m
        alertname: SloprobePodsFailing
        exp_alerts: &failing
          - exp_labels: {job: j, target: t, severity: ticket}
            exp_annotations:
              summary: t is up, but half or more of its pods fail or are missing
              runbook_url: ""
              status_url: ""
              dashboard_url: /d/sloprobe-target?var-target=t&var-job=j

  - name: a workload's missing pods count, and the ticket outlasts a restart of sloprobe
    interval: 1m
    input_series:
      - {series: 'sloprobe_target_up{job="j",instance="old",pod="s-0",target="t"}', values: 1x19 stale}
      - {series: 'sloprobe_pods_wanted{job="j",instance="old",pod="s-0",target="t"}', values: 4x19 stale}
      - {series: 'sloprobe_pods_passing{job="j",instance="old",pod="s-0",target="t"}', values: 1x19 stale}
      - {series: 'sloprobe_endpoint_up{job="j",instance="old",pod="s-0",target="t",address="1",exported_pod="t-1"}', values: 1x19 stale}
      - {series: 'sloprobe_target_up{job="j",instance="new",pod="s-0",target="t"}', values: _x22 1x10}
      - {series: 'sloprobe_pods_wanted{job="j",instance="new",pod="s-0",target="t"}', values: _x22 4x10}
      - {series: 'sloprobe_pods_passing{job="j",instance="new",pod="s-0",target="t"}', values: _x22 1x10}
    alert_rule_test:
      - {eval_time: 15m, alertname: SloprobePodsFailing, exp_alerts: *failing}
      - {eval_time: 21m, alertname: SloprobePodsFailing, exp_alerts: *failing}
      - {eval_time: 25m, alertname: SloprobePodsFailing, exp_alerts: *failing}

  - name: a pod in a crash loop passes now and then
    interval: 1m
    input_series:
      - {series: 'sloprobe_target_up{job="j",instance="a",target="t"}', values: 1x20}
      - {series: 'sloprobe_pods_wanted{job="j",instance="a",target="t"}', values: 2x20}
      - {series: 'sloprobe_pods_passing{job="j",instance="a",target="t"}', values: 1x3 2 1x3 2 1x3 2 1x3 2}
    alert_rule_test:
      - {eval_time: 14m, alertname: SloprobePodsFailing, exp_alerts: *failing}
      - {eval_time: 19m, alertname: SloprobePodsFailing, exp_alerts: *failing}

  - name: pods give no ticket in a rollout, at zero, in maintenance, when down or when the API is
    interval: 1m
    input_series:
      - {series: 'sloprobe_target_up{job="j",instance="a",target="rollout"}', values: 1x40}
      - {series: 'sloprobe_pods_wanted{job="j",instance="a",target="rollout"}', values: 2x40}
      - {series: 'sloprobe_pods_passing{job="j",instance="a",target="rollout"}', values: 2x4 1x9 2x25}
      # Its old pods are slow to end, and their replacements pass.
      - {series: 'sloprobe_target_up{job="j",instance="a",target="draining"}', values: 1x40}
      - {series: 'sloprobe_pods_wanted{job="j",instance="a",target="draining"}', values: 1x40}
      - {series: 'sloprobe_pods_passing{job="j",instance="a",target="draining"}', values: 1x40}
      - {series: 'sloprobe_endpoint_up{job="j",instance="a",target="draining",address="1",pod="old"}', values: 0x40}
      - {series: 'sloprobe_endpoint_up{job="j",instance="a",target="draining",address="2",pod="new"}', values: 1x40}
      - {series: 'sloprobe_target_up{job="j",instance="a",target="zero"}', values: 1x4 stale}
      - {series: 'sloprobe_target_excluded{job="j",instance="a",target="zero"}', values: 0x4 1x35}
      - {series: 'sloprobe_pods_wanted{job="j",instance="a",target="zero"}', values: 2x4 0x35}
      - {series: 'sloprobe_pods_passing{job="j",instance="a",target="zero"}', values: 2x4 0x35}
      - {series: 'sloprobe_target_up{job="j",instance="a",target="patched"}', values: 1x40}
      - {series: 'sloprobe_target_excluded{job="j",instance="a",target="patched"}', values: 1x40}
      - {series: 'sloprobe_pods_wanted{job="j",instance="a",target="patched"}', values: 2x40}
      - {series: 'sloprobe_pods_passing{job="j",instance="a",target="patched"}', values: 1x40}
      - {series: 'sloprobe_target_up{job="j",instance="a",target="down"}', values: 0x29 1x10}
      - {series: 'sloprobe_pods_wanted{job="j",instance="a",target="down"}', values: 2x40}
      - {series: 'sloprobe_pods_passing{job="j",instance="a",target="down"}', values: 0x29 2x10}
      - {series: 'sloprobe_discovery_healthy{job="j",instance="b"}', values: 0x40}
      - {series: 'sloprobe_process_info{job="j",instance="b",sloprobe_process="b"}', values: 1x40}
      - {series: 'sloprobe_target_process_info{job="j",instance="b",target="stale",sloprobe_process="b"}', values: 1x40}
      - {series: 'sloprobe_target_up{job="j",instance="b",target="stale"}', values: 1x40}
      - {series: 'sloprobe_pods_wanted{job="j",instance="b",target="stale"}', values: 2x40}
      - {series: 'sloprobe_pods_passing{job="j",instance="b",target="stale"}', values: 1x40}
      - {series: 'sloprobe_endpoint_up{job="j",instance="b",target="stale",address="1",pod="gone"}', values: 0x40}
    promql_expr_test:
      - {eval_time: 40m, expr: 'count_over_time(ALERTS{alertname="SloprobePodsFailing",alertstate="firing"}[1h])'}

  - name: all shards report a mistake, which outlasts their restart and is then mended
    interval: 1m
    input_series:
      - {series: 'sloprobe_target_misconfigured{job="j",instance="a",pod="s-0-0",target="dev/web"}', values: 1x9 stale _ 1x7 stale}
      - {series: 'sloprobe_target_misconfigured{job="j",instance="b",pod="s-1-0",target="dev/web"}', values: 1x9 stale _ 1x7 stale}
      - {series: 'sloprobe_target_misconfigured{job="j",instance="a",pod="s-0-0",target="dev/brief"}', values: _x7 1x2 stale}
      - {series: 'sloprobe_discovery_healthy{job="j",instance="a",pod="s-0-0"}', values: 1x9 stale _ 1x20}
      - {series: 'sloprobe_discovery_healthy{job="j",instance="b",pod="s-1-0"}', values: 1x9 stale _ 1x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: SloprobeTargetMisconfigured}
      - eval_time: 5m
        alertname: SloprobeTargetMisconfigured
        exp_alerts: &mistake
          - exp_labels: {job: j, target: dev/web, severity: ticket}
            exp_annotations:
              summary: dev/web is misconfigured
              description: It keeps its last good settings, or is not probed if it had none. The status page names the mistake.
      - {eval_time: 11m, alertname: SloprobeTargetMisconfigured, exp_alerts: *mistake}
      - {eval_time: 13m, alertname: SloprobeTargetMisconfigured, exp_alerts: *mistake}
      - {eval_time: 20m, alertname: SloprobeTargetMisconfigured}

  - name: a Service that two replicas probe is deleted, and they later restart at new addresses
    interval: 1m
    input_series:
      - {series: 'sloprobe_target_info{job="j",instance="a",pod="s-0-0",target="dev/web",team="shop",source="kubernetes",url="u",module="m"}', values: 1x4 stale}
      - {series: 'sloprobe_target_process_info{job="j",instance="a",pod="s-0-0",target="dev/web",team="shop",sloprobe_process="ja"}', values: 1x4 stale}
      - {series: 'sloprobe_target_info{job="j",instance="b",pod="s-0-1",target="dev/web",team="shop",source="kubernetes",url="u",module="m"}', values: 1x4 stale}
      - {series: 'sloprobe_target_process_info{job="j",instance="b",pod="s-0-1",target="dev/web",team="shop",sloprobe_process="jb"}', values: 1x4 stale}
      - {series: 'sloprobe_discovery_healthy{job="j",instance="a",pod="s-0-0"}', values: 1x19 stale}
      - {series: 'sloprobe_process_info{job="j",instance="a",pod="s-0-0",sloprobe_process="ja"}', values: 1x19 stale}
      - {series: 'sloprobe_discovery_healthy{job="j",instance="b",pod="s-0-1"}', values: 1x19 stale}
      - {series: 'sloprobe_process_info{job="j",instance="b",pod="s-0-1",sloprobe_process="jb"}', values: 1x19 stale}
      - {series: 'sloprobe_discovery_healthy{job="j",instance="c",pod="s-0-0"}', values: _x22 1x50}
      - {series: 'sloprobe_process_info{job="j",instance="c",pod="s-0-0",sloprobe_process="jc"}', values: _x22 1x50}
      - {series: 'sloprobe_discovery_healthy{job="j",instance="d",pod="s-0-1"}', values: _x22 1x50}
      - {series: 'sloprobe_process_info{job="j",instance="d",pod="s-0-1",sloprobe_process="jd"}', values: _x22 1x50}
    alert_rule_test:
      - {eval_time: 14m, alertname: SloprobeTargetGone}
      - eval_time: 15m
        alertname: SloprobeTargetGone
        exp_alerts: &gone
          - exp_labels: {job: j, target: dev/web, team: shop, severity: ticket}
            exp_annotations:
              summary: dev/web is no longer discovered, so its SLO has stopped
              description: Its object was deleted, renamed or opted out. This clears an hour after it was last tracked.
      - {eval_time: 21m, alertname: SloprobeTargetGone, exp_alerts: *gone}
      - {eval_time: 60m, alertname: SloprobeTargetGone, exp_alerts: *gone}
      - {eval_time: 65m, alertname: SloprobeTargetGone}

  - name: a Service is deleted and comes back, where sloprobe has no `pod` label
    interval: 1m
    input_series:
      - {series: 'sloprobe_target_info{job="j",instance="a",target="dev/web",team="shop",source="kubernetes"}', values: 1x4 stale _x14 1}
      - {series: 'sloprobe_target_process_info{job="j",instance="a",target="dev/web",team="shop",sloprobe_process="ja"}', values: 1x4 stale _x14 1}
      - {series: 'sloprobe_discovery_healthy{job="j",instance="a"}', values: 1x20}
      - {series: 'sloprobe_process_info{job="j",instance="a",sloprobe_process="ja"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 19m, alertname: SloprobeTargetGone, exp_alerts: *gone}
      - {eval_time: 20m, alertname: SloprobeTargetGone}

  - name: a target is not gone when it is sloprobe that changed, or another ticket says more
    interval: 1m
    input_series:
      - {series: 'sloprobe_discovery_healthy{job="j",instance="a",pod="s-0-0"}', values: 1x70}
      - {series: 'sloprobe_process_info{job="j",instance="a",pod="s-0-0",sloprobe_process="ja"}', values: 1x70}
      - {series: 'sloprobe_target_info{job="j",instance="a",pod="s-0-0",target="configured",source="config"}', values: 1x4 stale}
      - {series: 'sloprobe_target_process_info{job="j",instance="a",pod="s-0-0",target="configured",sloprobe_process="ja"}', values: 1x4 stale}
      - {series: 'sloprobe_target_info{job="j",instance="a",pod="s-0-0",target="relabelled",source="kubernetes",team="a"}', values: 1x4 stale}
      - {series: 'sloprobe_target_process_info{job="j",instance="a",pod="s-0-0",target="relabelled",team="a",sloprobe_process="ja"}', values: 1x4 stale}
      - {series: 'sloprobe_target_info{job="j",instance="a",pod="s-0-0",target="relabelled",source="kubernetes",team="b"}', values: _x5 1x65}
      - {series: 'sloprobe_target_process_info{job="j",instance="a",pod="s-0-0",target="relabelled",team="b",sloprobe_process="ja"}', values: _x5 1x65}
      - {series: 'sloprobe_target_info{job="j",instance="a",pod="s-0-0",target="mistaken",source="kubernetes"}', values: 1x4 stale}
      - {series: 'sloprobe_target_process_info{job="j",instance="a",pod="s-0-0",target="mistaken",sloprobe_process="ja"}', values: 1x4 stale}
      - {series: 'sloprobe_target_misconfigured{job="j",instance="a",pod="s-0-0",target="mistaken"}', values: _x5 1x65}
      # A shard is added, and takes some minutes to get its volume.
      - {series: 'sloprobe_target_info{job="j",instance="a",pod="s-0-0",target="moved",source="kubernetes"}', values: 1x4 stale}
      - {series: 'sloprobe_target_process_info{job="j",instance="a",pod="s-0-0",target="moved",sloprobe_process="ja"}', values: 1x4 stale}
      - {series: 'sloprobe_target_info{job="j",instance="b",pod="s-1-0",target="moved",source="kubernetes"}', values: _x12 1x58}
      - {series: 'sloprobe_target_process_info{job="j",instance="b",pod="s-1-0",target="moved",sloprobe_process="jb"}', values: _x12 1x58}
      # A shard is lost for good.
      - {series: 'sloprobe_discovery_healthy{job="j",instance="c",pod="s-2-0"}', values: 1x4 stale}
      - {series: 'sloprobe_process_info{job="j",instance="c",pod="s-2-0",sloprobe_process="jc"}', values: 1x4 stale}
      - {series: 'sloprobe_target_info{job="j",instance="c",pod="s-2-0",target="lost",source="kubernetes"}', values: 1x4 stale}
      - {series: 'sloprobe_target_process_info{job="j",instance="c",pod="s-2-0",target="lost",sloprobe_process="jc"}', values: 1x4 stale}
      # A restart takes 20 minutes.
      - {series: 'sloprobe_discovery_healthy{job="j",instance="d",pod="s-3-0"}', values: &slow 1x4 stale _x19 1x45}
      - {series: 'sloprobe_process_info{job="j",instance="d",pod="s-3-0",sloprobe_process="jd"}', values: *slow}
      - {series: 'sloprobe_target_info{job="j",instance="d",pod="s-3-0",target="restarted",source="kubernetes"}', values: *slow}
      - {series: 'sloprobe_target_process_info{job="j",instance="d",pod="s-3-0",target="restarted",sloprobe_process="jd"}', values: *slow}
      # It restarts while the API is down, and so finds nothing.
      - {series: 'sloprobe_discovery_healthy{job="j",instance="e",pod="s-4-0"}', values: 1x4 0x65}
      - {series: 'sloprobe_process_info{job="j",instance="e",pod="s-4-0",sloprobe_process="je"}', values: 1x70}
      - {series: 'sloprobe_target_info{job="j",instance="e",pod="s-4-0",target="unlisted",source="kubernetes"}', values: 1x4 stale}
      - {series: 'sloprobe_target_process_info{job="j",instance="e",pod="s-4-0",target="unlisted",sloprobe_process="je"}', values: 1x4 stale}
      # A restart at a new address changes the labels of every target.
      - {series: 'sloprobe_discovery_healthy{job="j",instance="f",pod="s-5-0"}', values: &before 1x4 stale}
      - {series: 'sloprobe_process_info{job="j",instance="f",pod="s-5-0",sloprobe_process="jf"}', values: *before}
      - {series: 'sloprobe_target_info{job="j",instance="f",pod="s-5-0",target="rolled",source="kubernetes"}', values: *before}
      - {series: 'sloprobe_target_process_info{job="j",instance="f",pod="s-5-0",target="rolled",sloprobe_process="jf"}', values: *before}
      - {series: 'sloprobe_discovery_healthy{job="j",instance="g",pod="s-5-0"}', values: &after _x6 1x64}
      - {series: 'sloprobe_process_info{job="j",instance="g",pod="s-5-0",sloprobe_process="jg"}', values: *after}
      - {series: 'sloprobe_target_process_info{job="j",instance="g",pod="s-5-0",target="rolled",team="new",sloprobe_process="jg"}', values: *after}
      # Shards that have no `pod` label, of which one is lost.
      - {series: 'sloprobe_process_info{job="k",instance="b",sloprobe_process="kb"}', values: 1x4 stale}
      - {series: 'sloprobe_discovery_healthy{job="k",instance="a"}', values: 1x70}
      - {series: 'sloprobe_process_info{job="k",instance="a",sloprobe_process="ka"}', values: 1x70}
      - {series: 'sloprobe_target_info{job="k",instance="b",target="lost",source="kubernetes"}', values: 1x4 stale}
      - {series: 'sloprobe_target_process_info{job="k",instance="b",target="lost",sloprobe_process="kb"}', values: 1x4 stale}
    promql_expr_test:
      - {eval_time: 70m, expr: 'count_over_time(ALERTS{alertname="SloprobeTargetGone",alertstate="firing"}[2h])'}

  - name: a workload that has lost its leader pages, and is silent once it is scaled to zero
    interval: 1m
    input_series:
      - {series: 'sloprobe_build_info{job="j",instance="a"}', values: 1x40}
      - {series: 'sloprobe_discovery_healthy{job="j",instance="a"}', values: 1x40}
      - {series: 'sloprobe_target_info{job="j",instance="a",target="t",source="kubernetes"}', values: 1x40}
      - {series: 'sloprobe_target_up{job="j",instance="a",target="t"}', values: 1 0x3 stale}
      - {series: 'sloprobe_target_excluded{job="j",instance="a",target="t"}', values: 0x4 1x35}
      - {series: 'sloprobe_probes_total{job="j",instance="a",target="t",result="failure"}', values: 0+6x4 24x35}
      - {series: 'sloprobe_target_cause_info{job="j",instance="a",target="t",reason="no_leader"}', values: _ 1x3 stale}
      - {series: 'sloprobe_slo_alert{job="j",instance="a",target="t",slo="availability",severity="page"}', values: 0 0 1x2 0x35}
      - {series: 'sloprobe_pods_wanted{job="j",instance="a",target="t"}', values: 2x4 0x35}
      - {series: 'sloprobe_pods_passing{job="j",instance="a",target="t"}', values: 2x4 0x35}
    alert_rule_test:
      - eval_time: 3m
        alertname: SloprobeTargetDown
        exp_alerts:
          - exp_labels: {job: j, target: t, severity: ticket}
            exp_annotations:
              summary: t is down
              reason: no_leader
              runbook_url: ""
              status_url: ""
              dashboard_url: /d/sloprobe-target?var-target=t&var-job=j
    promql_expr_test:
      - eval_time: 3m
        expr: count(ALERTS{alertname="SloprobeFastBurn"})
        exp_samples: [{labels: "{}", value: 1}]
      - {eval_time: 40m, expr: "count_over_time(ALERTS[35m])"}

  - name: idle workloads do not hide that the others have no verdict
    interval: 1m
    input_series:
      - {series: 'sloprobe_process_targets{job="j",sloprobe_process="1"}', values: 1x20}
      - {series: 'sloprobe_target_info{job="j",target="stuck"}', values: 1x20}
      - {series: 'sloprobe_target_process_info{job="j",target="stuck",sloprobe_process="1"}', values: 1x20}
      - {series: 'sloprobe_target_info{job="j",target="idle-1"}', values: 1x20}
      - {series: 'sloprobe_target_excluded{job="j",target="idle-1"}', values: 1x20}
      - {series: 'sloprobe_target_info{job="j",target="idle-2"}', values: 1x20}
      - {series: 'sloprobe_target_excluded{job="j",target="idle-2"}', values: 1x20}
    alert_rule_test:
      - eval_time: 15m
        alertname: SloprobeBlind
        exp_alerts:
          - exp_labels: {job: j, severity: page}
            exp_annotations:
              summary: sloprobe cannot judge most of its targets (1)
              description: Its log names the cause, such as no descriptors, no CPU or an unreadable credential.
              reason: probes give no verdict
              status_url: ""
              dashboard_url: /d/sloprobe-self?var-job=j
