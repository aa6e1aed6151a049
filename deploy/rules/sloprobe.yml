# Prometheus alerting rules for sloprobe, explained in docs/alerting.md.
#
# Any label may be the one that tells two clusters apart, so rules name only the labels that they
# drop: `without (instance, pod)` makes one alert of all replicas. Where labels differ, as between a
# target and its process, they join on sloprobe_process, which no two processes share.
#
# Alertmanager cannot inhibit by "all labels", so it is here that one alert mutes another. A rule
# sees what the rules above it have just recorded, and its own result from the evaluation before.
groups:
  - name: sloprobe-targets
    rules:
      # ---- What is wrong with each target ----

      # sloprobe's word. It holds for up to 15 minutes unless the target is seen to be up or
      # excluded, so that a restart or a missed scrape does not resolve an alert. An SLO on requests
      # is never up or down, and is believed once it has read its past.
      - record: target:sloprobe_burning:group
        expr: |
          group without (instance, pod) (max_over_time(sloprobe_slo_alert[15m]) == 1)
          and (
            group without (instance, pod) (last_over_time(sloprobe_slo_alert[5m]) == 1)
            or target:sloprobe_burning:group
              unless ignoring (instance, pod, slo, severity) (
                sloprobe_target_up == 1 or sloprobe_target_excluded == 1
                or sloprobe_slo_fill_ratio == 1 unless ignoring (request_slo, reason) sloprobe_slo_read_problem
              )
          )

      - record: target:sloprobe_burning_budget:min
        expr: |
          target:sloprobe_burning:group * ignoring (severity) group_left ()
            min without (instance, pod) (last_over_time(sloprobe_slo_error_budget_remaining_ratio[15m]))

      - record: job_target_reason:sloprobe_target_down:group
        expr: |
          group without (instance, pod) (
            sloprobe_target_cause_info
            and ignoring (reason) sloprobe_target_up == 0
            unless ignoring (reason) sloprobe_target_excluded == 1
          )

      # Here and below, topk keeps a join from failing on the series that outlive a restart of Prometheus.
      - record: process_target_reason:sloprobe_target_cause:group
        expr: |
          group without (instance, pod) (
            sloprobe_target_process_info * ignoring (sloprobe_process, reason) group_left (reason)
              topk without (reason) (1, sloprobe_target_cause_info)
          )

      # ---- Dependencies ----

      # Some replica has it down, and not for a parent. Only a target with parents has the last two.
      - record: target:sloprobe_own_outage:group
        expr: |
          group without (instance, pod) (
            sloprobe_target_up == 0 unless sloprobe_target_blocked == 1 unless sloprobe_target_down_by_itself == 0
          )

      # A child may be down before its parent is judged, and after its parent is back.
      - record: instance_target:sloprobe_blocked:group
        expr: |
          group without () (
            sloprobe_target_blocked == 1 or sloprobe_target_down_by_itself == 0 and sloprobe_target_up == 0
          )

      - record: target:sloprobe_blocked:group
        expr: |
          group without (instance, pod) (instance_target:sloprobe_blocked:group)
          unless target:sloprobe_own_outage:group

      # ---- Shared faults ----

      # Each process counts its adopted targets too, whatever job scrapes those, and no idle workload.
      - record: job:sloprobe_targets:count
        expr: |
          sum without (sloprobe_shard) (max without (instance, pod, sloprobe_process) (sloprobe_process_targets))

      # A process does not count as failing what fails for a parent. The next three rules take those
      # out of the whole too, or a fault that hit everything would not reach half of it.
      - record: instance_target:sloprobe_blocked_in_count:group
        expr: |
          group without () (
            sloprobe_target_process_info
            and ignoring (sloprobe_process) instance_target:sloprobe_blocked:group
            unless ignoring (sloprobe_process, url, module, source, runbook) sloprobe_target_info{source="composite"}
          )

      # Multiplying by x ^ 0, which is 1, gives each process's count the labels of its other counts.
      - record: job:sloprobe_targets_less_blocked:count
        expr: |
          job:sloprobe_targets:count - sum without (sloprobe_shard) (max without (instance, pod, sloprobe_process) (
            sloprobe_process_targets ^ 0 * on (sloprobe_process) group_left ()
              count by (sloprobe_process) (instance_target:sloprobe_blocked_in_count:group)
          ))
          or job:sloprobe_targets:count

      - record: job:sloprobe_targets_less_blocked_down:count
        expr: |
          job:sloprobe_targets:count - sum without (sloprobe_shard) (max without (instance, pod, sloprobe_process) (
            sloprobe_process_targets ^ 0 * on (sloprobe_process) group_left () count by (sloprobe_process) (
              instance_target:sloprobe_blocked_in_count:group and ignoring (sloprobe_process) sloprobe_target_up == 0
            )
          ))
          or job:sloprobe_targets:count

      - record: job_reason:sloprobe_shared_fault:count
        expr: |
          (sum without (sloprobe_shard) (
            max without (instance, pod, sloprobe_process) (sloprobe_process_targets_down)
          ) >= 5) > ignoring (reason) group_left () (job:sloprobe_targets_less_blocked_down:count / 2)

      # Most targets fail a probe or two before the first one is down.
      - record: job_reason:sloprobe_shared_failures:count
        expr: |
          (sum without (sloprobe_shard) (
            max without (instance, pod, sloprobe_process) (sloprobe_process_targets_failing)
          ) >= 5) > ignoring (reason) group_left () (job:sloprobe_targets_less_blocked:count / 2)

      # A composite has no reason but its members, so it shares any fault of its cluster, unless a
      # failing member has a ticket of its own. A member has labels of its own, so only its name can
      # be matched, and a namesake in another cluster may cost a page but never mutes one.
      - record: target:sloprobe_member_alerting:group
        expr: |
          group without (instance, pod, member) (
            sloprobe_member_up == 0
            and on (member) label_replace(
              group by (target) (ALERTS{alertname="SloprobeTargetDown"}), "member", "$1", "target", "(.+)"
            )
          )

      # These wait to see whether a shared fault comes of it, for three minutes at most.
      - record: target:sloprobe_awaiting_shared_fault:group
        expr: |
          group without (sloprobe_process, reason) (
            process_target_reason:sloprobe_target_cause:group and on (sloprobe_process, reason) (
              last_over_time(sloprobe_process_targets_failing[2m])
              and ignoring (instance, pod, sloprobe_process, sloprobe_shard) (
                job_reason:sloprobe_shared_failures:count
                unless last_over_time(job_reason:sloprobe_shared_failures:count[5m] offset 3m)
              )
            )
            or process_target_reason:sloprobe_target_cause:group{reason="members"} and on (sloprobe_process) (
              sloprobe_process_targets and ignoring (instance, pod, sloprobe_process, sloprobe_shard, reason) (
                job_reason:sloprobe_shared_failures:count
                unless last_over_time(job_reason:sloprobe_shared_failures:count[5m] offset 3m)
              )
            )
          )
          unless target:sloprobe_member_alerting:group

      # A target that is still faultless two minutes into a shared fault has no part in it. It may
      # well be production, where one process also probes staging.
      - record: target:sloprobe_bystander:group
        expr: |
          group without (instance, pod, sloprobe_process) (
            sloprobe_target_process_info
            and on (sloprobe_process) (
              sloprobe_process_targets and ignoring (instance, pod, sloprobe_process, sloprobe_shard, reason)
                (job_reason:sloprobe_shared_fault:count and job_reason:sloprobe_shared_fault:count offset 2m)
            )
            and ignoring (sloprobe_process, slo, window) sloprobe_slo_burn_rate{slo="availability", window="5m"} == 0
          )

      # Two minutes here are for a target that is scraped late, and three in the next rule for a
      # restart. Together they last as long as SloprobeSharedFault.
      - record: target_reason:sloprobe_shared_cause:group
        expr: |
          group without (sloprobe_process) (
            process_target_reason:sloprobe_target_cause:group and on (sloprobe_process, reason) (
              last_over_time(sloprobe_process_targets_failing[2m])
              and ignoring (instance, pod, sloprobe_process, sloprobe_shard)
                last_over_time(job_reason:sloprobe_shared_fault:count[2m])
            )
            or process_target_reason:sloprobe_target_cause:group{reason="members"} and on (sloprobe_process) (
              sloprobe_process_targets and ignoring (instance, pod, sloprobe_process, sloprobe_shard, reason)
                last_over_time(job_reason:sloprobe_shared_fault:count[2m])
            )
          )
          unless ignoring (reason) last_over_time(target:sloprobe_bystander:group[15m])

      # Not so if any replica has it down for another reason.
      - record: target:sloprobe_in_shared_fault:group
        expr: |
          group without (sloprobe_process, reason) (
            process_target_reason:sloprobe_target_cause:group
              and ignoring (sloprobe_process) last_over_time(target_reason:sloprobe_shared_cause:group[3m])
          )
          unless ignoring (reason) (
            job_target_reason:sloprobe_target_down:group
              unless last_over_time(target_reason:sloprobe_shared_cause:group[3m])
          )
          unless target:sloprobe_member_alerting:group

      # A burn outlasts its fault by hours, and stays covered. The value is the most budget that the SLO
      # has had since. It turns to +Inf once the burn ends, the target is down by itself, or it has
      # spent another 2%, not counting a parent's outage. Nothing is recorded while the target is
      # unseen or excluded.
      - record: target:sloprobe_covered_budget:max
        expr: |
          target:sloprobe_burning_budget:min
            and ignoring (slo, severity) target:sloprobe_in_shared_fault:group
          or target:sloprobe_burning_budget:min and target:sloprobe_covered_burn:max
            and ignoring (slo, severity) last_over_time(target:sloprobe_blocked:group[2m])
            unless ignoring (slo, severity) target:sloprobe_own_outage:group
          or (
            target:sloprobe_burning_budget:min > target:sloprobe_covered_burn:max
            or target:sloprobe_covered_burn:max < target:sloprobe_burning_budget:min + 0.02
          ) unless ignoring (instance, pod, slo, severity) sloprobe_target_up == 0
          or target:sloprobe_covered_burn:max + Inf
            and ignoring (instance, pod, slo, severity) sloprobe_target_excluded == 0

      # It remembers for an hour, so that a restart of sloprobe or Prometheus uncovers nothing.
      - record: target:sloprobe_covered_burn:max
        expr: last_over_time(target:sloprobe_covered_budget:max[1h]) < Inf

      # ---- What is muted ----

      # Muting would resolve an alert that somebody already has, so these are never muted. A younger
      # one is still within the example's group_wait, and can be taken back unheard, unless it
      # has fired before: Alertmanager's wait began then.
      - record: target:sloprobe_alert_sent:group
        expr: |
          group without (alertstate) (
            ALERTS{alertname=~"Sloprobe(FastBurn|SlowBurn|BudgetExhausted|TargetDown|NoVerdict)"}
            and last_over_time(ALERTS{alertname=~"Sloprobe.+", alertstate="firing"}[1m] offset 30s)
          )

      # A page says all that its ticket would. A failed probe is bad for latency too, and the two
      # burns may end some probes apart. sloprobe leaves blocked time out of its alerts, so of a
      # blocked target only the hold is muted: it would keep an alert that sloprobe has taken back.
      - record: target:sloprobe_muted_burn:group
        expr: |
          target:sloprobe_burning:group and (
            target:sloprobe_covered_burn:max
            or target:sloprobe_burning:group
              and ignoring (slo, severity) target:sloprobe_awaiting_shared_fault:group
            or target:sloprobe_burning:group
              and ignoring (slo, severity) target:sloprobe_blocked:group
              unless ignoring (instance, pod) sloprobe_slo_alert == 1
            or target:sloprobe_burning:group{severity="ticket"}
              and ignoring (severity) target:sloprobe_burning:group{severity="page"}
            or target:sloprobe_burning:group{slo="latency"}
              and ignoring (slo) last_over_time(target:sloprobe_burning:group{slo="availability"}[5m])
              unless ignoring (instance, pod, slo, severity, reason) sloprobe_target_cause_info{reason="slow"}
          )
          unless ignoring (alertname) target:sloprobe_alert_sent:group{alertname=~".+Burn"}

      # ---- Alerts ----

      # Annotations look things up, so that a missing or changing series can neither silence an alert
      # nor make a second one. $self is a series with just the alert's labels: a selector would also
      # match a cluster that has one label more.
      - alert: SloprobeFastBurn
        expr: target:sloprobe_burning:group{severity="page"} unless target:sloprobe_muted_burn:group
        labels:
          severity: page
        annotations:
          summary: "{{ $labels.target }} is burning its {{ $labels.slo }} budget fast"
          reason: &reason |-
            {{ $self := "vector(1)" }}{{ range $name, $text := $labels }}{{ $self = printf
              "label_replace(%s, %q, %q, '', '')" $self $name (reReplaceAll "[$]" "$$$$" $text) }}{{ end }}
            {{- $causes := printf `group by (reason) (
                  (sloprobe_target_cause_info{target=%[1]q} or ignoring (instance, pod, reason)
                    last_over_time(sloprobe_target_cause_info{target=%[1]q}[15m]))
                  and ignoring (instance, pod, slo, severity, reason) %[2]s)` $labels.target $self }}
            {{- $threshold := printf `min(last_over_time(sloprobe_slo_threshold_seconds{target=%q}[15m])
                  and ignoring (instance, pod, severity) %s)` $labels.target $self }}
            {{- $members := printf `group by (member) (sloprobe_member_up{target=%[1]q} == 0
                    and ignoring (instance, pod, slo, severity, member) %[2]s)
                  or on () group by (member) (min_over_time(sloprobe_member_up{target=%[1]q}[15m]) == 0
                    and ignoring (instance, pod, slo, severity, member) %[2]s)` $labels.target $self }}
            {{- $badShare := printf `max(sloprobe_slo_burn_rate{target=%[1]q, window="1h"}
                    * ignoring (window) (1 - sloprobe_slo_objective_ratio{target=%[1]q})
                  and ignoring (instance, pod, severity) %[2]s)` $labels.target $self }}
            {{- $comma := "" }}
            {{- range query $causes | sortByLabel "reason" }}
              {{- if ne .Labels.reason "slow" }}{{ $comma }}{{ .Labels.reason }}{{ $comma = ", " }}
                {{- if eq .Labels.reason "members" }}{{ $failing := query $members | sortByLabel "member" }}
                  {{- range $i, $each := $failing }}
                    {{- if eq $i 0 }}: {{ else if lt $i 5 }}, {{ end }}
                    {{- if lt $i 5 }}{{ $each.Labels.member }}{{ end }}
                  {{- end }}
                  {{- if gt (len $failing) 5 }} and others, {{ len $failing }} in all{{ end }}
                {{- else if eq .Labels.reason "requests" }}
                  {{- range query $badShare }}: {{ humanizePercentage .Value }} bad over 1h{{ end }}
                {{- end }}
              {{- else }}{{ range query $threshold }}
                {{- $comma }}slow: over {{ humanizeDuration .Value }}{{ $comma = ", " }}
              {{- end }}{{ end }}
            {{- end }}
            {{- if not $comma }}not known{{ end }}
          budget_remaining: &budget |-
            {{ $self := "vector(1)" }}{{ range $name, $text := $labels }}{{ $self = printf
              "label_replace(%s, %q, %q, '', '')" $self $name (reReplaceAll "[$]" "$$$$" $text) }}{{ end }}
            {{- range printf `floor(1e-9 + 1000 * min(
                  last_over_time(sloprobe_slo_error_budget_remaining_ratio{target=%q}[15m])
                  and ignoring (instance, pod, severity) %s)) / 10` $labels.target $self | query }}
              {{- .Value }}%
            {{- end }}
          budget_window: &window |-
            {{ $self := "vector(1)" }}{{ range $name, $text := $labels }}{{ $self = printf
              "label_replace(%s, %q, %q, '', '')" $self $name (reReplaceAll "[$]" "$$$$" $text) }}{{ end }}
            {{- range printf `topk(1, (timestamp(sloprobe_slo_window_info{target=%[1]q})
                  or last_over_time(sloprobe_slo_window_info{target=%[1]q}[15m]))
                  and ignoring (instance, pod, severity, window) %[2]s)` $labels.target $self | query }}
              {{- .Labels.window }}
            {{- end }}
          runbook_url: &runbook |-
            {{ $self := "vector(1)" }}{{ range $name, $text := $labels }}{{ $self = printf
              "label_replace(%s, %q, %q, '', '')" $self $name (reReplaceAll "[$]" "$$$$" $text) }}{{ end }}
            {{- range printf `topk(1, last_over_time(sloprobe_target_info{target=%q}[15m])
                  and ignoring (instance, pod, slo, severity, url, module, source, runbook) %s)`
                  $labels.target $self | query }}
              {{- .Labels.runbook }}
            {{- end }}
          # The links come from a process that probes or counts what has the alert's labels, by
          # preference one that still runs. An alert with no job is about all of them. Where a scrape
          # sets `target` itself, the name is in exported_target.
          status_url: &status |-
            {{ $self := "vector(1)" }}{{ range $name, $text := $labels }}{{ $self = printf
              "label_replace(%s, %q, %q, '', '')" $self $name (reReplaceAll "[$]" "$$$$" $text) }}{{ end }}
            {{- range printf `topk(1, (timestamp(sloprobe_process_info) or last_over_time(sloprobe_process_info[1h]))
                  and on (sloprobe_process) (
                    (last_over_time(sloprobe_target_process_info{target=%q}[1h]) or last_over_time(sloprobe_process_targets[1h]))
                    and %s %s))` $labels.target (or (and $labels.job
                    "ignoring (instance, pod, sloprobe_process, sloprobe_shard, slo, severity, reason)") "on ()") $self | query }}
              {{- .Labels.url }}
              {{- if $labels.target }}?target={{ urlquery (or $labels.exported_target $labels.target) }}
              {{- else if $labels.reason }}?state=down{{ end }}
            {{- end }}
          dashboard_url: &dashboard |-
            {{ $self := "vector(1)" }}{{ range $name, $text := $labels }}{{ $self = printf
              "label_replace(%s, %q, %q, '', '')" $self $name (reReplaceAll "[$]" "$$$$" $text) }}{{ end }}
            {{- range printf `topk(1, (timestamp(sloprobe_process_info) or last_over_time(sloprobe_process_info[1h]))
                  and on (sloprobe_process) (
                    (last_over_time(sloprobe_target_process_info{target=%q}[1h]) or last_over_time(sloprobe_process_targets[1h]))
                    and %s %s))` $labels.target (or (and $labels.job
                    "ignoring (instance, pod, sloprobe_process, sloprobe_shard, slo, severity, reason)") "on ()") $self | query }}
              {{- .Labels.grafana_url }}
            {{- end }}
            {{- if or $labels.target $labels.reason }}/d/sloprobe-
              {{- with $labels.target }}target?var-target={{ urlquery . }}&{{ else }}fleet?{{ end -}}
              var-job={{ urlquery $labels.job }}
              {{- range $name, $text := $labels }}
                {{- if not (or (eq $name "__name__" "job" "target" "slo" "severity" "reason") (match "[|,#]" $text)) -}}
                  &var-labels={{ urlquery $name "|=|" $text }}
                {{- end }}
              {{- end }}
            {{- else }}/d/sloprobe-self{{ with $labels.job }}?var-job={{ urlquery . }}{{ end }}{{ end }}

      - alert: SloprobeSlowBurn
        expr: target:sloprobe_burning:group{severity="ticket"} unless target:sloprobe_muted_burn:group
        labels:
          severity: ticket
        annotations:
          summary: "{{ $labels.target }} is on course to exhaust its {{ $labels.slo }} budget"
          reason: *reason
          budget_remaining: *budget
          budget_window: *window
          runbook_url: *runbook
          status_url: *status
          dashboard_url: *dashboard

      - record: target:sloprobe_budget_exhausted:min
        expr: |
          min without (instance, pod) (last_over_time(sloprobe_slo_error_budget_remaining_ratio[15m])) <= 0

      # A budget of requests grows with each one that is read, so it waits for the whole past.
      - alert: SloprobeBudgetExhausted
        expr: |
          target:sloprobe_budget_exhausted:min unless (
            (
              target:sloprobe_budget_exhausted:min{slo="latency"}
                and ignoring (slo) target:sloprobe_budget_exhausted:min{slo="availability"}
              or min without (instance, pod) (last_over_time(sloprobe_slo_fill_ratio[15m])) < 1
            )
            unless ignoring (alertname, severity) target:sloprobe_alert_sent:group{alertname="SloprobeBudgetExhausted"}
          )
        labels:
          severity: ticket
        annotations:
          summary: "{{ $labels.target }} has exhausted its {{ $labels.slo }} budget"
          budget_remaining: *budget
          budget_window: *window
          runbook_url: *runbook
          status_url: *status
          dashboard_url: *dashboard

      # Once firing, it holds for up to 15 minutes while no replica is seen. Whether the target has
      # parents is read here, since a scrape may land after the rules above and before this one.
      - alert: SloprobeTargetDown
        expr: |
          (
            min without (instance, pod) (sloprobe_target_up)
            or min without (instance, pod) (last_over_time(sloprobe_target_up[15m]))
              and ignoring (alertname, alertstate, severity) ALERTS{alertname="SloprobeTargetDown"}
          ) == 0
          unless (
            min without (instance, pod) (sloprobe_target_excluded)
            or min without (instance, pod) (last_over_time(sloprobe_target_excluded[15m]))
          ) == 1
          unless (
            (
              target:sloprobe_in_shared_fault:group or target:sloprobe_awaiting_shared_fault:group
              or group without (instance, pod) (sloprobe_target_blocked) unless target:sloprobe_own_outage:group
            )
            unless ignoring (alertname, severity) target:sloprobe_alert_sent:group{alertname="SloprobeTargetDown"}
          )
        labels:
          severity: ticket
        annotations:
          summary: "{{ $labels.target }} is down"
          reason: *reason
          runbook_url: *runbook
          status_url: *status
          dashboard_url: *dashboard

      # It lingers for five minutes, since targets do not all recover at once.
      - alert: SloprobeSharedFault
        expr: max_over_time(job_reason:sloprobe_shared_fault:count[5m])
        labels:
          severity: page
        annotations:
          summary: "{{ $value }} targets are down for one reason: {{ $labels.reason }}"
          description: Look first at what they share, such as DNS, the network or sloprobe's own node.
          reason: "{{ $labels.reason }}"
          status_url: *status
          dashboard_url: *dashboard

      # It shows whose page or down alert is muted. An Alertmanager may still inhibit by it, so it
      # gives way to the target's own.
      - alert: SloprobeCoveredBySharedFault
        expr: |
          group without (slo, severity) (
            target:sloprobe_in_shared_fault:group or target:sloprobe_covered_burn:max{severity="page"}
          )
          unless ignoring (alertname, alertstate, slo, severity) ALERTS{alertname=~"Sloprobe(FastBurn|TargetDown)"}
        labels:
          severity: none
        annotations:
          summary: "{{ $labels.target }} is part of a shared fault"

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
          status_url: *status
          dashboard_url: *dashboard

      # A composite has no probes, but its judged time grows. One with a long interval may go ten
      # minutes without a stamp, and is believed until a long gap takes its state away.
      - record: target:sloprobe_composite_judged:group
        expr: |
          group without (instance, pod) (
            sloprobe_composite_interval_seconds
              and ignoring (slo, verdict) increase(sloprobe_slo_time_seconds_total{slo="availability"}[10m]) > 0
            or sloprobe_composite_interval_seconds > 300 and sloprobe_target_up
          )

      # Adopted targets have no counters, but their 5m burn rate is absent without a verdict. Neither
      # they nor composites show a verdict that a parent excuses, hence the clause on blocked time.
      # The last clause spares a target that is probed less often than every ten minutes. An SLO on
      # requests has no burn rate without traffic, and has tickets of its own below.
      - record: target:sloprobe_no_verdict:group
        expr: |
          group without (instance, pod, url, module, source, runbook) (sloprobe_target_info{source!="prometheus"})
          and ignoring (instance, pod, url, module, source, runbook) sloprobe_target_info offset 10m
          unless ignoring (instance, pod, result) increase(sloprobe_probes_total{result!="unknown"}[10m]) > 0
          unless ignoring (instance, pod, slo, window) last_over_time(sloprobe_slo_burn_rate{window="5m"}[5m])
          unless target:sloprobe_composite_judged:group
          unless ignoring (instance, pod) max_over_time(sloprobe_target_excluded[10m]) == 1
          unless ignoring (instance, pod) (
            max_over_time(sloprobe_target_blocked[10m]) == 1 unless ignoring (result) sloprobe_probes_total
          )
          unless (
            sum without (instance, pod, slo, verdict) (sloprobe_slo_time_seconds_total{slo="availability"})
              / sum without (instance, pod, result) (sloprobe_probes_total{result!="unknown"}) >= 600
            unless ignoring (instance, pod, result) increase(sloprobe_probes_total{result="unknown"}[1h]) > 0
          )

      # A process's count of its targets leaves out composites, so this does too.
      - record: job:sloprobe_blind:count
        expr: |
          sum without (sloprobe_shard) (max without (instance, pod, sloprobe_process) (
            sloprobe_process_targets ^ 0 * on (sloprobe_process) group_left ()
              count by (sloprobe_process) (group by (sloprobe_process, target) (
                sloprobe_target_process_info
                  and ignoring (instance, pod, sloprobe_process) target:sloprobe_no_verdict:group
                  unless ignoring (sloprobe_process, url, module, source, runbook) sloprobe_target_info{source="composite"}
              ))
          )) > job:sloprobe_targets:count / 2

      # It lingers for five minutes, since a starved sloprobe misses scrapes too.
      - alert: SloprobeBlind
        expr: last_over_time(job:sloprobe_blind:count[5m])
        labels:
          severity: page
        annotations:
          summary: "sloprobe cannot judge most of its targets ({{ $value }})"
          description: Its log names the cause, such as no descriptors, no CPU or an unreadable credential.
          reason: |-
            {{ $self := "vector(1)" }}{{ range $name, $text := $labels }}{{ $self = printf
              "label_replace(%s, %q, %q, '', '')" $self $name (reReplaceAll "[$]" "$$$$" $text) }}{{ end }}
            {{- range $i, $lack := printf `group by (resource) (increase(sloprobe_verdicts_lost_total[10m]) > 0
                  and ignoring (resource, sloprobe_process, url, grafana_url) (
                    last_over_time(sloprobe_process_info[10m]) and on (sloprobe_process) (
                      last_over_time(sloprobe_process_targets[10m])
                      and ignoring (instance, pod, sloprobe_process, sloprobe_shard) %s)))`
                  $self | query | sortByLabel "resource" }}
              {{- if $i }} and {{ else }}short of {{ end }}{{ $lack.Labels.resource }}
            {{- else }}probes give no verdict{{ end }}
          status_url: *status
          dashboard_url: *dashboard

      # Targets lose and regain their verdicts over an interval. The wait lets SloprobeBlind speak for all.
      - alert: SloprobeNoVerdict
        expr: |
          target:sloprobe_no_verdict:group unless ignoring (instance, pod, sloprobe_process) (
            sloprobe_target_process_info and on (sloprobe_process) (
              sloprobe_process_targets
              and ignoring (instance, pod, sloprobe_process, sloprobe_shard, alertname, alertstate, severity)
                ALERTS{alertname="SloprobeBlind"}
            )
            unless ignoring (instance, pod, sloprobe_process, alertname, severity)
              target:sloprobe_alert_sent:group{alertname="SloprobeNoVerdict"}
          )
        for: 1m
        labels:
          severity: ticket
        annotations:
          summary: "{{ $labels.target }} has had no verdict for ten minutes, so an outage would go unseen"
          runbook_url: *runbook
          status_url: *status
          dashboard_url: *dashboard

  - name: sloprobe-requests
    rules:
      # By way of the process, which has the labels of its cluster and of no SLO.
      - record: job:sloprobe_prometheus_failing:group
        expr: |
          group without (instance, pod, sloprobe_process, sloprobe_shard) (
            sloprobe_process_targets and on (sloprobe_process) (
              sloprobe_target_process_info and ignoring (sloprobe_process, slo, request_slo, reason)
                sloprobe_slo_read_problem{reason=~"unavailable|partial"}
            )
          )

      # A slow Prometheus answers now and then, which neither restarts the wait nor ends the ticket.
      - alert: SloprobePrometheusFailing
        expr: |
          last_over_time(job:sloprobe_prometheus_failing:group[3m])
          or last_over_time(job:sloprobe_prometheus_failing:group[10m])
            and ignoring (alertname, alertstate, severity) ALERTS{alertname="SloprobePrometheusFailing", alertstate="firing"}
        for: 10m
        labels:
          severity: ticket
        annotations:
          summary: sloprobe cannot read Prometheus, so requests are not counted
          description: >-
            No budget is spent meanwhile, and it catches up afterwards. The status page has the error.
          status_url: *status
          dashboard_url: *dashboard

      - record: target:sloprobe_unreadable:group
        expr: |
          group without (instance, pod, slo, reason) (sloprobe_slo_read_problem{reason!~"unavailable|partial"})

      # The SLOs called NAME/VALUE differ by labels that no rule can know, so their one ticket keeps
      # only these two. It speaks for NAME too, which another replica may list in their place.
      - record: request_slo:sloprobe_unreadable:group
        expr: |
          group by (job, request_slo) (
            target:sloprobe_unreadable:group unless on (request_slo, target) label_replace(
              group by (request_slo) (target:sloprobe_unreadable:group), "target", "$1", "request_slo", "(.+)"
            )
          )
          or on (job, request_slo) target:sloprobe_unreadable:group

      # Once firing, it holds while Prometheus fails, since that hides its own problem.
      - alert: SloprobeRequestSloUnreadable
        expr: |
          last_over_time(request_slo:sloprobe_unreadable:group[3m])
          or group without (alertname, alertstate, severity) (
            ALERTS{alertname="SloprobeRequestSloUnreadable", alertstate="firing"}
              and on (job, request_slo) last_over_time(sloprobe_slo_read_problem{reason=~"unavailable|partial"}[3m])
          )
        for: 10m
        labels:
          severity: ticket
        annotations:
          summary: "The requests of {{ $labels.request_slo }} are not counted"
          description: The status page has the error, and `sloprobe check` shows which series match.
          reason: |-
            {{ $self := "vector(1)" }}{{ range $name, $text := $labels }}{{ $self = printf
              "label_replace(%s, %q, %q, '', '')" $self $name (reReplaceAll "[$]" "$$$$" $text) }}{{ end }}
            {{- range $i, $each := printf `group by (reason) (
                  last_over_time(sloprobe_slo_read_problem{request_slo=%q}[5m]) and %s %s)` $labels.request_slo
                  (or (and $labels.target "ignoring (instance, pod, slo, reason)") "on (job)") $self
                  | query | sortByLabel "reason" }}
              {{- if $i }}, {{ end }}{{ $each.Labels.reason }}
            {{- end }}
          status_url: |-
            {{ $self := "vector(1)" }}{{ range $name, $text := $labels }}{{ $self = printf
              "label_replace(%s, %q, %q, '', '')" $self $name (reReplaceAll "[$]" "$$$$" $text) }}{{ end }}
            {{- range printf `topk(1, sloprobe_process_info and on (sloprobe_process) (
                    sloprobe_target_process_info and ignoring (sloprobe_process, slo, request_slo, reason)
                      (last_over_time(sloprobe_slo_read_problem{request_slo=%q}[5m]) and %s %s)))` $labels.request_slo
                  (or (and $labels.target "ignoring (instance, pod, slo, reason)") "on (job)") $self | query }}
              {{- .Labels.url }}?search={{ urlquery $labels.request_slo }}
            {{- end }}

  - name: sloprobe-kubernetes
    rules:
      # A replica that cannot read the API may be probing pods that are gone, and has no say.
      - record: instance_target:sloprobe_discovery_failing:group
        expr: |
          group without (sloprobe_process) (
            sloprobe_target_process_info and on (sloprobe_process) (
              sloprobe_process_info and ignoring (sloprobe_process, url, grafana_url) sloprobe_discovery_healthy == 0
            )
          )

      # A workload is held to the pods that it wants, and any other target to those that it has.
      # The probed pod is in exported_pod where Prometheus gives `pod` to sloprobe's own.
      - record: target:sloprobe_pods_failing:bool
        expr: |
          (
            min without (instance, pod) (
              sloprobe_pods_passing / (sloprobe_pods_wanted > 0)
                unless instance_target:sloprobe_discovery_failing:group
            )
            or min without (instance) (
              avg without (address, pod, exported_pod) (sloprobe_endpoint_up)
                unless ignoring (pod) instance_target:sloprobe_discovery_failing:group
            )
          ) <= bool 0.5

      # The average holds while a crashing pod passes for a moment, and over a restart of sloprobe.
      # The wait is longer than a rollout's default progress deadline.
      - alert: SloprobePodsFailing
        expr: |
          avg_over_time(target:sloprobe_pods_failing:bool[5m]) > 0.5
          and ignoring (instance, pod) last_over_time(sloprobe_target_up[5m]) == 1
          unless ignoring (instance, pod) (sloprobe_target_up == 0 or sloprobe_target_excluded == 1)
        for: 12m
        labels:
          severity: ticket
        annotations:
          summary: "{{ $labels.target }} is up, but half or more of its pods fail or are missing"
          runbook_url: *runbook
          status_url: *status
          dashboard_url: *dashboard

      # Once firing, it holds for up to 15 minutes while no replica has read the API, as in a restart.
      - alert: SloprobeTargetMisconfigured
        expr: |
          group without (instance, pod) (last_over_time(sloprobe_target_misconfigured[15m]))
          and ignoring (instance, pod, alertname, alertstate, severity) (
            sloprobe_target_misconfigured
            or ALERTS{alertname="SloprobeTargetMisconfigured", alertstate="firing"}
              unless ignoring (instance, pod, target, alertname, alertstate, severity) sloprobe_discovery_healthy == 1
          )
        for: 5m
        labels:
          severity: ticket
        annotations:
          summary: "{{ $labels.target }} is misconfigured"
          description: >-
            It keeps its last good settings, or is not probed if it had none. The status page names the mistake.

      # The processes that read the API, each as the heir of those that had its place before.
      - record: instance:sloprobe_heir:group
        expr: |
          group without (sloprobe_process, url, grafana_url) (
            label_replace(last_over_time(sloprobe_process_info[5m]), "sloprobe_heir", "$1", "sloprobe_process", "(.+)")
          )
          and ignoring (sloprobe_heir) max_over_time(sloprobe_discovery_healthy[5m]) == 1

      # The heir of each process of the last hour has its address, or else its pod's name.
      - record: process:sloprobe_heir:group
        expr: |
          group by (sloprobe_process, sloprobe_heir) (
            last_over_time(sloprobe_process_info[1h])
              * ignoring (pod, sloprobe_process, sloprobe_heir, url, grafana_url) group_left (sloprobe_heir)
                topk without (pod, sloprobe_heir) (1, instance:sloprobe_heir:group)
            or on (sloprobe_process) last_over_time(sloprobe_process_info{pod!=""}[1h])
              * ignoring (instance, sloprobe_process, sloprobe_heir, url, grafana_url) group_left (sloprobe_heir)
                topk without (instance, sloprobe_heir) (1, instance:sloprobe_heir:group)
          )

      # Recorded for five minutes, so that the alert reads an hour of these and not of every target.
      - record: process_target:sloprobe_untracked:group
        expr: |
          last_over_time(sloprobe_target_process_info[5m])
          and ignoring (sloprobe_process, url, module, source, runbook)
            last_over_time(sloprobe_target_info{source="kubernetes"}[5m])
          unless ignoring (instance, pod, sloprobe_process) sloprobe_target_process_info

      # The process that tracked it must have an heir, or a lost shard would give a ticket for each of
      # its targets. It is not gone if the heir has it under other labels, or names a mistake in it.
      - alert: SloprobeTargetGone
        expr: |
          group without (instance, pod, sloprobe_process, sloprobe_heir) (
            last_over_time(process_target:sloprobe_untracked:group[55m])
              * on (sloprobe_process) group_left (sloprobe_heir)
                topk by (sloprobe_process) (1, process:sloprobe_heir:group)
            unless ignoring (instance, pod, sloprobe_process, sloprobe_heir) sloprobe_target_process_info
            unless on (sloprobe_heir, target)
              label_replace(sloprobe_target_process_info, "sloprobe_heir", "$1", "sloprobe_process", "(.+)")
            unless on (sloprobe_heir, target)
              last_over_time(sloprobe_target_misconfigured[5m]) * ignoring (target, sloprobe_heir)
                group_left (sloprobe_heir) topk without (sloprobe_heir) (1, instance:sloprobe_heir:group)
          )
        for: 10m
        labels:
          severity: ticket
        annotations:
          summary: "{{ $labels.target }} is no longer discovered, so its SLO has stopped"
          description: >-
            Its object was deleted, renamed or opted out. This clears an hour after it was last tracked.

  - name: sloprobe-self
    rules:
      # While others are scraped, it names the cluster whose processes are all lost, for up to a day.
      # There must be fewer processes than before, which spares a rollout that changes their labels.
      - alert: SloprobeAbsent
        expr: |
          absent(sloprobe_build_info)
          or (
            group without (instance, pod, sloprobe_process, sloprobe_shard) (
              sloprobe_process_targets offset 10m unless on (sloprobe_process) sloprobe_process_targets
            ) and on () count(sloprobe_build_info) < count(sloprobe_build_info offset 10m)
            or group without () (last_over_time(job:sloprobe_targets:count[1d]))
              and ignoring (alertname, alertstate, severity) ALERTS{alertname="SloprobeAbsent", alertstate="firing"}
          ) unless ignoring (instance, pod, sloprobe_process, sloprobe_shard) sloprobe_process_targets
        for: 5m
        labels:
          severity: page
        annotations:
          summary: >-
            {{ with $labels.job }}Prometheus has lost one cluster's {{ . }}, so none of its targets
            {{- else }}Prometheus scrapes no sloprobe, so no target{{ end }} is watched
          reason: no scrape has succeeded for five minutes
          status_url: *status
          dashboard_url: *dashboard

      - record: job:sloprobe_pods:count
        expr: count without (pod) (group without (instance, version) (sloprobe_build_info{pod!=""}))

      # A retiring pod may come and go between two scrapes, so this asks whether its shard still exists.
      - record: pod:sloprobe_retired:group
        expr: |
          group without (instance) (
            last_over_time(sloprobe_shard_index{pod!=""}[1h])
              >= ignoring (instance, pod) group_left () max without (instance, pod) (sloprobe_shards)
          )

      # The first two clauses ask only whether a failing scrape is of a sloprobe: a StatefulSet's pod
      # that is replaced keeps its name and changes its address. A pod that is Pending or deleted has
      # no `up`. It is missed only while there are fewer pods than were kept for five minutes of the
      # last hour, which spares a rollout that changes the pods' names, and not if it was retired.
      - record: instance:sloprobe_unscraped:group
        expr: |
          up == 0 and on (job, instance) last_over_time(sloprobe_build_info[1d])
          or up{pod!=""} == 0 and on (job, pod) last_over_time(sloprobe_build_info[1d])
          or group without (instance, version) (last_over_time(sloprobe_build_info{pod!=""}[1h]))
            unless ignoring (instance, version) (up or sloprobe_build_info or pod:sloprobe_retired:group)
            and ignoring (pod) job:sloprobe_pods:count
              < max_over_time(min_over_time(job:sloprobe_pods:count[5m])[1h:1m])

      - record: instance:sloprobe_absent:group
        expr: |
          group without (sloprobe_process, url, grafana_url) (
            last_over_time(sloprobe_process_info[1d]) and on (sloprobe_process) (
              last_over_time(sloprobe_process_targets[1d])
              and ignoring (instance, pod, sloprobe_process, sloprobe_shard, alertname, alertstate, severity)
                ALERTS{alertname="SloprobeAbsent"}
            )
          )

      # SloprobeAbsent speaks for its processes, unless their ticket came first.
      - alert: SloprobeInstanceDown
        expr: |
          instance:sloprobe_unscraped:group
            and on () sloprobe_build_info
            unless instance:sloprobe_absent:group
            unless ignoring (instance) instance:sloprobe_absent:group{pod!=""}
          or instance:sloprobe_unscraped:group
            and ignoring (alertname, alertstate, severity) ALERTS{alertname="SloprobeInstanceDown", alertstate="firing"}
        for: 5m
        labels:
          severity: ticket
        annotations:
          summary: "Prometheus cannot scrape sloprobe at {{ or $labels.pod $labels.instance }}"
          description: Its targets are not watched unless another replica of its shard is running.

      # Peers miss each other in every rollout. A pod that Prometheus misses too has its own ticket.
      - alert: SloprobePeersMissing
        expr: |
          group without (instance, pod, state) (sloprobe_peers{state="missing"} > 0 or sloprobe_fleet_complete == 0)
          unless ignoring (instance, pod, alertname, alertstate, severity) (
            ALERTS{alertname="SloprobeInstanceDown", alertstate="firing"}
              unless ignoring (instance, pod, alertname) ALERTS{alertname="SloprobePeersMissing", alertstate="firing"}
          )
        for: 15m
        labels:
          severity: ticket
        annotations:
          summary: sloprobe cannot reach all of its peers, so its page, reports and gate may be incomplete
          description: >-
            Probes and alerts go on, but history and maintenance do not reach every pod. /api/v1/fleet names what is missing.

      - alert: SloprobeReloadFailed
        expr: |
          group without (instance, pod) (
            sloprobe_config_last_reload_successful == 0 or sloprobe_target_files_invalid > 0
            or sloprobe_slo_files_invalid > 0
          )
        for: 5m
        labels:
          severity: ticket
        annotations:
          summary: sloprobe refused a changed configuration, target file or SLO file, and runs with the old one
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
