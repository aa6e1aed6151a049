{{/* What the server and the configuration check share, so that the check sees what the server will. */}}
{{- define "sloprobe.podBasics" -}}
{{- /* A Service called sloprobe would otherwise set SLOPROBE_* variables. */ -}}
enableServiceLinks: false
securityContext:
  {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- range $key := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" }}
{{- with get $.Values $key }}
{{ dict $key . | toYaml }}
{{- end }}
{{- end }}
{{- end -}}

{{/* The settings that alerts take their links from. Takes root and shard. */}}
{{- define "sloprobe.links" -}}
{{- $values := .root.Values }}
{{- $name := include "sloprobe.fullname" .root }}
{{- if $values.externalUrl }}
SLOPROBE_WEB_EXTERNAL_URL: {{ replace "{shard}" (toString .shard) $values.externalUrl | quote }}
{{- /* The URL's path would otherwise move /metrics and /probe. */}}
SLOPROBE_WEB_ROUTE_PREFIX: /
{{- else if not $values.envFrom }}
{{- /* A pod's bare name resolves nowhere. `envFrom` may hold a better URL, which this would override. */}}
{{- $host := eq (int $values.shards) 1 | ternary $name (printf "%s-shard-%d-0.%s-pods" $name .shard $name) }}
SLOPROBE_WEB_EXTERNAL_URL: http://{{ $host }}.{{ .root.Release.Namespace }}.svc:{{ int $values.ports.web }}
{{- end }}
{{- with $values.grafanaUrl }}
SLOPROBE_WEB_GRAFANA_URL: {{ quote . }}
{{- end }}
{{- end -}}

{{/* Takes root and shard. */}}
{{- define "sloprobe.container" -}}
{{- $values := .root.Values -}}
image: {{ printf "%s:%v" $values.image.repository ($values.image.tag | default .root.Chart.AppVersion) | quote }}
imagePullPolicy: {{ $values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  {{- toYaml $values.securityContext | nindent 2 }}
resources:
  {{- toYaml $values.resources | nindent 2 }}
{{- $settings := dict
  "SLOPROBE_CONFIG_FILE" "/etc/sloprobe"
  "SLOPROBE_STORAGE_PATH" "/var/lib/sloprobe"
  "SLOPROBE_WEB_LISTEN_ADDRESS" (printf ":%d" (int $values.ports.web))
  "SLOPROBE_WEB_HEALTH_ADDRESS" (printf ":%d" (int $values.ports.health))
  "SLOPROBE_LOG_LEVEL" $values.logging.level
  "SLOPROBE_LOG_FORMAT" $values.logging.format
  "SLOPROBE_SHARD_COUNT" (int $values.shards)
  "SLOPROBE_SHARD_INDEX" .shard }}
{{- if ge .shard (int $values.shards) }}{{ $_ := set $settings "SLOPROBE_SHARD_RETIRING" true }}{{ end }}
{{- if ($values.maintenanceApi | default dict).enabled }}
  {{- $_ := set $settings "SLOPROBE_WEB_ENABLE_MAINTENANCE_API" true }}
{{- end }}
{{- $settings = include "sloprobe.links" . | fromYaml | merge $settings }}
{{- range $values.env }}{{ $_ := unset $settings .name }}{{ end }}
env:
  {{- range $name, $value := $settings }}
  - {name: {{ $name }}, value: {{ quote $value }}}
  {{- end }}
  {{- with $values.env }}{{ toYaml . | nindent 2 }}{{ end }}
{{- with $values.envFrom }}
envFrom:
  {{- toYaml . | nindent 2 }}
{{- end }}
volumeMounts:
  - {name: config, mountPath: /etc/sloprobe, readOnly: true}
  - {name: store, mountPath: /var/lib/sloprobe}
  - {name: tmp, mountPath: /tmp}
  {{- if include "sloprobe.peerSecrets" .root | fromJsonArray }}
  - {name: peer-secrets, mountPath: /etc/sloprobe-peers, readOnly: true}
  {{- end }}
  {{- range include "sloprobe.sloVolumes" . | fromJsonArray }}
  - {name: {{ .name }}, mountPath: {{ quote .path }}, readOnly: true}
  {{- end }}
  {{- with $values.extraVolumeMounts }}{{ toYaml . | nindent 2 }}{{ end }}
{{- end -}}

{{/* Takes root, the suffix of the ConfigMaps' names, and whether a claim provides the store. */}}
{{- define "sloprobe.volumes" -}}
volumes:
  - name: config
    configMap: {name: {{ include "sloprobe.fullname" .root }}{{ .suffix }}}
  - {name: tmp, emptyDir: {}}
  {{- if not .claimed }}
  - {name: store, emptyDir: {}}
  {{- end }}
  {{- with include "sloprobe.peerSecrets" .root | fromJsonArray }}
  - name: peer-secrets
    projected:
      sources:
        {{- toYaml . | nindent 8 }}
  {{- end }}
  {{- range include "sloprobe.sloVolumes" . | fromJsonArray }}
  - {name: {{ .name }}, configMap: {name: {{ quote .configMap }}}}
  {{- end }}
  {{- with .root.Values.extraVolumes }}{{ toYaml . | nindent 2 }}{{ end }}
{{- end -}}
