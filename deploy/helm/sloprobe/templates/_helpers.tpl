{{/* Short enough for "-shard-NNN" to fit in the 52 characters of a StatefulSet's name. */}}
{{- define "sloprobe.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-sloprobe" .Release.Name) (contains "sloprobe" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 42 | trimSuffix "-" -}}
{{- end -}}

{{- define "sloprobe.serviceAccountName" -}}
{{- .Values.serviceAccount.name | default (ternary (include "sloprobe.fullname" .) "default" .Values.serviceAccount.create) -}}
{{- end -}}

{{/* Selects the servers, and not the pod that checks the configuration. */}}
{{- define "sloprobe.selector" -}}
app.kubernetes.io/name: sloprobe
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/component: server
{{- end -}}

{{/* Takes root, and optionally labels, annotations and component. */}}
{{- define "sloprobe.labelsAndAnnotations" -}}
{{- $ours := include "sloprobe.selector" .root | fromYaml -}}
{{- $_ := set $ours "app.kubernetes.io/component" (.component | default "server") -}}
{{- $_ := set $ours "app.kubernetes.io/version" .root.Chart.AppVersion -}}
{{- $_ := set $ours "app.kubernetes.io/managed-by" .root.Release.Service -}}
labels:
  {{- mergeOverwrite dict .root.Values.additionalLabels (.labels | default dict) $ours | toYaml | nindent 2 }}
{{- with mergeOverwrite dict .root.Values.additionalAnnotations (.annotations | default dict) }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end -}}

{{/* As above, and optionally a suffix for the name and another namespace. */}}
{{- define "sloprobe.metadata" -}}
metadata:
  name: {{ include "sloprobe.fullname" .root }}{{ .suffix }}
  namespace: {{ .namespace | default .root.Release.Namespace | quote }}
  {{- include "sloprobe.labelsAndAnnotations" . | nindent 2 }}
{{- end -}}
