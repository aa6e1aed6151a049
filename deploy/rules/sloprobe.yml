# Prometheus alerting rules for sloprobe, explained in docs/alerting.md.
#
# Aggregating `without (instance, pod)` makes one alert of all replicas and keeps the target's own
# labels. The runbook and the budget are looked up by annotations rather than joined, so that a
# missing or changing series can neither silence an alert nor make a second one.
groups:
  - name: sloprobe-targets
    rules:
      # Fires on sloprobe's word. Once firing, it holds for up to 15 minutes unless the target is
      # seen to be up or excluded, so that a restart or a missed scrape does not resolve it.
      - alert: SloprobeFastBurn
        expr: |
          max without (instance, pod) (max_over_time(sloprobe_slo_alert{severity="page"}[15m])) == 1
          and on (job, target, slo) (
            last_over_time(sloprobe_slo_alert{severity="page"}[5m]) == 1
            or ALERTS{alertname="SloprobeFastBurn"}
              unless on (job, target) (sloprobe_target_up == 1 or sloprobe_target_excluded == 1)
          )
        labels:
          severity: page
        annotations:
          summary: "{{ $labels.target }} is burning its {{ $labels.slo }} budget fast"
          budget_remaining: &budget >-
            {{ range printf
            "floor(1000 * min(last_over_time(sloprobe_slo_error_budget_remaining_ratio{job=%q,target=%q,slo=%q}[15m]))) / 10"
            $labels.job $labels.target $labels.slo | query }}{{ printf "%.1f%%" .Value }}{{ end }}
          runbook_url: &runbook >-
            {{ range printf "topk(1, last_over_time(sloprobe_target_info{job=%q,target=%q}[15m]))"
            $labels.job $labels.target | query }}{{ .Labels.runbook }}{{ end }}

      - alert: SloprobeSlowBurn
        expr: |
          max without (instance, pod) (max_over_time(sloprobe_slo_alert{severity="ticket"}[15m])) == 1
          and on (job, target, slo) (
            last_over_time(sloprobe_slo_alert{severity="ticket"}[5m]) == 1
            or ALERTS{alertname="SloprobeSlowBurn"}
              unless on (job, target) (sloprobe_target_up == 1 or sloprobe_target_excluded == 1)
          )
        labels:
          severity: ticket
        annotations:
          summary: "{{ $labels.target }} is on course to exhaust its {{ $labels.slo }} budget"
          budget_remaining: *budget
          runbook_url: *runbook

      - alert: SloprobeBudgetExhausted
        expr: |
          min without (instance, pod) (last_over_time(sloprobe_slo_error_budget_remaining_ratio[15m])) <= 0
        labels:
          severity: ticket
        annotations:
          summary: "{{ $labels.target }} has exhausted its {{ $labels.slo }} budget"
          budget_remaining: *budget
          runbook_url: *runbook

      # A reason's counter first appears at 1 or more, which increase() cannot see. An adopted
      # target has no counters, but the /probe reply that carries its gauges has a reason.
      - record: job_target_reason:sloprobe_target_down:group
        expr: |
          group by (job, target, reason) (
            increase(sloprobe_probe_failures_total[5m]) > 0
            or sloprobe_probe_failures_total
              unless last_over_time(sloprobe_probe_failures_total[5m] offset 5m)
            or sloprobe_target_info{source="adopted"} * on (job, instance) group_left (reason)
              topk by (job, instance) (1, probe_failure_info)
          )
          and on (job, target) sloprobe_target_up == 0
          unless on (job, target) sloprobe_target_excluded == 1

      - alert: SloprobeTargetDown
        expr: |
          (
            min without (instance, pod) (sloprobe_target_up)
            or min without (instance, pod) (last_over_time(sloprobe_target_up[15m]))
          ) == 0
          unless on (job, target) (
            min by (job, target) (sloprobe_target_excluded)
            or min by (job, target) (last_over_time(sloprobe_target_excluded[15m]))
          ) == 1
        labels:
          severity: ticket
        annotations:
          summary: "{{ $labels.target }} is down"
          reason: >-
            {{ range $i, $cause := printf "job_target_reason:sloprobe_target_down:group{job=%q,target=%q}"
            $labels.job $labels.target | query | sortByLabel "reason"
            }}{{ if $i }}, {{ end }}{{ $cause.Labels.reason }}{{ end }}
          runbook_url: *runbook

      # A webhook that renews a week's certificate for itself is always within 14 days of an expiry.
      - alert: SloprobeCertificateExpiring
        expr: |
          min without (instance, pod) (last_over_time(sloprobe_tls_cert_expiry_timestamp_seconds[15m]))
            - time() < 14 * 86400
          unless min without (instance, pod) (
            last_over_time(sloprobe_tls_cert_renewal_due_timestamp_seconds[15m])
          ) > time()
        labels:
          severity: ticket
        annotations:
          summary: >-
            The certificate of {{ $labels.target }} {{ if gt $value 0.0 }}expires in
            {{ humanizeDuration $value }}{{ else }}has expired{{ end }}
          runbook_url: *runbook

      # Adopted targets have no counters, but their 5m burn rate is absent without a verdict.
      # The last clause spares a target that is probed less often than every ten minutes.
      - alert: SloprobeNoVerdict
        expr: |
          group without (instance, pod, url, module, source, runbook) (sloprobe_target_info)
          and on (job, target) sloprobe_target_info offset 10m
          unless on (job, target) increase(sloprobe_probes_total{result!="unknown"}[10m]) > 0
          unless on (job, target) last_over_time(sloprobe_slo_burn_rate{window="5m"}[5m])
          unless on (job, target) max_over_time(sloprobe_target_excluded[10m]) == 1
          unless on (job, target) (
            sum by (job, target) (sloprobe_slo_time_seconds_total{slo="availability"})
              / sum by (job, target) (sloprobe_probes_total{result!="unknown"}) >= 600
            unless on (job, target) increase(sloprobe_probes_total{result="unknown"}[1h]) > 0
          )
        labels:
          severity: ticket
        annotations:
          summary: "{{ $labels.target }} has had no verdict for ten minutes, so an outage would go unseen"
          runbook_url: *runbook

      # An idle workload is not probed, so it can be neither blind nor down and must not dilute a majority.
      - record: job:sloprobe_targets:count
        expr: |
          count by (job) (
            group by (job, target) (last_over_time(sloprobe_target_info[5m]))
            unless on (job, target) (
              last_over_time(sloprobe_target_excluded[5m]) == 1
                unless on (job, target) last_over_time(sloprobe_target_up[5m])
            )
          )

      - alert: SloprobeBlind
        expr: count by (job) (ALERTS{alertname="SloprobeNoVerdict"}) > job:sloprobe_targets:count / 2
        labels:
          severity: page
        annotations:
          summary: "sloprobe cannot judge most of its targets ({{ $value }})"
          description: Its log names the cause, such as no descriptors, no CPU or an unreadable credential.

      - record: job_reason:sloprobe_shared_fault:count
        expr: |
          (count by (job, reason) (job_target_reason:sloprobe_target_down:group) >= 5)
            > on (job) group_left () (job:sloprobe_targets:count / 2)

      # It lingers for five minutes, since targets do not all recover at once.
      - alert: SloprobeSharedFault
        expr: max_over_time(job_reason:sloprobe_shared_fault:count[5m])
        labels:
          severity: page
        annotations:
          summary: "{{ $value }} targets are down for one reason: {{ $labels.reason }}"
          description: Look first at what they share, such as DNS, the network or sloprobe's own node.

      # Only for Alertmanager to inhibit by. A page outlasts its outage, so this holds as long as the
      # target's page does, unless the target is down when the shared fault is over.
      - alert: SloprobeCoveredBySharedFault
        expr: |
          group by (job, target) (
            job_target_reason:sloprobe_target_down:group
              and on (job, reason) ALERTS{alertname="SloprobeSharedFault"}
            or ALERTS{alertname="SloprobeCoveredBySharedFault"}
              and on (job, target) ALERTS{alertname="SloprobeFastBurn"}
              unless on (job, target) (
                sloprobe_target_up == 0 unless on (job) ALERTS{alertname="SloprobeSharedFault"}
              )
          )
        labels:
          severity: none
        annotations:
          summary: "{{ $labels.target }} is part of a shared fault"

  - name: sloprobe-kubernetes
    rules:
      # A workload is held to the pods that it wants, and any other target to those that it has.
      # The probed pod is in exported_pod where Prometheus gives `pod` to sloprobe's own. A replica
      # that cannot read the API may be probing pods that are gone, and has no say.
      - record: target:sloprobe_pods_failing:bool
        expr: |
          (
            min without (instance, pod) (
              sloprobe_pods_passing / (sloprobe_pods_wanted > 0)
                unless on (job, instance) sloprobe_discovery_healthy == 0
            )
            or min without (instance) (
              avg without (address, pod, exported_pod) (sloprobe_endpoint_up)
                unless on (job, instance) sloprobe_discovery_healthy == 0
            )
          ) <= bool 0.5

      # The average holds while a crashing pod passes for a moment, and over a restart of sloprobe.
      # The wait is longer than a rollout's default progress deadline.
      - alert: SloprobePodsFailing
        expr: |
          avg_over_time(target:sloprobe_pods_failing:bool[5m]) > 0.5
          and on (job, target) last_over_time(sloprobe_target_up[5m]) == 1
          unless on (job, target) (sloprobe_target_up == 0 or sloprobe_target_excluded == 1)
        for: 12m
        labels:
          severity: ticket
        annotations:
          summary: "{{ $labels.target }} is up, but half or more of its pods fail or are missing"
          runbook_url: *runbook

      # Once firing, it holds for up to 15 minutes while no replica has read the API, as in a restart.
      - alert: SloprobeTargetMisconfigured
        expr: |
          group without (instance, pod) (last_over_time(sloprobe_target_misconfigured[15m]))
          and on (job, target) (
            sloprobe_target_misconfigured
            or ALERTS{alertname="SloprobeTargetMisconfigured", alertstate="firing"}
              unless on (job) sloprobe_discovery_healthy == 1
          )
        for: 5m
        labels:
          severity: ticket
        annotations:
          summary: "{{ $labels.target }} is misconfigured"
          description: >-
            It keeps its last good settings, or is not probed if it had none. The status page names the mistake.

      # The process that tracked it, known by its address or its pod's name, must still run and read
      # the API. Otherwise a lost shard would give a ticket for each of its targets.
      - alert: SloprobeTargetGone
        expr: |
          group without (instance, pod, url, module, source, runbook) (
            last_over_time(sloprobe_target_info{source="kubernetes"}[1h])
              and on (job, instance) max_over_time(sloprobe_discovery_healthy[5m]) == 1
            or last_over_time(sloprobe_target_info{source="kubernetes", pod!=""}[1h])
              and on (job, pod) max_over_time(sloprobe_discovery_healthy[5m]) == 1
          )
          unless on (job, target) sloprobe_target_info
          unless on (job, target) last_over_time(sloprobe_target_misconfigured[5m])
        for: 10m
        labels:
          severity: ticket
        annotations:
          summary: "{{ $labels.target }} is no longer discovered, so its SLO has stopped"
          description: >-
            Its object was deleted, renamed or opted out. This clears an hour after it was last tracked.

  - name: sloprobe-self
    rules:
      - alert: SloprobeAbsent
        expr: absent(sloprobe_build_info)
        for: 5m
        labels:
          severity: page
        annotations:
          summary: Prometheus scrapes no sloprobe, so no target is watched

      - record: job:sloprobe_pods:count
        expr: count by (job) (group by (job, pod) (sloprobe_build_info{pod!=""}))

      # A StatefulSet's pod that is replaced keeps its name and changes its address. A pod that is
      # Pending or deleted has no `up`. It is missed only while the job has fewer pods than it kept
      # for five minutes of the last hour, which spares a rollout that changes the pods' names.
      - alert: SloprobeInstanceDown
        expr: |
          up == 0 and on (job, instance) last_over_time(sloprobe_build_info[1d])
          or up{pod!=""} == 0 and on (job, pod) last_over_time(sloprobe_build_info[1d])
          or group by (job, pod) (last_over_time(sloprobe_build_info{pod!=""}[1h]))
            unless on (job, pod) up
            unless on (job) job:sloprobe_pods:count
              >= max_over_time(min_over_time(job:sloprobe_pods:count[5m])[1h:1m])
        for: 5m
        labels:
          severity: ticket
        annotations:
          summary: "Prometheus cannot scrape sloprobe at {{ or $labels.pod $labels.instance }}"
          description: Its targets are not watched unless another replica of its shard is running.

      - alert: SloprobeReloadFailed
        expr: |
          group without (instance, pod) (
            sloprobe_config_last_reload_successful == 0 or sloprobe_target_files_invalid > 0
          )
        for: 5m
        labels:
          severity: ticket
        annotations:
          summary: sloprobe refused a changed configuration or target file, and runs with the old one
          description: Its log names the file and the line.

      # A single stall loses verdicts for under five minutes, and raises no ticket.
      - alert: SloprobeShortOfResources
        expr: max without (instance, pod) (rate(sloprobe_verdicts_lost_total[5m])) > 0
        for: 10m
        labels:
          severity: ticket
        annotations:
          summary: "sloprobe is short of {{ $labels.resource }}, so some probes give no verdict"
          description: >-
            {{ if eq $labels.resource "cpu" }}Raise its CPU limit or request, lengthen the intervals or add shards.
            {{- else }}Raise its limit on open files, or --probe.max-in-flight if that is set.{{ end }}

      - alert: SloprobeStoreFailing
        expr: min without (instance, pod) (sloprobe_store_healthy) == 0
        for: 5m
        labels:
          severity: ticket
        annotations:
          summary: sloprobe cannot write its store, so a restart would lose history

      - alert: SloprobeDiscoveryFailing
        expr: min without (instance, pod) (sloprobe_discovery_healthy) == 0
        for: 10m
        labels:
          severity: ticket
        annotations:
          summary: sloprobe cannot read the Kubernetes API, so its Services and pods are out of date
