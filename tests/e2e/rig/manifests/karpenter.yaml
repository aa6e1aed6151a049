# Two replicas that elect a leader, and a Service without the health port.
apiVersion: apps/v1
kind: Deployment
metadata: {name: karpenter}
spec:
  replicas: 2
  strategy: {rollingUpdate: {maxUnavailable: 1}}
  selector:
    matchLabels: &labels {app.kubernetes.io/name: karpenter}
  template:
    metadata: {labels: *labels}
    spec:
      nodeSelector: {kubernetes.io/os: linux}
      containers:
        - name: controller
          image: karpenter:1
          ports:
            - {name: http-metrics, containerPort: 8080}
            - {name: http, containerPort: 8081}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            initialDelaySeconds: 30
            timeoutSeconds: 30
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            initialDelaySeconds: 5
            timeoutSeconds: 30
---
apiVersion: v1
kind: Service
metadata: {name: karpenter}
spec:
  selector: {app.kubernetes.io/name: karpenter}
  ports:
    - {name: http-metrics, port: 8080, targetPort: http-metrics}
