# prometheus --config.file=examples/monitoring/prometheus.yml
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - ../../deploy/rules/sloprobe.yml # What `sloprobe rules` prints.

alerting:
  alertmanagers:
    - static_configs:
        - targets: [127.0.0.1:9093]

scrape_configs:
  # List every replica and shard under this one job.
  - job_name: sloprobe
    static_configs:
      - targets: [127.0.0.1:9115]
