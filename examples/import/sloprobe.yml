# Goes with probes.csv, an hour of made-up results. docs/import.md has the commands.
targets:
  - name: checkout
    url: https://checkout.example.com/healthz  # The file knows it by this URL,
    slo:
      latency: {threshold: 250ms, objective: 99}
  - name: search                               # and this one by its name.
    url: https://search.example.com/healthz

maintenance:
  - {reason: reindexing, targets: [search], from: 2026-11-03T22:45:00Z, to: 2026-11-03T22:55:00Z}
