# sloprobe beside a controller, probing its health port over loopback. It needs no RBAC. Its history
# ends with the pod, so take long windows from sloprobe_slo_time_seconds_total in Prometheus.
apiVersion: v1
kind: ConfigMap
metadata:
  name: controller-slo
data:
  sloprobe.yml: |
    targets:
      - name: controller
        url: http://127.0.0.1:8081/healthz
        startup_grace: 2m
        slo: {objective: 99.9}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: controller
spec:
  selector:
    matchLabels: {app: controller}
  template:
    metadata:
      labels: {app: controller}
    spec:
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: controller
          image: your-controller:1.0.0
          ports:
            - {name: health, containerPort: 8081}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
        - name: sloprobe
          image: sloprobe:0.1.0
          env:
            - {name: SLOPROBE_CONFIG_FILE, value: /etc/sloprobe}
            - {name: SLOPROBE_STORAGE_PATH, value: /var/lib/sloprobe}
          ports:
            - {name: slo, containerPort: 9115}
          # No readiness probe: the prober's health must not decide whether the controller gets traffic.
          livenessProbe:
            httpGet: {path: /healthz, port: slo}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {cpu: 200m, memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: slo-config, mountPath: /etc/sloprobe, readOnly: true}
            - {name: slo-store, mountPath: /var/lib/sloprobe}
      volumes:
        - name: slo-config
          configMap: {name: controller-slo}
        - name: slo-store
          emptyDir: {}
