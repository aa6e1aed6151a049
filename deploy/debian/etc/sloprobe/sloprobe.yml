# After a change, run: systemctl reload sloprobe
# Every key is in /usr/share/doc/sloprobe/docs/configuration.md.

defaults:
  interval: 10s
  slo: {objective: 99.9, window: 30d}

targets:
#  - name: website
#    url: https://example.com/healthz
