{{- $checksum := list (include "sloprobe.configData" .) .Values.logging .Values.env | toJson | sha256sum }}
{{- $annotations := merge (dict "checksum/config" $checksum) .Values.podAnnotations }}
{{- $count := include "sloprobe.statefulSets" . | int }}
{{- if gt $count 1000 }}{{ fail "shards and retiringShards may add up to 1000 at most" }}{{ end }}
{{- if and .Values.retiringShards (has (include "sloprobe.peersSource" .) (list "off" "locked")) }}
{{- fail "retiringShards needs peers to hand history to: set peers.enabled and, with a web configuration or envFrom, peers.scheme" }}
{{- end }}
{{- range $shard := until $count }}
{{- $shardLabel := dict "sloprobe.io/shard" (toString $shard) }}
{{- $selector := merge (include "sloprobe.selector" $ | fromYaml) $shardLabel }}
{{- $container := include "sloprobe.container" (dict "root" $ "shard" $shard) }}
---
apiVersion: apps/v1
kind: StatefulSet
{{ include "sloprobe.metadata" (dict "root" $ "suffix" (printf "-shard-%d" $shard) "labels" $shardLabel) }}
spec:
  replicas: {{ int $.Values.replicas }}
  serviceName: {{ include "sloprobe.fullname" $ }}-pods
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      {{- include "sloprobe.labelsAndAnnotations" (dict "root" $ "labels" (merge dict $shardLabel $.Values.podLabels) "annotations" $annotations) | nindent 6 }}
    spec:
      {{- include "sloprobe.podBasics" $ | nindent 6 }}
      serviceAccountName: {{ include "sloprobe.serviceAccountName" $ }}
      automountServiceAccountToken: {{ include "sloprobe.usesApi" $ | default false }}
      affinity:
        {{- if $.Values.affinity }}
        {{- toYaml $.Values.affinity | nindent 8 }}
        {{- else }}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    {{- toYaml $selector | nindent 20 }}
        {{- end }}
      {{- with $.Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- if and $.Values.import.enabled (lt $shard (int $.Values.shards)) }}
      initContainers:
        - name: import
          args: {{ concat (list "import" "--if-empty") $.Values.import.args | toJson }}
          {{- $container | nindent 10 }}
      {{- end }}
      containers:
        - name: sloprobe
          {{- $container | nindent 10 }}
          ports:
            - {name: web, containerPort: {{ int $.Values.ports.web }}}
            - {name: health, containerPort: {{ int $.Values.ports.health }}}
          # The health port opens before the store, so a migration of any length delays only readiness.
          # So does the hand-over of a retiring pod.
          startupProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            timeoutSeconds: 5
      {{- include "sloprobe.volumes" (dict "root" $ "claimed" $.Values.persistence.enabled) | nindent 6 }}
  {{- if $.Values.persistence.enabled }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: store
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $.Values.persistence.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ quote $.Values.persistence.size }}
  {{- end }}
{{- end }}
