# A pod on each node, on the host's network, with a TCP probe.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: node-agent}
spec:
  selector:
    matchLabels: &labels {k8s-app: node-agent}
  template:
    metadata: {labels: *labels}
    spec:
      hostNetwork: true
      tolerations: [{operator: Exists}]
      initContainers:
        - {name: install, image: "node-agent-init:1"}
      containers:
        - name: agent
          image: node-agent:1
          ports:
            - {name: agent, containerPort: 9099}
          readinessProbe:
            tcpSocket: {port: agent}
            timeoutSeconds: 5
