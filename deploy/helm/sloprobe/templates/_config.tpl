{{/* A list as sloprobe reads one, in JSON: one plain value stands for a list of one. */}}
{{- define "sloprobe.items" -}}
{{- kindIs "slice" . | ternary . (list .) | compact | toJson -}}
{{- end -}}

{{/* The same, of names or fixed words. */}}
{{- define "sloprobe.words" -}}
{{- $words := list -}}
{{- range include "sloprobe.items" . | fromJsonArray -}}
  {{- $words = toString . | trim | lower | append $words -}}
{{- end -}}
{{- toJson $words -}}
{{- end -}}

{{/* sloprobe.yml: `config`, with the rules that `auto` stands for, and the chart's `slo_files` and `peers`. */}}
{{- define "sloprobe.config" -}}
{{- $config := .Values.config | default dict | deepCopy -}}
{{- if not (kindIs "map" $config.kubernetes) }}{{ $_ := unset $config "kubernetes" }}{{ end -}}
{{- /* `helm upgrade --reuse-values` from a chart that had no `auto` brings none of its defaults. */ -}}
{{- $auto := .Values.auto | default dict -}}
{{- if $auto.namespaces -}}
  {{- $kubernetes := $config.kubernetes | default dict -}}
  {{- $rules := include "sloprobe.items" $kubernetes.auto | fromJsonArray -}}
  {{- range $auto.kinds | default (list "workload" "webhook") | uniq -}}
    {{- $rules = dict "kind" . "namespaces" (uniq $auto.namespaces) | append $rules -}}
  {{- end -}}
  {{- $_ := set $config "kubernetes" (set $kubernetes "auto" $rules) -}}
{{- end -}}
{{- range include "sloprobe.sloVolumes" (dict "root" .) | fromJsonArray -}}
  {{- $patterns := include "sloprobe.items" $config.slo_files | fromJsonArray -}}
  {{- $_ := print .path "/*.y*ml" | append $patterns | set $config "slo_files" -}}
{{- end -}}
{{- if eq (include "sloprobe.peersSource" .) "chart" -}}
  {{- $_ := include "sloprobe.peers" . | fromYaml | set $config "peers" -}}
{{- end -}}
{{- toYaml $config -}}
{{- end -}}

{{- define "sloprobe.configData" -}}
{{- merge (dict "sloprobe.yml" (printf "%s\n" (include "sloprobe.config" .))) .Values.configFiles | toYaml -}}
{{- end -}}

{{/*
In JSON, `kubernetes` as sloprobe combines it from all the files, and the `targets` that name a
workload or a Lease. What is malformed is passed over, for sloprobe to report with its line.
*/}}
{{- define "sloprobe.combined" -}}
{{- $kubernetes := dict -}}
{{- $targets := list -}}
{{- range $name, $text := include "sloprobe.configData" . | fromYaml -}}
  {{- $file := fromYaml $text -}}
  {{- if kindIs "map" $file.kubernetes -}}
    {{- if and $kubernetes.auto $file.kubernetes.auto -}}
      {{- fail "kubernetes.auto can be in one file only: move the rules in configFiles to config.kubernetes.auto" -}}
    {{- end -}}
    {{- $_ := merge $kubernetes $file.kubernetes -}}
  {{- end -}}
  {{- if kindIs "slice" $file.targets -}}
    {{- range $file.targets -}}
      {{- if kindIs "map" . }}{{ if or .workload .lease }}{{ $targets = append $targets . }}{{ end }}{{ end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- dict "kubernetes" $kubernetes "targets" $targets | toJson -}}
{{- end -}}

{{/* Takes the combined `kubernetes`. In JSON, where each kind is discovered; "" is everywhere. */}}
{{- define "sloprobe.scopes" -}}
{{- $watched := include "sloprobe.words" .namespaces | fromJsonArray | default (list "") -}}
{{- $scopes := dict -}}
{{- if has (toString .discover | trim | lower) (list "true" "yes" "on") -}}
  {{- range include "sloprobe.words" .kinds | fromJsonArray | default (list "service") -}}
    {{- $_ := set $scopes . $watched -}}
  {{- end -}}
{{- end -}}
{{- range include "sloprobe.items" .auto | fromJsonArray -}}
  {{- if kindIs "map" . -}}
    {{- $kind := toString .kind | trim | lower -}}
    {{- $namespaces := include "sloprobe.words" .namespaces | fromJsonArray | default $watched -}}
    {{- $_ := concat (get $scopes $kind | default list) $namespaces | set $scopes $kind -}}
  {{- end -}}
{{- end -}}
{{- toJson $scopes -}}
{{- end -}}
