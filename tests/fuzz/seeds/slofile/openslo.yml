apiVersion: openslo/v1
kind: SLO
metadata: {name: sales, labels: {team: [shop, web]}}
spec:
  indicatorRef: failures
  objectives: [{target: 0.99}, {targetPercent: 99.9}]
---
- apiVersion: openslo/v1
  kind: SLI
  metadata: {name: failures}
  spec:
    ratioMetric:
      counter: true
      bad: {metricSource: {metricSourceRef: main, spec: {query: sum(b)}}}
      total: {metricSource: {metricSourceRef: main, spec: {promql: t}}}
- {apiVersion: openslo/v1, kind: DataSource, metadata: {name: main}, spec: {type: Prometheus}}
- {apiVersion: openslo/v1, kind: SLO, metadata: {name: lost}, spec: {indicatorRef: gone, objectives: [{target: 0.99}]}}
- {apiVersion: openslo.com/v2alpha, kind: SLO, metadata: {name: new}}
