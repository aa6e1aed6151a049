# HTTPS probes with a self-signed certificate, behind an APIService.
apiVersion: apps/v1
kind: Deployment
metadata: {name: metrics-server}
spec:
  strategy: {rollingUpdate: {maxUnavailable: 0}}
  selector:
    matchLabels: &labels {k8s-app: metrics-server}
  template:
    metadata: {labels: *labels}
    spec:
      containers:
        - name: metrics-server
          image: metrics-server:1
          ports:
            - {name: https, containerPort: 10250}
          livenessProbe:
            httpGet: {path: /livez, port: https, scheme: HTTPS}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
            timeoutSeconds: 5
---
apiVersion: v1
kind: Service
metadata: {name: metrics-server}
spec:
  selector: {k8s-app: metrics-server}
  ports:
    - {name: https, port: 443, targetPort: https, appProtocol: https}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.metrics.k8s.io}
spec:
  group: metrics.k8s.io
  version: v1beta1
  groupPriorityMinimum: 100
  versionPriority: 100
  insecureSkipTLSVerify: true
  service: {namespace: kube-system, name: metrics-server}
