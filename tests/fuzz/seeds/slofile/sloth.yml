version: "prometheus/v1"
service: till
labels: {owner: shop, tier: 2}
slos:
  - name: errors
    objective: 99.95
    labels: {tier: "1", job: till, cost-centre: 7}
    sli:
      events:
        error_query: sum by (lane) (rate(sales_total{ok="no"}[{{.window}}])) OR on() vector(0)
        total_query: sum by (lane) (rate(sales_total[{{ .window }}]))
    alerting:
      labels: {category: sales, host: "{{ $labels.instance }}"}
      annotations: {runbook: "https://wiki/till"}
      page_alert: {labels: {severity: critical}}
      ticket_alert: {disable: true}
