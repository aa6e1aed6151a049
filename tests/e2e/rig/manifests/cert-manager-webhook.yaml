# An admission webhook whose health port says nothing of its certificate. Its caBundle is injected.
apiVersion: apps/v1
kind: Deployment
metadata: {name: cert-manager-webhook}
spec:
  selector:
    matchLabels: &labels {app.kubernetes.io/name: webhook}
  template:
    metadata: {labels: *labels}
    spec:
      containers:
        - name: webhook
          image: cert-manager-webhook:1
          ports:
            - {name: https, containerPort: 10250}
            - {name: healthcheck, containerPort: 6080}
          livenessProbe:
            httpGet: {path: /livez, port: healthcheck}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /healthz, port: healthcheck}
            timeoutSeconds: 5
---
apiVersion: v1
kind: Service
metadata: {name: cert-manager-webhook}
spec:
  selector: {app.kubernetes.io/name: webhook}
  ports:
    - {name: https, port: 443, targetPort: https}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: cert-manager-webhook}
webhooks:
  - name: webhook.cert-manager.io
    admissionReviewVersions: [v1]
    sideEffects: None
    rules:
      - apiGroups: [cert-manager.io]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [certificaterequests]
    clientConfig:
      service: {namespace: cert-manager, name: cert-manager-webhook, path: /mutate}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: cert-manager-webhook}
webhooks:
  - name: webhook.cert-manager.io
    admissionReviewVersions: [v1]
    sideEffects: None
    rules:
      - apiGroups: [cert-manager.io, acme.cert-manager.io]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: ["*/*"]
    clientConfig:
      service: {namespace: cert-manager, name: cert-manager-webhook, path: /validate}
