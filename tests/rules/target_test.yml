rule_files: [../../deploy/rules/sloprobe.yml]
tests:
  - name: down waits for the end of maintenance, gives each replica's reason, and outlasts a restart
    interval: 1m
    input_series:
      - series: sloprobe_target_up{job="j",instance="old",target="t",team="shop"}
        values: 1 0 0 stale
      - series: sloprobe_target_excluded{job="j",instance="old",target="t",team="shop"}
        values: 0 1 0 stale
      - series: sloprobe_target_cause_info{job="j",instance="old",target="t",team="shop",reason="connect"}
        values: _ 1 stale
      - series: sloprobe_target_cause_info{job="j",instance="old",target="t",team="shop",reason="tls"}
        values: _ _ 1 stale
      - series: sloprobe_target_cause_info{job="j",instance="other",target="t",team="shop",reason="dns"}
        values: _ 1 1 stale
      - series: sloprobe_target_up{job="j",instance="new",target="t",team="shop"}
        values: _x10 1
    alert_rule_test:
      - {eval_time: 0m, alertname: SloprobeTargetDown}
      - {eval_time: 1m, alertname: SloprobeTargetDown}
      - eval_time: 2m
        alertname: SloprobeTargetDown
        exp_alerts:
          - exp_labels: {job: j, target: t, team: shop, severity: ticket}
            exp_annotations:
              summary: t is down
              reason: dns, tls
              runbook_url: ""
              status_url: ""
              dashboard_url: /d/sloprobe-target?var-target=t&var-job=j&var-labels=team%7C%3D%7Cshop
      - {eval_time: 10m, alertname: SloprobeTargetDown}
    promql_expr_test:
      - expr: count(ALERTS{alertname="SloprobeTargetDown"})
        eval_time: 9m
        exp_samples: [{labels: "{}", value: 1}]

  - name: maintenance holds when it comes with a pod at a new address, and ends on time
    interval: 1m
    input_series:
      - {series: 'sloprobe_target_up{job="j",instance="old",target="t"}', values: 1x5 stale}
      - {series: 'sloprobe_target_excluded{job="j",instance="old",target="t"}', values: 0x5 stale}
      - {series: 'sloprobe_target_up{job="j",instance="new",target="t"}', values: _x6 1 1 0x30}
      - {series: 'sloprobe_target_excluded{job="j",instance="new",target="t"}', values: _x6 1x18 0}
    alert_rule_test:
      - {eval_time: 10m, alertname: SloprobeTargetDown}
      - {eval_time: 19m, alertname: SloprobeTargetDown}
      - eval_time: 25m
        alertname: SloprobeTargetDown
        exp_alerts:
          - exp_labels: {job: j, target: t, severity: ticket}
            exp_annotations:
              <<: &links {runbook_url: "", status_url: "", dashboard_url: "/d/sloprobe-target?var-target=t&var-job=j"}
              summary: t is down
              reason: not known

  - name: an adopted target links to the page of its process, which another job scrapes
    interval: 1m
    input_series:
      - {series: 'sloprobe_target_up{job="probe",instance="u",target="u"}', values: "0"}
      - {series: 'sloprobe_target_cause_info{job="probe",instance="u",target="u",reason="dns"}', values: "1"}
      - {series: 'sloprobe_target_process_info{job="probe",instance="u",target="u",sloprobe_process="1"}', values: "1"}
      - {series: 'sloprobe_process_info{job="j",instance="a",sloprobe_process="1",url="http://a.test/"}', values: "1"}
    alert_rule_test:
      - eval_time: 0m
        alertname: SloprobeTargetDown
        exp_alerts:
          - exp_labels: {job: probe, target: u, severity: ticket}
            exp_annotations:
              summary: u is down
              reason: dns
              runbook_url: ""
              status_url: http://a.test/?target=u
              dashboard_url: /d/sloprobe-target?var-target=u&var-job=probe

  - name: a certificate is reported from 14 days before it expires
    interval: 1m
    input_series:
      - series: sloprobe_tls_cert_expiry_timestamp_seconds{job="j",instance="a",target="t"}
        values: 1209600 1209600 60
      - series: sloprobe_tls_cert_expiry_timestamp_seconds{job="j",instance="b",target="t"}
        values: 1209600 1209600 60
    alert_rule_test:
      - {eval_time: 0m, alertname: SloprobeCertificateExpiring}
      - eval_time: 1m
        alertname: SloprobeCertificateExpiring
        exp_alerts:
          - exp_labels: {job: j, target: t, severity: ticket}
            exp_annotations: {<<: *links, summary: The certificate of t expires in 13d 23h 59m 0s}
      - eval_time: 2m
        alertname: SloprobeCertificateExpiring
        exp_alerts:
          - exp_labels: {job: j, target: t, severity: ticket}
            exp_annotations: {<<: *links, summary: The certificate of t has expired}

  - name: a certificate that replaces itself is reported only once that is overdue
    interval: 1m
    input_series:
      - series: sloprobe_tls_cert_expiry_timestamp_seconds{job="j",instance="a",target="t"}
        values: 86520x2
      - series: sloprobe_tls_cert_renewal_due_timestamp_seconds{job="j",instance="a",target="t"}
        values: 90x2
    alert_rule_test:
      - {eval_time: 1m, alertname: SloprobeCertificateExpiring}
      - eval_time: 2m
        alertname: SloprobeCertificateExpiring
        exp_alerts:
          - exp_labels: {job: j, target: t, severity: ticket}
            exp_annotations: {<<: *links, summary: The certificate of t expires in 1d 0h 0m 0s}

  - name: no verdict, for scheduled, adopted and rarely probed targets
    interval: 1m
    input_series:
      - {series: 'sloprobe_target_info{job="j",instance="a",target="stuck",source="config"}', values: 1x20}
      - {series: 'sloprobe_probes_total{job="j",instance="a",target="stuck",result="success"}', values: 0+1x5 5x14}
      - {series: 'sloprobe_probes_total{job="j",instance="a",target="stuck",result="unknown"}', values: 0x5 1+1x14}
      # One replica that can judge is enough.
      - {series: 'sloprobe_target_info{job="j",instance="a",target="seen",source="config"}', values: 1x20}
      - {series: 'sloprobe_probes_total{job="j",instance="a",target="seen",result="failure"}', values: 0x20}
      - {series: 'sloprobe_probes_total{job="j",instance="b",target="seen",result="failure"}', values: 0+1x20}
      - {series: 'sloprobe_target_info{job="j",instance="a",target="hourly",source="config"}', values: 1x20}
      - {series: 'sloprobe_probes_total{job="j",instance="a",target="hourly",result="success"}', values: 1x20}
      - {series: 'sloprobe_slo_time_seconds_total{job="j",instance="a",target="hourly",slo="availability",verdict="good"}', values: 3600x20}
      - {series: 'sloprobe_target_info{job="probe",instance="u",target="lost",source="adopted"}', values: 1x20}
      - {series: 'sloprobe_slo_burn_rate{job="probe",instance="u",target="lost",window="5m"}', values: 0x9 stale}
      - {series: 'sloprobe_target_info{job="probe",instance="v",target="fine",source="adopted"}', values: 1x20}
      - {series: 'sloprobe_slo_burn_rate{job="probe",instance="v",target="fine",window="5m"}', values: 0x20}
      - {series: 'sloprobe_target_info{job="probe",instance="w",target="patched",source="adopted"}', values: 1x20}
      - {series: 'sloprobe_target_excluded{job="probe",instance="w",target="patched"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 15m, alertname: SloprobeNoVerdict}
      - eval_time: 16m
        alertname: SloprobeNoVerdict
        exp_alerts:
          - exp_labels: {job: j, target: stuck, severity: ticket}
            exp_annotations:
              summary: stuck has had no verdict for ten minutes, so an outage would go unseen
              runbook_url: ""
              status_url: ""
              dashboard_url: /d/sloprobe-target?var-target=stuck&var-job=j
          - exp_labels: {job: probe, target: lost, severity: ticket}
            exp_annotations:
              summary: lost has had no verdict for ten minutes, so an outage would go unseen
              runbook_url: ""
              status_url: ""
              dashboard_url: /d/sloprobe-target?var-target=lost&var-job=probe

  - name: blind when over half have no verdict, adopted ones too, with no ticket before, after or in a missed scrape
    interval: 1m
    input_series:
      - {series: 'sloprobe_process_info{job="j",instance="a",sloprobe_process="1",url="http://a.test/"}', values: 1x40}
      - {series: 'sloprobe_process_targets{job="j",instance="a",sloprobe_process="1"}', values: 2x17 stale 2x21}
      - {series: 'sloprobe_verdicts_lost_total{job="j",instance="a",resource="descriptors"}', values: 0+5x40}
      - {series: 'sloprobe_verdicts_lost_total{job="j",instance="a",resource="cpu"}', values: 0x40}
      - {series: 'sloprobe_target_info{job="j",instance="a",target="t"}', values: 1x40}
      - {series: 'sloprobe_target_process_info{job="j",instance="a",target="t",sloprobe_process="1"}', values: 1x17 stale 1x21}
      - {series: 'sloprobe_probes_total{job="j",instance="a",target="t",result="success"}', values: 0+1x4 4x19 5+1x15}
      - {series: 'sloprobe_target_info{job="probe",instance="u",target="u"}', values: 1x40}
      - {series: 'sloprobe_target_process_info{job="probe",instance="u",target="u",sloprobe_process="1"}', values: 1x40}
      - {series: 'sloprobe_slo_burn_rate{job="probe",instance="u",target="u",window="5m"}', values: 0x9 stale _x16 0x13}
    alert_rule_test:
      - {eval_time: 13m, alertname: SloprobeBlind}
      - eval_time: 18m
        alertname: SloprobeBlind
        exp_alerts:
          - exp_labels: {job: j, severity: page}
            exp_annotations:
              summary: sloprobe cannot judge most of its targets (2)
              description: Its log names the cause, such as no descriptors, no CPU or an unreadable credential.
              reason: short of descriptors
              status_url: http://a.test/
              dashboard_url: /d/sloprobe-self?var-job=j
      - {eval_time: 30m, alertname: SloprobeBlind}
    promql_expr_test:
      - {eval_time: 40m, expr: 'count_over_time(ALERTS{alertname="SloprobeNoVerdict",alertstate="firing"}[1h])'}

  - name: half is not blind, and a blind cluster does not speak for another
    interval: 1m
    input_series:
      - {series: 'sloprobe_process_targets{job="j",instance="a",sloprobe_process="1"}', values: 1x12}
      - {series: 'sloprobe_target_info{job="j",instance="a",target="t"}', values: 1x12}
      - {series: 'sloprobe_target_process_info{job="j",instance="a",target="t",sloprobe_process="1"}', values: 1x12}
      - {series: 'sloprobe_process_targets{job="j",instance="a",sloprobe_process="2",zone="eu"}', values: 2x12}
      - {series: 'sloprobe_target_info{job="j",instance="a",target="t",zone="eu"}', values: 1x12}
      - {series: 'sloprobe_target_process_info{job="j",instance="a",target="t",sloprobe_process="2",zone="eu"}', values: 1x12}
    promql_expr_test:
      - eval_time: 12m
        expr: group by (alertname, zone) (ALERTS{job="j"})
        exp_samples:
          - {labels: '{alertname="SloprobeBlind"}', value: 1}
          - {labels: '{alertname="SloprobeNoVerdict",zone="eu"}', value: 1}
