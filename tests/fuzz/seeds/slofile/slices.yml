apiVersion: openslo/v1
kind: SLO
metadata: {name: lag}
spec:
  budgetingMethod: Timeslices
  timeWindow: [{duration: 1M, calendar: {startTime: 2026-01-01 00:00:00, timeZone: UTC}}]
  indicator: {spec: {thresholdMetric: {metricSource: {type: Prometheus, spec: {query: lag}}}}}
  objectives: [{op: lt, value: 5, target: 0.99, timeSliceTarget: 0.9, timeSliceWindow: 5m}]
