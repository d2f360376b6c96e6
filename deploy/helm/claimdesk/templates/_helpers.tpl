{{/* Short enough for the suffixes that other objects add. */}}
{{- define "claimdesk.name" -}}
{{- $name := contains "claimdesk" .Release.Name | ternary .Release.Name (printf "%s-claimdesk" .Release.Name) -}}
{{- $name | trunc 53 | trimSuffix "-" -}}
{{- end -}}

{{- define "claimdesk.selector" -}}
app.kubernetes.io/name: claimdesk
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "claimdesk.labels" -}}
{{ include "claimdesk.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* The metadata of an object in the release's namespace. It ends inside the labels. */}}
{{- define "claimdesk.metadata" -}}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "claimdesk.labels" . | nindent 2 }}
{{- end -}}

{{- define "claimdesk.serviceAccount" -}}
{{- if .Values.serviceAccount.create -}}
{{- .Values.serviceAccount.name | default (include "claimdesk.name" .) -}}
{{- else -}}
{{- required "serviceAccount.name: name the account to use, since serviceAccount.create is false" .Values.serviceAccount.name -}}
{{- end -}}
{{- end -}}

{{/* Empty unless a control plane is simulated, which only one process at a time can do. */}}
{{- define "claimdesk.sandbox" -}}
{{- regexFind `(?m)^[^#\n]*\bsandbox[ \t]*=[ \t]*true` .Values.config -}}
{{- end -}}

{{/* The rules that span several values, which the schema cannot put into words. */}}
{{- define "claimdesk.check" -}}
{{- $config := required "config: give the text of claimdesk.toml, with --set-file config=FILE" .Values.config -}}
{{- with regexFind `(?m)^\x{feff}?[ \t]*((listen|data_dir|log_format|policies|prices|database(\.url)?)[ \t]*=|\[database\])` $config -}}
  {{- fail (printf "config: take out %q, since the chart sets that from its own values" (trim .)) -}}
{{- end -}}
{{- if gt (int .Values.replicas) 1 -}}
  {{- if not .Values.database.existingSecret -}}
    {{- fail "replicas: more than one needs PostgreSQL; set database.existingSecret" -}}
  {{- end -}}
  {{- if include "claimdesk.sandbox" . -}}
    {{- fail "replicas: the sandbox is for a single replica" -}}
  {{- end -}}
{{- end -}}
{{- if and .Values.database.existingSecret (regexMatch `(?m)^[^#\n]*\bforge[ \t]*=[ \t]*.builtin` $config) -}}
  {{- fail "config: the built-in forge needs the volume, which there is only without database.existingSecret" -}}
{{- end -}}
{{- if hasKey .Values.files "claimdesk.toml" -}}
  {{- fail "files: claimdesk.toml is given in config" -}}
{{- end -}}
{{- if and .Values.policies.files .Values.policies.existingConfigMap -}}
  {{- fail "policies: give either files or existingConfigMap" -}}
{{- end -}}
{{- if and .Values.prices.file .Values.prices.existingConfigMap -}}
  {{- fail "prices: give either file or existingConfigMap" -}}
{{- end -}}
{{- range .Values.rbac.extraRules -}}
  {{- if and (has "" .apiGroups) (has "secrets" .resources) -}}
    {{- fail "rbac.extraRules: Claimdesk never reads Secrets" -}}
  {{- end -}}
{{- end -}}
{{- if and .Values.alerts.enabled (not .Values.serviceMonitor.enabled) -}}
  {{- fail "alerts.enabled: the rules go by the labels of the ServiceMonitor, so enable that too" -}}
{{- end -}}
{{- end -}}
