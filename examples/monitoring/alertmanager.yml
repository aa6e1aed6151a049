# alertmanager --config.file=examples/monitoring/alertmanager.yml
# Debian calls the program prometheus-alertmanager.
#
# There are no inhibit_rules. sloprobe's rules mute one another, and keep clusters apart as they do.
route:
  receiver: tickets
  # By all labels, so that two clusters never share a notification, whichever label differs.
  group_by: ["..."]
  # For this long the rules may take back an alert that turns out to be part of a larger one.
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 1d
  routes:
    - matchers: [severity="none"]
      receiver: nobody
    - matchers: [severity="page"]
      receiver: pager
      repeat_interval: 4h

receivers:
  - name: pager
    webhook_configs:
      - url: http://127.0.0.1:5001/page
  - name: tickets
    webhook_configs:
      - url: http://127.0.0.1:5001/ticket
  - name: nobody
