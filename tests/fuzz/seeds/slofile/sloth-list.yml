apiVersion: v1
kind: ConfigMap
---
groups: []
---
---
apiVersion: v1
kind: List
items:
  - apiVersion: sloth.slok.dev/v1
    kind: PrometheusServiceLevel
    spec:
      service: till
      sloPlugins: {chain: [{id: example/audit}]}
      slos:
        - {name: plugged, objective: 99, sli: {plugin: {id: example/http}}}
        - name: raw
          objective: "99.5"
          sli: {raw: {errorRatioQuery: "1 - sum(rate(g[{{.window}}])) / sum(rate(t[{{.window}}]))"}}
          alerting: {pageAlert: {disable: true}}
        - {name: pair, objective: 99, sli: {events: {errorQuery: "rate(b[1m])", totalQuery: "rate(t[1m])"}}}
