# Build the image with scripts/image and push it to a registry of yours.
image:
  repository: sloprobe
  tag: ""  # Default: the chart's appVersion.
  pullPolicy: IfNotPresent
imagePullSecrets: []

fullnameOverride: ""

# sloprobe.yml. The RBAC follows `kubernetes`: a ClusterRole, a Role in each of its `namespaces`,
# or with `kubernetes: null` nothing at all.
config:
  kubernetes:
    discover: true

# More configuration files by name, merged with `config`:
#   --set-file 'configFiles.blackbox\.yml=blackbox.yml'
configFiles: {}

# Runs --config.check before each upgrade.
configCheck:
  enabled: true

logging:
  level: info
  format: logfmt

# Each shard is a StatefulSet that probes its share of the targets, and each of its replicas probes
# all of that share.
shards: 1
replicas: 1

ports:
  web: 9115
  health: 8081

# Every flag has a variable: {name: SLOPROBE_STORAGE_RETENTION, value: 90d}.
env: []
envFrom: []
# For the password, certificate and target files that the configuration names.
extraVolumes: []
extraVolumeMounts: []

# Kubernetes refuses changes to these once a StatefulSet exists.
persistence:
  enabled: true  # Without it, history lasts as long as the pod.
  size: 1Gi
  storageClass: ""  # Default: the cluster's.

# Runs `sloprobe import` before a pod first starts, such as
#   args: ["--prometheus=http://prometheus.monitoring.svc:9090", "--from=30d"]
import:
  enabled: false
  args: []

# On a busy node the pod gets only its request, which is enough for about 1,000 HTTPS targets at
# 10 s; the limit is for 4,000. Short of CPU it judges fewer probes, and raises a ticket.
resources:
  requests: {cpu: 250m, memory: 128Mi}
  limits: {cpu: "1", memory: 512Mi}

# For ICMP probes add: sysctls: [{name: net.ipv4.ping_group_range, value: "65532 65532"}]
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
securityContext:
  runAsNonRoot: true
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

# On every object and pod. An object's own annotations add to these, and win.
additionalAnnotations: {}
additionalLabels: {}
podAnnotations: {}
podLabels: {}

service:
  type: ClusterIP
  annotations: {}

serviceAccount:
  create: true
  name: ""  # Default: the release's full name.
  annotations: {}
rbac:
  create: true

priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}  # Default: the replicas of a shard prefer different nodes.
topologySpreadConstraints: []

# One for each shard.
podDisruptionBudget:
  enabled: false
  maxUnavailable: 1

networkPolicy:
  enabled: false
  from: []  # Peers that may reach the web port. Default: the pods of this namespace.
  egress: []  # Default: anywhere. Rules must allow DNS, the API server and the targets.

# These three are left out where the Prometheus Operator's CRDs are absent.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 30s
  metricRelabelings: []
prometheusRule:
  enabled: false
  labels: {}
probe:
  enabled: false
  labels: {}
  interval: 30s
  module: http_2xx
  targets: []

# A ConfigMap for each dashboard, labelled for Grafana's sidecar.
dashboards:
  enabled: false
  labels: {grafana_dashboard: "1"}
  annotations: {}
