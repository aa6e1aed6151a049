{{/* Takes configured targets. In JSON, the namespaces of their `workloads` and of their `leases`. */}}
{{- define "sloprobe.targetNamespaces" -}}
{{- $workloads := list -}}
{{- $leases := list -}}
{{- range . -}}
  {{- $workload := toString .workload | trim | regexFind "^[a-z0-9-]+/" | trimSuffix "/" -}}
  {{- $workloads = append $workloads $workload -}}
  {{- if .lease -}}
    {{- $named := toString .lease | trim | regexFind "^[a-z0-9-]+/" | trimSuffix "/" -}}
    {{- $host := regexReplaceAll "^([a-z0-9+]+://)?([^/?#]*@)?([^/:?#]*).*" (toString .url | trim | lower) "${3}" -}}
    {{- $ofService := regexFind "\\.[a-z0-9-]+\\.svc(\\.|$)" $host | regexFind "[a-z0-9-]+" -}}
    {{- $leases = coalesce $named $workload $ofService | append $leases -}}
  {{- end -}}
{{- end -}}
{{- dict "workloads" (compact $workloads) "leases" (compact $leases) | toJson -}}
{{- end -}}

{{/* In JSON, the namespaces in which sloprobe watches each GROUP/RESOURCE; "" is everywhere. */}}
{{- define "sloprobe.watches" -}}
{{- $combined := include "sloprobe.combined" . | fromJson -}}
{{- $kubernetes := $combined.kubernetes -}}
{{- if not (or $kubernetes.kinds $kubernetes.auto $combined.targets) -}}
  {{- /* Where only Services are read, `config` alone decides, so that an upgrade changes no right. */ -}}
  {{- $kubernetes = (.Values.config | default dict).kubernetes -}}
{{- end -}}
{{- $watches := dict -}}
{{- if kindIs "map" $kubernetes -}}
  {{- $watched := include "sloprobe.words" $kubernetes.namespaces | fromJsonArray | default (list "") -}}
  {{- $none := dict "service" list "workload" list "ingress" list "httproute" list "probe" list "webhook" list -}}
  {{- $scope := merge (include "sloprobe.scopes" $kubernetes | fromJson) $none -}}
  {{- $configured := include "sloprobe.targetNamespaces" $combined.targets | fromJson -}}

  {{- range list "/services" "discovery.k8s.io/endpointslices" -}}
    {{- $_ := concat $watched $scope.service $scope.webhook | set $watches . -}}
  {{- end -}}
  {{- range list "/pods" "apps/deployments" "apps/statefulsets" "apps/daemonsets" -}}
    {{- $_ := concat $scope.workload $configured.workloads | set $watches . -}}
  {{- end -}}
  {{- if or $scope.workload $configured.leases -}}
    {{- $_ := concat $watched $scope.workload $configured.leases | set $watches "coordination.k8s.io/leases" -}}
  {{- end -}}
  {{- $_ := set $watches "networking.k8s.io/ingresses" $scope.ingress -}}
  {{- if $scope.httproute -}}
    {{- $_ := set $watches "gateway.networking.k8s.io/httproutes" $scope.httproute -}}
    {{- $_ := concat $watched $scope.httproute | set $watches "gateway.networking.k8s.io/gateways" -}}
  {{- end -}}
  {{- $_ := set $watches "monitoring.coreos.com/probes" $scope.probe -}}
  {{- if $scope.webhook -}}
    {{- range list
      "admissionregistration.k8s.io/validatingwebhookconfigurations"
      "admissionregistration.k8s.io/mutatingwebhookconfigurations"
      "apiregistration.k8s.io/apiservices"
      "apiextensions.k8s.io/customresourcedefinitions" -}}
      {{- $_ := set $watches . (list "") -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- toJson $watches -}}
{{- end -}}

{{/* In JSON, the resources of each API group in each namespace's Role; "" is the ClusterRole. */}}
{{- define "sloprobe.rights" -}}
{{- $rights := dict -}}
{{- range $path, $namespaces := include "sloprobe.watches" . | fromJson -}}
  {{- $resource := split "/" $path -}}
  {{- $namespaces = $namespaces | default list -}}
  {{- range has "" $namespaces | ternary (list "") (uniq $namespaces) -}}
    {{- $groups := get $rights . | default dict -}}
    {{- $_ := append (get $groups $resource._0 | default list) $resource._1 | set $groups $resource._0 -}}
    {{- $_ := set $rights . $groups -}}
  {{- end -}}
{{- end -}}
{{- toJson $rights -}}
{{- end -}}

{{/* Empty unless the pods need their account's token. */}}
{{- define "sloprobe.usesApi" -}}
{{- if include "sloprobe.watches" . | fromJson }}true{{ end -}}
{{- end -}}
