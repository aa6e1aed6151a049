rule_files: [../../deploy/rules/sloprobe.yml]
tests:
  - name: one replica is lost, then the other
    interval: 1m
    input_series:
      - {series: 'sloprobe_build_info{job="j",instance="old",pod="p-0"}', values: 1 stale}
      - {series: 'up{job="j",instance="new",pod="p-0"}', values: _ 0x20}
      - {series: 'sloprobe_build_info{job="j",instance="b"}', values: 1x9 stale}
      - {series: 'sloprobe_process_targets{job="j",instance="b",sloprobe_process="2"}', values: 9x9 stale}
      - {series: 'sloprobe_process_info{job="j",instance="b",sloprobe_process="2",url="http://b.test/",grafana_url="http://g.test"}', values: 1x9 stale}
      - {series: 'up{job="j",instance="b"}', values: 1x9 0x10}
      - {series: 'up{job="j",instance="not-sloprobe"}', values: 0x20}
    alert_rule_test:
      - {eval_time: 5m, alertname: SloprobeInstanceDown}
      - eval_time: 6m
        alertname: SloprobeInstanceDown
        exp_alerts:
          - exp_labels: {job: j, instance: new, pod: p-0, severity: ticket}
            exp_annotations:
              summary: Prometheus cannot scrape sloprobe at p-0
              description: Its targets are not watched unless another replica of its shard is running.
      - {eval_time: 14m, alertname: SloprobeAbsent}
      - eval_time: 15m
        alertname: SloprobeAbsent
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: Prometheus scrapes no sloprobe, so no target is watched
              reason: no scrape has succeeded for five minutes
              status_url: http://b.test/
              dashboard_url: http://g.test/d/sloprobe-self
    promql_expr_test:
      # The first ticket stays open, and the page speaks for the second.
      - expr: group by (instance) (ALERTS{alertname="SloprobeInstanceDown"})
        eval_time: 15m
        exp_samples: [{labels: '{instance="new"}', value: 1}]

  - name: one of two clusters is lost for over an hour, while the other loses a replica
    interval: 1m
    input_series:
      - {series: 'up{job="sloprobe",instance="a",pod="p-0",zone="eu"}', values: 1x19 0x69 1x5}
      - {series: 'sloprobe_build_info{job="sloprobe",instance="a",pod="p-0",zone="eu"}', values: &lost 1x19 stale _x69 1x5}
      - {series: 'sloprobe_process_targets{job="sloprobe",instance="a",pod="p-0",zone="eu",sloprobe_process="1"}', values: *lost}
      - {series: 'sloprobe_process_info{job="sloprobe",instance="a",pod="p-0",zone="eu",sloprobe_process="1",url="http://eu.test/"}', values: *lost}
      - {series: 'up{job="sloprobe",instance="a",pod="p-0",zone="us"}', values: 1x19 0x69 1x5}
      - {series: 'sloprobe_build_info{job="sloprobe",instance="a",pod="p-0",zone="us"}', values: *lost}
      - {series: 'sloprobe_process_targets{job="sloprobe",instance="a",pod="p-0",zone="us",sloprobe_process="2"}', values: *lost}
      - {series: 'sloprobe_process_info{job="sloprobe",instance="a",pod="p-0",zone="us",sloprobe_process="2",url="http://us.test/"}', values: *lost}
      - {series: 'up{job="sloprobe",instance="b",pod="p-1",zone="us"}', values: 1x95}
      - {series: 'sloprobe_build_info{job="sloprobe",instance="b",pod="p-1",zone="us"}', values: 1x95}
      - {series: 'sloprobe_process_targets{job="sloprobe",instance="b",pod="p-1",zone="us",sloprobe_process="3"}', values: 1x95}
    alert_rule_test:
      - {eval_time: 24m, alertname: SloprobeAbsent}
      - eval_time: 25m
        alertname: SloprobeAbsent
        exp_alerts:
          - exp_labels: {job: sloprobe, zone: eu, severity: page}
            exp_annotations:
              summary: Prometheus has lost one cluster's sloprobe, so none of its targets is watched
              reason: no scrape has succeeded for five minutes
              status_url: http://eu.test/
              dashboard_url: /d/sloprobe-self?var-job=sloprobe
      - {eval_time: 90m, alertname: SloprobeAbsent}
    promql_expr_test:
      - expr: sum by (alertname, zone) (count_over_time(ALERTS{alertstate="firing"}[2h]))
        eval_time: 95m
        exp_samples:
          - {labels: '{alertname="SloprobeAbsent",zone="eu"}', value: 65}
          - {labels: '{alertname="SloprobeInstanceDown",zone="us"}', value: 65}

  - name: a rollout that changes a label is no lost cluster
    interval: 1m
    input_series:
      - {series: 'up{job="j",instance="a",pod="old",revision="1"}', values: &old 1x15 stale}
      - {series: 'sloprobe_build_info{job="j",instance="a",pod="old",revision="1"}', values: *old}
      - {series: 'sloprobe_process_targets{job="j",instance="a",pod="old",revision="1",sloprobe_process="1"}', values: *old}
      - {series: 'up{job="j",instance="b",pod="new",revision="2"}', values: &new _x14 1x30}
      - {series: 'sloprobe_build_info{job="j",instance="b",pod="new",revision="2"}', values: *new}
      - {series: 'sloprobe_process_targets{job="j",instance="b",pod="new",revision="2",sloprobe_process="2"}', values: *new}
    promql_expr_test:
      - {eval_time: 40m, expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])'}

  - name: a reload, the store and discovery fail
    interval: 1m
    input_series:
      - {series: 'sloprobe_config_last_reload_successful{job="j",instance="a"}', values: 1x9 0x10}
      - {series: 'sloprobe_config_last_reload_successful{job="j",instance="b"}', values: 1x9 0x10}
      - {series: 'sloprobe_target_files_invalid{job="files",instance="a"}', values: 0x9 1x10}
      - {series: 'sloprobe_store_healthy{job="j",instance="a"}', values: 1x9 0x10}
      - {series: 'sloprobe_store_healthy{job="j",instance="b"}', values: 1x20}
      - {series: 'sloprobe_discovery_healthy{job="j",instance="a"}', values: 1x9 0x10}
      - {series: 'sloprobe_discovery_healthy{job="j",instance="b"}', values: 1x9 0x10}
    alert_rule_test:
      - {eval_time: 14m, alertname: SloprobeReloadFailed}
      - {eval_time: 14m, alertname: SloprobeStoreFailing}
      - {eval_time: 19m, alertname: SloprobeDiscoveryFailing}
      - eval_time: 15m
        alertname: SloprobeReloadFailed
        exp_alerts:
          - exp_labels: {job: j, severity: ticket}
            exp_annotations: &refused
              summary: sloprobe refused a changed configuration, target file or SLO file, and runs with the old one
              description: Its log names the file and the line.
          - exp_labels: {job: files, severity: ticket}
            exp_annotations: *refused
      - eval_time: 15m
        alertname: SloprobeStoreFailing
        exp_alerts:
          - exp_labels: {job: j, severity: ticket}
            exp_annotations: {summary: "sloprobe cannot write its store, so a restart would lose history"}
      - eval_time: 20m
        alertname: SloprobeDiscoveryFailing
        exp_alerts:
          - exp_labels: {job: j, severity: ticket}
            exp_annotations:
              summary: sloprobe cannot read the Kubernetes API, so its Services and pods are out of date

  - name: a shard's pod is deleted and does not come back, so it has no `up`
    interval: 1m
    input_series:
      - {series: 'up{job="j",instance="a",pod="s-0-0"}', values: 1x80}
      - {series: 'sloprobe_build_info{job="j",instance="a",pod="s-0-0"}', values: 1x80}
      - {series: 'up{job="j",instance="b",pod="s-1-0"}', values: 1x15 stale}
      - {series: 'sloprobe_build_info{job="j",instance="b",pod="s-1-0"}', values: 1x15 stale}
    alert_rule_test:
      - {eval_time: 20m, alertname: SloprobeInstanceDown}
      - eval_time: 21m
        alertname: SloprobeInstanceDown
        exp_alerts: &gone
          - exp_labels: {job: j, pod: s-1-0, severity: ticket}
            exp_annotations:
              summary: Prometheus cannot scrape sloprobe at s-1-0
              description: Its targets are not watched unless another replica of its shard is running.
      - {eval_time: 70m, alertname: SloprobeInstanceDown, exp_alerts: *gone}
      - {eval_time: 77m, alertname: SloprobeInstanceDown}

  - name: a pod is replaced by one of another name, and the two overlap
    interval: 1m
    input_series:
      - {series: 'up{job="j",instance="a",pod="old"}', values: 1x15 stale}
      - {series: 'sloprobe_build_info{job="j",instance="a",pod="old"}', values: 1x15 stale}
      - {series: 'up{job="j",instance="b",pod="new"}', values: _x14 1x30}
      - {series: 'sloprobe_build_info{job="j",instance="b",pod="new"}', values: _x14 1x30}
    alert_rule_test:
      - {eval_time: 22m, alertname: SloprobeInstanceDown}
      - {eval_time: 40m, alertname: SloprobeInstanceDown}

  - name: lasting shortages, and a single stall
    interval: 1m
    input_series:
      - {series: 'sloprobe_verdicts_lost_total{job="j",instance="a",resource="cpu"}', values: 0+60x20}
      - {series: 'sloprobe_verdicts_lost_total{job="j",instance="b",resource="cpu"}', values: 0+90x20}
      - {series: 'sloprobe_verdicts_lost_total{job="j",instance="a",resource="descriptors"}', values: 0x20}
      - {series: 'sloprobe_verdicts_lost_total{job="k",instance="a",resource="descriptors"}', values: 0+5x20}
      - {series: 'sloprobe_verdicts_lost_total{job="once",instance="a",resource="cpu"}', values: 0 900x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: SloprobeShortOfResources}
      - eval_time: 12m
        alertname: SloprobeShortOfResources
        exp_alerts:
          - exp_labels: {job: j, resource: cpu, severity: ticket}
            exp_annotations:
              summary: sloprobe is short of cpu, so some probes give no verdict
              description: Raise its CPU limit or request, lengthen the intervals or add shards.
          - exp_labels: {job: k, resource: descriptors, severity: ticket}
            exp_annotations:
              summary: sloprobe is short of descriptors, so some probes give no verdict
              description: Raise its limit on open files, or --probe.max-in-flight if that is set.
