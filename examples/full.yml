# Most of what a configuration can say. docs/configuration.md explains each key.

modules:
  # With a `modules` key, /probe knows only the modules that are listed.
  http_2xx: {prober: http, http: {preferred_ip_protocol: ip4}}
  json_health:
    prober: http
    timeout: 3s
    http:
      preferred_ip_protocol: ip4
      fail_if_body_json_not_matches_cel: body.health == "OK"
  redis_ping:
    prober: tcp
    tcp:
      query_response:
        - send: "PING\r"
        - expect: ^\+PONG
  cluster_dns:
    prober: dns
    dns:
      query_name: kubernetes.default.svc.cluster.local
      query_type: A

defaults:
  interval: 10s
  labels:
    team: platform
  slo:
    objective: 99.9
    window: 30d

targets:
  - karpenter.dev.svc:8081/healthz
  - tcp://postgres.shop.svc:5432
  - grpc://inventory.shop.svc:9090

  - name: checkout
    url: https://checkout.shop.svc/healthz
    module: json_health
    http:
      valid_status_codes: [200]
      bearer_token_file: /run/secrets/checkout-token
      credential_hosts: [checkout.shop.svc]
    interval: 5s
    timeout: 2s
    labels:
      team: shop
    runbook: https://wiki.example.com/checkout
    startup_grace: 10m
    renamed_from: cart
    slo:
      objective: 99.95
      window: month
      timezone: Europe/Berlin
      latency:
        threshold: 250ms
        objective: 99

  - name: sessions
    url: redis-headless.shop.svc:6379
    module: redis_ping
    endpoints: majority
    depends_on: [cluster-dns]

  - name: cluster-dns
    url: 10.96.0.10
    module: cluster_dns
    failure_threshold: 2
    slo:
      alerts:
        tiers:
          - {severity: page, short: 5m, long: 1h, factor: 14.4}
          - {severity: ticket, short: 6h, long: 3d, factor: 1}

composites:
  - name: shop
    all_of: [checkout, sessions]
    labels:
      team: shop

target_files:
  - targets/*.json

prometheus:
  url: http://prometheus.monitoring.svc:9090

request_slos:
  - name: checkout-requests
    bad: http_requests_total{job="checkout", code=~"5.."}
    total: http_requests_total{job="checkout"}
    labels:
      team: shop

  # One SLO for each handler, such as checkout-latency/pay.
  - name: checkout-latency
    good: http_request_duration_seconds_bucket{job="checkout", le="1"}
    total: http_request_duration_seconds_count{job="checkout"}
    by: [handler]
    slo:
      objective: 99

slo_files:
  - slos/*.yaml

maintenance:
  - reason: database move
    targets: [checkout]
    from: 2026-11-03T22:00:00Z
    to: 2026-11-04T01:00:00Z
  - reason: patching
    labels:
      team: shop
    weekdays: [sun]
    at: "02:00"
    for: 1h
    timezone: Europe/Berlin
    since: 2026-11-01

on_demand:
  adopt: [json_health]
  allow: [10.0.0.0/8, "*.svc"]

metrics:
  duration_buckets: [10ms, 50ms, 250ms, 1s, 5s]
