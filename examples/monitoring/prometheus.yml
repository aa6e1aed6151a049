# prometheus --config.file=examples/monitoring/prometheus.yml
global:
  scrape_interval: 15s
  evaluation_interval: 15s
  # Where the Prometheus servers of several clusters share an Alertmanager, give each its own:
  # external_labels: {cluster: production}

rule_files:
  - ../../deploy/rules/sloprobe.yml # What `sloprobe rules` prints.

alerting:
  alertmanagers:
    - static_configs:
        - targets: [127.0.0.1:9093]

scrape_configs:
  # List every replica and shard under this one job. Give those of another cluster a label.
  - job_name: sloprobe
    static_configs:
      - targets: [127.0.0.1:9115]
