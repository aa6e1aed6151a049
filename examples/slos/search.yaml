# A Sloth file, which full.yml loads as it is.
version: prometheus/v1
service: search
labels:
  team: shop
slos:
  - name: answers
    objective: 99.9
    description: Searches are answered without a server error.
    sli:
      events:
        error_query: sum(rate(http_requests_total{job="search",code=~"5.."}[{{.window}}]))
        total_query: sum(rate(http_requests_total{job="search"}[{{.window}}]))
    alerting:
      name: SearchErrors
      annotations:
        runbook: https://wiki.example.com/search
      ticket_alert:
        disable: true
