{{- if .Values.podDisruptionBudget.enabled }}
{{- /* None for a retiring shard: it probes nothing, and its unready pods would block a drain. */}}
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
