apiVersion: v1
kind: ConfigMap
{{ include "sloprobe.metadata" (dict "root" .) }}
data:
  {{- include "sloprobe.configData" . | nindent 2 }}
