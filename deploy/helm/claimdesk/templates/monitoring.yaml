{{- $name := include "claimdesk.name" . }}
{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  {{- include "claimdesk.metadata" . | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "claimdesk.selector" . | nindent 6 }}
  endpoints:
    - {port: http, path: /metrics, interval: {{ .Values.serviceMonitor.interval | quote }}}
{{- end }}
{{- if .Values.alerts.enabled }}
{{- $ours := printf `namespace="%s", service="%s"` .Release.Namespace $name }}
{{- $failed := printf `claimdesk_requests_ended_total{%s, phase="failed"}` $ours }}
{{- $failing := printf `claimdesk_resource_failures_total{%s}` $ours }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  {{- include "claimdesk.metadata" . | nindent 2 }}
    {{- with .Values.alerts.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  groups:
    - name: claimdesk
      rules:
        - alert: ClaimdeskDown
          expr: absent(up{ {{- $ours -}} } == 1)
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No replica answers.
        - alert: ClaimdeskRulesStale
          expr: max(claimdesk_rules_stale{ {{- $ours -}} }) == 1
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: A file of policies or prices cannot be read, so the last good set is in force.
        - alert: ClaimdeskPullRequestsSlow
          expr: >-
            histogram_quantile(0.9, sum by (le)
              (rate(claimdesk_request_phase_seconds_bucket{ {{- $ours -}} , phase="queued"}[30m]))) > 120
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: Pull requests take minutes to open. Run claimdesk doctor.
        # A series begins at 1, which increase() would miss.
        - alert: ClaimdeskRequestsFailed
          expr: >-
            sum by (product) (({{ $failed }} unless {{ $failed }} offset 30m) or increase({{ $failed }}[30m])) > 0
          labels: {severity: warning}
          annotations:
            summary: {{ "Requests for {{ $labels.product }} have failed after they were accepted." }}
        - alert: ClaimdeskResourcesFailing
          expr: >-
            sum by (provider, cause) (({{ $failing }} unless {{ $failing }} offset 30m) or increase({{ $failing }}[30m])) >= 3
          labels: {severity: warning}
          annotations:
            summary: {{ "Several resources have begun to fail on {{ $labels.provider }}, with the cause {{ $labels.cause }}." }}
{{- end }}
