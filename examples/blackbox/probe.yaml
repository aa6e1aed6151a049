# A Prometheus Operator Probe whose target also gets an SLO.
apiVersion: monitoring.coreos.com/v1
kind: Probe
metadata:
  name: karpenter
  namespace: dev
spec:
  prober:
    url: sloprobe.monitoring.svc:9115
  module: http_2xx
  # `params` needs operator 0.85. Before that, set `on_demand: {adopt: [http_2xx]}` in sloprobe instead.
  params:
    - name: objective
      values: ["99.9"]
  targets:
    staticConfig:
      static:
        - karpenter.dev.svc:8081/healthz
