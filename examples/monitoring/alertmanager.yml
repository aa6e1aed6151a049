# alertmanager --config.file=examples/monitoring/alertmanager.yml
# Debian calls the program prometheus-alertmanager.
route:
  receiver: tickets
  group_by: [alertname, job, target]
  # At least the probe interval, so that a shared fault is known before its first page is sent.
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 1d
  routes:
    - matchers: [severity="none"]
      receiver: nobody
    - matchers: [severity="page"]
      receiver: pager
      repeat_interval: 4h

receivers:
  - name: pager
    webhook_configs:
      - url: http://127.0.0.1:5001/page
  - name: tickets
    webhook_configs:
      - url: http://127.0.0.1:5001/ticket
  - name: nobody

inhibit_rules:
  # A page says all that its ticket would.
  - source_matchers: [alertname="SloprobeFastBurn"]
    target_matchers: [alertname="SloprobeSlowBurn"]
    equal: [job, target, slo]

  # A failed probe is bad for latency too.
  - source_matchers: [alertname=~"Sloprobe.+", slo="availability"]
    target_matchers: [alertname=~"Sloprobe.+", slo="latency"]
    equal: [job, target, alertname]

  # SloprobeSharedFault pages once for all of these targets.
  - source_matchers: [alertname="SloprobeCoveredBySharedFault"]
    target_matchers: [alertname=~"SloprobeFastBurn|SloprobeTargetDown"]
    equal: [job, target]

  - source_matchers: [alertname="SloprobeBlind"]
    target_matchers: [alertname="SloprobeNoVerdict"]
    equal: [job]

  - source_matchers: [alertname="SloprobeAbsent"]
    target_matchers: [alertname="SloprobeInstanceDown"]
