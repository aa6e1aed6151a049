{{- if .Values.configCheck.enabled }}
{{- /* A hook runs before the release's own ConfigMaps change, so it brings copies of the new ones. */}}
{{- $hook := dict "helm.sh/hook" "pre-upgrade" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{- $check := dict "root" . "suffix" "-check" "component" "config-check" }}
{{- $copy := merge (dict "annotations" (merge (dict "helm.sh/hook-weight" "-1") $hook)) $check }}
apiVersion: v1
kind: ConfigMap
{{ include "sloprobe.metadata" $copy }}
data:
  {{- include "sloprobe.configData" . | nindent 2 }}
{{- with .Values.sloFiles }}
---
apiVersion: v1
kind: ConfigMap
{{ include "sloprobe.metadata" (merge (dict "suffix" "-check-slos") $copy) }}
data:
  {{- toYaml . | nindent 2 }}
{{- end }}
---
apiVersion: batch/v1
kind: Job
{{ include "sloprobe.metadata" (merge (dict "annotations" (merge (dict "helm.sh/hook-output-log-policy" "hook-failed") $hook)) $check) }}
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 240
  template:
    metadata:
      {{- include "sloprobe.labelsAndAnnotations" (merge (dict "labels" .Values.podLabels "annotations" .Values.podAnnotations) $check) | nindent 6 }}
    spec:
      {{- include "sloprobe.podBasics" . | nindent 6 }}
      automountServiceAccountToken: false
      restartPolicy: Never
      containers:
        - name: check
          args: ["--config.check"]
          {{- include "sloprobe.container" (dict "root" . "shard" 0) | nindent 10 }}
      {{- include "sloprobe.volumes" $check | nindent 6 }}
{{- end }}
