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
