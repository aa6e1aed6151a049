{{- if and .Values.serviceMonitor.enabled (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1/ServiceMonitor") }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "sloprobe.metadata" (dict "root" . "labels" .Values.serviceMonitor.labels) }}
spec:
  selector:
    matchLabels:
      {{- include "sloprobe.selector" . | fromYaml | merge (dict "app.kubernetes.io/component" "pods") | toYaml | nindent 6 }}
  endpoints:
    - port: web
      interval: {{ .Values.serviceMonitor.interval }}
      # One job for all shards and replicas, as the alerting rules expect.
      relabelings:
        - {action: replace, targetLabel: job, replacement: {{ include "sloprobe.fullname" . | quote }}}
      {{- with .Values.serviceMonitor.metricRelabelings }}
      metricRelabelings:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
