apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "claimdesk.name" . }}
  {{- include "claimdesk.metadata" . | nindent 2 }}
data:
  claimdesk.toml: {{ .Values.config | quote }}
  {{- range $name, $text := .Values.files }}
  {{ $name | quote }}: {{ $text | quote }}
  {{- end }}
{{- if not .Values.policies.existingConfigMap }}
---
# Also when it is empty, so that the first policy needs no restart either.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "claimdesk.name" . }}-policies
  {{- include "claimdesk.metadata" . | nindent 2 }}
{{- with .Values.policies.files }}
data:
  {{- range $name, $text := . }}
  {{ $name | quote }}: {{ $text | quote }}
  {{- end }}
{{- end }}
{{- end }}
{{- if .Values.prices.file }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "claimdesk.name" . }}-prices
  {{- include "claimdesk.metadata" . | nindent 2 }}
data:
  prices.yaml: {{ .Values.prices.file | quote }}
{{- end }}
