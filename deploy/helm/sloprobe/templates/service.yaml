apiVersion: v1
kind: Service
{{ include "sloprobe.metadata" (dict "root" . "annotations" .Values.service.annotations) }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "sloprobe.selector" . | nindent 4 }}
  ports:
    - {name: web, port: {{ int .Values.ports.web }}, targetPort: web}
    - {name: health, port: {{ int .Values.ports.health }}, targetPort: health}
---
# Gives each pod a name of its own, lists the peers, and is what the ServiceMonitor scrapes.
apiVersion: v1
kind: Service
{{ include "sloprobe.metadata" (dict "root" . "suffix" "-pods" "component" "pods") }}
spec:
  clusterIP: None
  # A retiring pod is not ready until its peers have found it and taken its history.
  publishNotReadyAddresses: true
  selector:
    {{- include "sloprobe.selector" . | nindent 4 }}
  ports:
    - {name: web, port: {{ int .Values.ports.web }}, targetPort: web}
    - {name: health, port: {{ int .Values.ports.health }}, targetPort: health}
