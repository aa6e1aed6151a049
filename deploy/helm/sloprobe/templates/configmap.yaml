apiVersion: v1
kind: ConfigMap
{{ include "sloprobe.metadata" (dict "root" .) }}
data:
  {{- include "sloprobe.configData" . | nindent 2 }}
{{- with .Values.sloFiles }}
---
apiVersion: v1
kind: ConfigMap
{{ include "sloprobe.metadata" (dict "root" $ "suffix" "-slos") }}
data:
  {{- toYaml . | nindent 2 }}
{{- end }}
