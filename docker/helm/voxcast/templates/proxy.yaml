{{- if .Values.haproxy.enabled }}
{{- $name := printf "%s-proxy" (include "voxcast.name" .) }}
{{- $config := include "voxcast.haproxyConfig" . }}
{{- $tls := .Values.haproxy.tlsSecret }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- include "voxcast.labels" (list . "proxy") | nindent 4 }}
data:
  haproxy.cfg: | {{- $config | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "voxcast.labels" (list . "proxy") | nindent 4 }}
spec:
  replicas: {{ .Values.haproxy.replicas }}
  selector:
    matchLabels: {{- include "voxcast.selector" (list . "proxy") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "voxcast.labels" (list . "proxy") | nindent 8 }}
      annotations:
        checksum/config: {{ sha256sum $config | quote }}
    spec:
      {{- include "voxcast.podBasics" . | nindent 6 }}
      securityContext: {runAsUser: 10001, runAsGroup: 10001}
      containers:
        - name: haproxy
          image: {{ .Values.haproxy.image | quote }}
          command: [haproxy, -W, -db, -f, /etc/proxy/haproxy.cfg]
          env:
            - {name: PROXY_BIND, value: ":8080"}
            - {name: PROXY_CERTIFICATE, value: {{ if $tls }}/etc/certificate/tls.pem{{ else }}none{{ end }}}
            - {name: PROXY_CROWD, value: {{ .Values.haproxy.crowd | int | quote }}}
          ports:
            - {name: web, containerPort: 8080}
          {{- /* A proxy is ready once it reaches a server, so that a new one takes over only then. */}}
          readinessProbe:
            httpGet: {path: /readyz, port: web, scheme: {{ if $tls }}HTTPS{{ else }}HTTP{{ end }}}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            tcpSocket: {port: web}
          resources: {{- toYaml .Values.haproxy.resources | nindent 12 }}
          securityContext: {{- include "voxcast.containerSecurity" . | nindent 12 }}
          volumeMounts:
            - {name: config, mountPath: /etc/proxy, readOnly: true}
            {{- if $tls }}
            - {name: certificate, mountPath: /etc/certificate, readOnly: true}
            {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ $name }}}
        {{- if $tls }}
        - name: certificate
          secret:
            secretName: {{ $tls | quote }}
            items:
              - {key: tls.crt, path: tls.pem}
              - {key: tls.key, path: tls.pem.key}
        {{- end }}
{{- end }}
