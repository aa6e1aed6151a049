{{- if and .Values.rbac.create (include "sloprobe.usesApi" .) }}
{{- /* It has the release's namespace in it, since another release may have the same name. */}}
{{- $name := printf "%s.%s" (include "sloprobe.fullname" .) .Release.Namespace }}
{{- range $namespace := .Values.config.kubernetes.namespaces | default (list "") | uniq }}
{{- $role := ternary "ClusterRole" "Role" (empty $namespace) }}
{{- $metadata := include "sloprobe.labelsAndAnnotations" (dict "root" $) | fromYaml | merge (dict "name" $name) }}
{{- if $namespace }}{{ $_ := set $metadata "namespace" $namespace }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $role }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [services], verbs: [list, watch]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $role }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $role }}
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "sloprobe.serviceAccountName" $ }}
    namespace: {{ quote $.Release.Namespace }}
{{- end }}
{{- end }}
