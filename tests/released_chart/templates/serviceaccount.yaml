{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "sloprobe.serviceAccountName" . }}
  namespace: {{ quote .Release.Namespace }}
  {{- include "sloprobe.labelsAndAnnotations" (dict "root" . "annotations" .Values.serviceAccount.annotations) | nindent 2 }}
automountServiceAccountToken: false
{{- end }}
