{{- if .Values.networkPolicy.enabled }}
{{- $peers := list }}
{{- if include "sloprobe.hasPeers" . }}
{{- $peers = list (dict "podSelector" (dict "matchLabels" (include "sloprobe.selector" . | fromYaml))) }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "sloprobe.metadata" (dict "root" .) }}
spec:
  podSelector:
    matchLabels:
      {{- include "sloprobe.selector" . | nindent 6 }}
  policyTypes: [Ingress{{ if .Values.networkPolicy.egress }}, Egress{{ end }}]
  ingress:
    - ports: [{port: health}]
    - ports: [{port: web}]
      from:
        {{- concat (.Values.networkPolicy.from | default (list (dict "podSelector" dict))) $peers | toYaml | nindent 8 }}
  {{- with .Values.networkPolicy.egress }}
  egress:
    {{- toYaml . | nindent 4 }}
    {{- with $peers }}
    {{- /* By number, since some network plugins mistake a port's name in an egress rule. */}}
    - ports: [{port: {{ int $.Values.ports.web }}}]
      to:
        {{- toYaml . | nindent 8 }}
    {{- end }}
  {{- end }}
{{- end }}
