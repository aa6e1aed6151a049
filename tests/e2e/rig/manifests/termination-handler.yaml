# One replica, only a liveness probe, and no Service.
apiVersion: apps/v1
kind: Deployment
metadata: {name: termination-handler}
spec:
  selector:
    matchLabels: &labels {app.kubernetes.io/name: termination-handler}
  template:
    metadata: {labels: *labels}
    spec:
      containers:
        - name: handler
          image: termination-handler:1
          ports:
            - {name: liveness-probe, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: 8080}
            timeoutSeconds: 5
