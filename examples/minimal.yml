# Probes one Service every 10 s against an objective of 99.9% over 30 days.
targets:
  - karpenter.dev.svc:8081/healthz
