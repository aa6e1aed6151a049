prometheus: {url: "http://p:9090", timeout: 5s, replica_labels: [replica]}
request_slos:
  - name: slow
    good: d_bucket{le="1"}
    total: sum by (x) (rate(d_count[5m]))
    by: [x]
    max_values: 5
slo_files: [slos/*.yaml]
