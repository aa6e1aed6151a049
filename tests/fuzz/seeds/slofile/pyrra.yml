apiVersion: pyrra.dev/v1alpha1
kind: ServiceLevelObjective
metadata:
  name: till-errors
  namespace: shop
  labels: {role: rules, pyrra.dev/team: shop}
  annotations: {pyrra.dev/runbook_url: "https://wiki/till", runbook: "https://other"}
spec:
  target: "99.5"
  window: 2w
  indicator:
    ratio:
      errors: {metric: 'sales_total{ok="no"}'}
      total: {metric: sales_total}
      grouping: [lane]
