{{/*
`helm upgrade --reuse-values` from an earlier chart brings none of the defaults of `peers`,
`retiringShards` and `maintenanceApi`, so templates do not count on them.
*/}}

{{/* How many StatefulSets there are. Those from `shards` up are retiring. */}}
{{- define "sloprobe.statefulSets" -}}
{{- add (int .Values.shards) (int .Values.retiringShards) -}}
{{- end -}}

{{/* Empty unless the pods have, or may have, a web configuration. Then the value that gives it. */}}
{{- define "sloprobe.webConfigFrom" -}}
{{- $variable := "SLOPROBE_WEB_CONFIG_FILE" -}}
{{- $from := "" -}}
{{- range .Values.envFrom -}}
  {{- if hasPrefix (.prefix | default "") $variable }}{{ $from = "envFrom" }}{{ end -}}
{{- end -}}
{{- range .Values.env -}}
  {{- if eq .name $variable }}{{ $from = or .value .valueFrom | empty | ternary "" "env" }}{{ end -}}
{{- end -}}
{{- $from -}}
{{- end -}}

{{/* Empty unless `env` points the pods away from the chart's sloprobe.yml, or may. */}}
{{- define "sloprobe.configIsElsewhere" -}}
{{- range .Values.env -}}
  {{- if eq .name "SLOPROBE_CONFIG_FILE" -}}
    {{- if not (regexMatch "(?m)^\\s*/etc/sloprobe(/|/sloprobe\\.yml)?\\s*$" (.value | default "")) }}true{{ end -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/*
Where the pods' `peers` come from:
  chart      the chart adds them to sloprobe.yml
  own        `config` or `configFiles` has them
  elsewhere  a configuration that the chart cannot see may have them
or why there are none:
  alone      there is one pod
  off        peers.enabled is false
  locked     no value says how to get past the web configuration
*/}}
{{- define "sloprobe.peersSource" -}}
{{- $peers := .Values.peers | default dict -}}
{{- $own := not (kindIs "invalid" (.Values.config | default dict).peers) -}}
{{- range .Values.configFiles }}{{ $own = or $own (hasKey (fromYaml .) "peers") }}{{ end -}}
{{- if $own }}own
{{- else if eq (toString $peers.enabled) "false" }}off
{{- else if le (mul (include "sloprobe.statefulSets" .) (int .Values.replicas)) 1 }}alone
{{- else if include "sloprobe.configIsElsewhere" . }}elsewhere
{{- else if and (include "sloprobe.webConfigFrom" .) (omit $peers "enabled" | values | compact | empty) }}locked
{{- else }}chart
{{- end -}}
{{- end -}}

{{/* Empty unless the pods call each other, or may. */}}
{{- define "sloprobe.hasPeers" -}}
{{- if has (include "sloprobe.peersSource" .) (list "chart" "own" "elsewhere") }}true{{ end -}}
{{- end -}}

{{/* Empty unless the configuration has composites or dependencies, which may span shards. */}}
{{- define "sloprobe.relatesTargets" -}}
{{- range include "sloprobe.configData" . | fromYaml -}}
  {{- /* JSON spells a key in one way, and has no comments. */ -}}
  {{- if fromYaml . | toJson | regexMatch `"composites":\[\{|"depends_on":(\[?"|\{)` }}true{{ end -}}
{{- end -}}
{{- end -}}

{{/* In JSON, the sources of the volume at /etc/sloprobe-peers. It has only the keys that are needed. */}}
{{- define "sloprobe.peerSecrets" -}}
{{- $sources := list -}}
{{- $keys := dict "caSecret" (list "ca.crt") "passwordSecret" (list "username" "password") "clientCertSecret" (list "tls.crt" "tls.key") -}}
{{- range $value, $names := $keys -}}
  {{- with get ($.Values.peers | default dict) $value -}}
    {{- $items := list -}}
    {{- range $names }}{{ $items = dict "key" . "path" . | append $items }}{{ end -}}
    {{- $sources = dict "secret" (dict "name" . "items" $items) | append $sources -}}
  {{- end -}}
{{- end -}}
{{- toJson $sources -}}
{{- end -}}

{{/* The chart's `peers` for sloprobe.yml. */}}
{{- define "sloprobe.peers" -}}
{{- $peers := .Values.peers | default dict -}}
{{- $tls := or $peers.caSecret $peers.serverName $peers.clientCertSecret -}}
{{- if and $tls (eq (toString $peers.scheme) "http") -}}
  {{- fail "peers.caSecret, peers.serverName and peers.clientCertSecret are for https, but peers.scheme is http" -}}
{{- end -}}
addresses: [{{ printf "%s-pods.%s.svc:%d" (include "sloprobe.fullname" .) .Release.Namespace (int .Values.ports.web) | quote }}]
{{- if or $tls (eq (toString $peers.scheme) "https") }}
scheme: https
{{- end }}
{{- if $tls }}
tls_config:
  {{- if $peers.caSecret }}
  ca_file: /etc/sloprobe-peers/ca.crt
  {{- end }}
  {{- with $peers.serverName }}
  server_name: {{ quote . }}
  {{- end }}
  {{- if $peers.clientCertSecret }}
  cert_file: /etc/sloprobe-peers/tls.crt
  key_file: /etc/sloprobe-peers/tls.key
  {{- end }}
{{- end }}
{{- if $peers.passwordSecret }}
basic_auth:
  username_file: /etc/sloprobe-peers/username
  password_file: /etc/sloprobe-peers/password
{{- end }}
{{- end -}}

{{/*
The retiringShards that would bring back every shard that this upgrade removes before its history
was handed over. Empty if there is none, or if Helm sees no cluster.
*/}}
{{- define "sloprobe.retiringShardsNeeded" -}}
{{- $needed := "" -}}
{{- $found := .Release.IsUpgrade -}}
{{- range $shard := untilStep (include "sloprobe.statefulSets" . | int) 1000 1 -}}
  {{- if $found -}}
    {{- $found = printf "%s-shard-%d" (include "sloprobe.fullname" $) $shard | lookup "apps/v1" "StatefulSet" $.Release.Namespace -}}
    {{- with $found -}}
      {{- $retiring := has (dict "name" "SLOPROBE_SHARD_RETIRING" "value" "true") (first .spec.template.spec.containers).env -}}
      {{- $status := .status | default dict -}}
      {{- $ready := and .spec.replicas (eq (int $status.observedGeneration) (int .metadata.generation))
        (eq (int .spec.replicas) (min (int $status.updatedReplicas) (int $status.readyReplicas) | int)) -}}
      {{- if not (and $retiring $ready) }}{{ $needed = sub (add1 $shard) (int $.Values.shards) }}{{ end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- $needed -}}
{{- end -}}
