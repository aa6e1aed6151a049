# The targets of `scripts/run`. demo.py serves them.
defaults:
  interval: 1s
  slo: {objective: 99.9, window: 30d}

targets:
  - name: healthy
    url: 127.0.0.1:9116/healthy
  - name: flaky # One probe in ten fails.
    url: 127.0.0.1:9116/flaky
  - name: slow # Always up, and often slower than its latency SLO allows.
    url: 127.0.0.1:9116/slow
    slo:
      latency: {threshold: 250ms, objective: 99}
  - name: down
    url: 127.0.0.1:9116/down
  - name: behind-down # A dependency: it fails too, but only its parent pages.
    url: 127.0.0.1:9116/down/child
    depends_on: [down]
  - name: shop-journey # The later steps need the token of the first.
    url: 127.0.0.1:9116/shop/
    journey:
      steps:
        - name: login
          url: login
          capture:
            token: {json: body.token}
        - name: search
          url: search
          http: {bearer_token: "${token}"}
        - name: logout
          url: logout
          http: {bearer_token: "${token}"}
          always: true

composites:
  - name: two-of-three # With one member down, it fails whenever flaky does.
    at_least: 2
    of: [healthy, flaky, down]
