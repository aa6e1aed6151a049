scrape_configs:
  # The usual blackbox_exporter job. The objective is the only new line.
  - job_name: probes
    metrics_path: /probe
    params:
      module: [http_2xx]
      objective: ["99.9"]
    static_configs:
      - targets:
          - karpenter.dev.svc:8081/healthz
    relabel_configs:
      - source_labels: [__address__]
        target_label: __param_target
      - source_labels: [__param_target]
        target_label: instance
      - target_label: __address__
        replacement: localhost:9115

  # sloprobe's own health, and the targets of its configuration.
  - job_name: sloprobe
    static_configs:
      - targets: ["localhost:9115"]
