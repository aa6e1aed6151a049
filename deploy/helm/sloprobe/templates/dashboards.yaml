{{- if .Values.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
{{- $suffix := base $path | trimPrefix "sloprobe" | trimSuffix ".json" | printf "-dashboard%s" }}
---
apiVersion: v1
kind: ConfigMap
{{ include "sloprobe.metadata" (dict "root" $ "suffix" $suffix "labels" $.Values.dashboards.labels "annotations" $.Values.dashboards.annotations) }}
data:
  {{- ($.Files.Glob $path).AsConfig | nindent 2 }}
{{- end }}
{{- end }}
