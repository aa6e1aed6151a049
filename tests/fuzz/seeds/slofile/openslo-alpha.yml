apiVersion: openslo/v1alpha
kind: SLO
metadata: {name: fast}
spec:
  service: till
  timeWindows: [{count: 28, unit: Day}]
  objectives:
    - target: 0.99
      ratioMetrics:
        good: {source: prometheus, queryType: promql, query: "sum(rate(g[{{.window}}]))"}
        total: {source: prometheus, queryType: promql, query: "sum(rate(t[{{.window}}]))"}
    - target: 0.99
      ratioMetrics:
        good: {source: datadog, query: "sum:g{*}"}
        total: {source: datadog, query: "sum:t{*}"}
