{{- if .Values.podDisruptionBudget.enabled }}
{{- range $shard := until (int .Values.shards) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "sloprobe.metadata" (dict "root" $ "suffix" (printf "-shard-%d" $shard)) }}
spec:
  maxUnavailable: {{ $.Values.podDisruptionBudget.maxUnavailable }}
  selector:
    matchLabels:
      {{- include "sloprobe.selector" $ | nindent 6 }}
      sloprobe.io/shard: {{ quote $shard }}
{{- end }}
{{- end }}
