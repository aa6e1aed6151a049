{{/*
In JSON, a volume for each ConfigMap of SLO files. Takes root, and the suffix of the chart's own.
Each has a folder to itself, since two may have the same key.
*/}}
{{- define "sloprobe.sloVolumes" -}}
{{- $volumes := list -}}
{{- if .root.Values.sloFiles -}}
  {{- $name := print (include "sloprobe.fullname" .root) (.suffix | default "") "-slos" -}}
  {{- $volumes = dict "name" "slo-files" "configMap" $name "path" "/etc/sloprobe-slos/values" | append $volumes -}}
{{- end -}}
{{- range $index, $name := .root.Values.sloConfigMaps -}}
  {{- $path := print "/etc/sloprobe-slos/configmaps/" $name -}}
  {{- $volumes = dict "name" (print "slo-files-" $index) "configMap" $name "path" $path | append $volumes -}}
{{- end -}}
{{- toJson $volumes -}}
{{- end -}}

{{/* Empty unless the configuration has `prometheus`. */}}
{{- define "sloprobe.readsPrometheus" -}}
{{- range include "sloprobe.configData" . | fromYaml -}}
  {{- if (fromYaml .).prometheus }}true{{ end -}}
{{- end -}}
{{- end -}}
