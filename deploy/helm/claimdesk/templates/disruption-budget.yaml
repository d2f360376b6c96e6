{{- /* With one replica, a budget could only keep its node from being drained. */}}
{{- if gt (int .Values.replicas) 1 }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "claimdesk.name" . }}
  {{- include "claimdesk.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "claimdesk.selector" . | nindent 6 }}
{{- end }}
