apiVersion: v1
kind: Service
metadata:
  name: {{ include "voxcast.name" . }}
  labels: {{- include "voxcast.labels" (list . "entry") | nindent 4 }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "voxcast.selector" (list . (ternary "proxy" "server" .Values.haproxy.enabled)) | nindent 4 }}
  ports:
    - {name: web, port: {{ .Values.service.port }}, targetPort: 8080}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "voxcast.name" . }}-servers
  labels: {{- include "voxcast.labels" (list . "server") | nindent 4 }}
spec:
  clusterIP: None
  # Every pod is published, because HAProxy's own checks notice a change sooner than DNS does.
  publishNotReadyAddresses: true
  selector: {{- include "voxcast.selector" (list . "server") | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
