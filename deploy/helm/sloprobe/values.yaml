# Build the image with scripts/image and push it to a registry of yours.
image:
  repository: sloprobe
  tag: ""  # Default: the chart's appVersion.
  pullPolicy: IfNotPresent
imagePullSecrets: []

fullnameOverride: ""

# Gives an SLO to everything of these kinds in these namespaces, with no annotation:
#   --set 'auto.namespaces={kube-system,cert-manager}'
# It adds a rule for each kind to config.kubernetes.auto, where a rule can have a selector too.
auto:
  namespaces: []
  kinds: [workload, webhook]  # Also service, ingress, httproute and probe.

# sloprobe.yml. The RBAC follows `auto`, and `kubernetes` and `targets` here and in `configFiles`:
# list and watch on what they need, in a Role where they name the namespace and otherwise in a
# ClusterRole. Services, and the Leases of workloads, are read in all namespaces unless
# `kubernetes.namespaces` names some. With `kubernetes: null` and no `auto` there is no RBAC at all.
# It is not a template, so a journey's ${name} stays as it is written.
config:
  kubernetes:
    discover: true

# More configuration files by name, merged with `config`:
#   --set-file 'configFiles.blackbox\.yml=blackbox.yml'
configFiles: {}

# Sloth, Pyrra and OpenSLO files by name, as they are. Like `config.request_slos`, they need
# `config.prometheus`. The pods follow a change to a file with no restart.
#   --set config.prometheus.url=http://prometheus.monitoring.svc:9090 \
#   --set-file 'sloFiles.cart\.yaml=slos/cart.yaml'
sloFiles: {}
# The names of ConfigMaps of yours with more of them, under keys that end in .yaml or .yml.
sloConfigMaps: []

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
# Keeps this many more shards running after `shards` was lowered, until the others have their
# history. From three shards to two:
#   helm upgrade ... --reuse-values --set shards=2 --set retiringShards=1 --wait
#   helm upgrade ... --reuse-values --set retiringShards=0
retiringShards: 0

# Several pods find each other by the headless Service, so that each shows the whole fleet,
# history follows a target, and composites and dependencies span shards. A `peers` in `config` or
# `configFiles` wins over these.
peers:
  enabled: true
  # Pods with a web configuration get no peers until one of the values below is set. Nor do pods
  # with `envFrom`, which may give them one.
  scheme: ""  # http or https. Default: https if one of the next three is set.
  caSecret: ""  # A Secret with the key ca.crt. Default: the image's roots.
  serverName: ""  # A name in the pods' certificate. Default: FULLNAME-pods.NAMESPACE.svc.
  clientCertSecret: ""  # A Secret with the keys tls.crt and tls.key.
  passwordSecret: ""  # A Secret with the keys username and password.

# Lets the API, the status page and `sloprobe maintenance` declare and end maintenance.
maintenanceApi:
  enabled: false

ports:
  web: 9115
  health: 8081

# Where alerts link to. externalUrl is the status page as users reach it, such as
# https://ops.example.com/sloprobe. The pods still serve at /, so the proxy must strip that path.
# Without peers each shard has its own page: {shard} stands for its number.
externalUrl: ""  # Default: the address within the cluster.
grafanaUrl: ""

# Every flag has a variable: {name: SLOPROBE_STORAGE_RETENTION, value: 90d}.
env: []
envFrom: []
# For the password, certificate and target files that the configuration names, and the files of a
# journey's variables.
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

# On a busy node the pod gets only its request, which is enough for about 850 HTTPS targets at
# 10 s; the limit is for 3,400. Short of CPU it judges fewer probes, and raises a ticket. Each pod of
# a workload is a probe, and every shard keeps all watched pods in memory.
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

# For sloprobe's own pods. Unlike the kubelet, sloprobe is also bound by the policies of the pods
# that it probes, which must admit it to their health and webhook ports. With `peers`, the
# release's own pods may always reach each other.
networkPolicy:
  enabled: false
  from: []  # Who may reach the web port, such as Prometheus. Default: this namespace's pods.
  # Default: anywhere. Rules must allow DNS, the API server, `config.prometheus` and the targets,
  # which for a workload are its pods, or their nodes if they use the host's network.
  egress: []

# These three are left out where the Prometheus Operator's CRDs are absent.
# kube-prometheus-stack ignores them unless each has `labels: {release: NAME}`, with the name of
# the stack's own Helm release.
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
