{{- if and .Values.probe.enabled (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1/Probe") }}
apiVersion: monitoring.coreos.com/v1
kind: Probe
{{ include "sloprobe.metadata" (dict "root" . "labels" .Values.probe.labels) }}
spec:
  interval: {{ .Values.probe.interval }}
  module: {{ quote .Values.probe.module }}
  prober:
    url: {{ include "sloprobe.fullname" . }}.{{ .Release.Namespace }}.svc:{{ int .Values.ports.web }}
  targets:
    staticConfig:
      static: {{ toJson .Values.probe.targets }}
{{- end }}
