{{- include "claimdesk.check" . }}
{{- $name := include "claimdesk.name" . }}
{{- $postgres := .Values.database.existingSecret }}
{{- $prices := or .Values.prices.file .Values.prices.existingConfigMap }}
{{- $repository := required "image.repository: build the Dockerfile, and name the image here" .Values.image.repository }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  {{- include "claimdesk.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    {{- if and $postgres (not (include "claimdesk.sandbox" .)) }}
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
    {{- else }}
    # The volume and the sandbox are each for one process.
    type: Recreate
    {{- end }}
  selector:
    matchLabels:
      {{- include "claimdesk.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "claimdesk.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        checksum/config: {{ list .Values.config .Values.files | toJson | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "claimdesk.serviceAccount" . | quote }}
      enableServiceLinks: false
      # The pause before the signal, and the 20 s in which the service finishes what it has begun.
      terminationGracePeriodSeconds: 30
      securityContext:
        {{- $fixed := dict "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault") }}
        {{- merge $fixed .Values.podSecurityContext | toYaml | nindent 8 }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ . | quote }}
        {{- end }}
      {{- end }}
      {{- range $key := list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values $key }}
      {{- dict $key . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "claimdesk.selector" . | nindent 14 }}
      containers:
        - name: claimdesk
          image: {{ printf "%s:%s" $repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [serve, --config, /etc/claimdesk/config/claimdesk.toml]
          env:
            - {name: CLAIMDESK_LISTEN, value: {{ .Values.service.ipv6 | ternary "[::]:8080" "0.0.0.0:8080" | quote }}}
            - {name: CLAIMDESK_DATA_DIR, value: /var/lib/claimdesk}
            - {name: CLAIMDESK_LOG_FORMAT, value: {{ .Values.log.format }}}
            - {name: CLAIMDESK_LOG, value: {{ .Values.log.filter | quote }}}
            - {name: CLAIMDESK_POLICIES, value: '["/etc/claimdesk/policies"]'}
            {{- if $prices }}
            - {name: CLAIMDESK_PRICES, value: /etc/claimdesk/prices/prices.yaml}
            {{- end }}
            {{- if $postgres }}
            - name: CLAIMDESK_DATABASE__URL__FILE
              value: /etc/claimdesk/database/url
            {{- end }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          # A migration may take minutes.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Calls keep coming until every proxy has heard that the pod is going.
            preStop:
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          # Whole folders, since the kubelet never updates a subPath.
          volumeMounts:
            - {name: data, mountPath: /var/lib/claimdesk}
            - {name: tmp, mountPath: /tmp}
            - {name: config, mountPath: /etc/claimdesk/config, readOnly: true}
            - {name: policies, mountPath: /etc/claimdesk/policies, readOnly: true}
            {{- if $prices }}
            - {name: prices, mountPath: /etc/claimdesk/prices, readOnly: true}
            {{- end }}
            {{- if $postgres }}
            - {name: database, mountPath: /etc/claimdesk/database, readOnly: true}
            {{- end }}
            {{- range $index, $secret := .Values.secrets }}
            - {name: secret-{{ $index }}, mountPath: /run/secrets/{{ $secret }}, readOnly: true}
            {{- end }}
      volumes:
        - name: data
          {{- if $postgres }}
          emptyDir: {}
          {{- else }}
          persistentVolumeClaim: {claimName: {{ .Values.persistence.existingClaim | default $name | quote }}}
          {{- end }}
        # kustomize and helm work here. It is on disk, so that it does not count as memory.
        - name: tmp
          emptyDir: {}
        - name: config
          configMap: {name: {{ $name }}}
        - name: policies
          configMap: {name: {{ .Values.policies.existingConfigMap | default (printf "%s-policies" $name) | quote }}}
        {{- if $prices }}
        - name: prices
          configMap: {name: {{ .Values.prices.existingConfigMap | default (printf "%s-prices" $name) | quote }}}
        {{- end }}
        {{- if $postgres }}
        - name: database
          secret:
            secretName: {{ $postgres | quote }}
            items: [{key: {{ .Values.database.key | quote }}, path: url}]
        {{- end }}
        {{- range $index, $secret := .Values.secrets }}
        - name: secret-{{ $index }}
          secret: {secretName: {{ $secret | quote }}}
        {{- end }}
