{{- if not .Values.auth.existingSecret }}
{{- $name := include "voxcast.name" . }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace $name).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "voxcast.labels" (list . "server") | nindent 4 }}
data:
  {{- range $key, $given := dict "token" .Values.auth.token "view-token" .Values.auth.viewToken }}
  {{ $key }}: {{ coalesce (b64enc $given) (get $kept $key) (randAlphaNum 40 | b64enc) | quote }}
  {{- end }}
{{- else if or .Values.auth.token .Values.auth.viewToken }}
{{- fail "auth.existingSecret does not go with auth.token or auth.viewToken" }}
{{- end }}
