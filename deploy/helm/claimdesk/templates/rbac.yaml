{{- $account := include "claimdesk.serviceAccount" . }}
{{- /* These names are the cluster's, so two releases in different namespaces must not share one. */}}
{{- $name := printf "%s:%s" (include "claimdesk.name" .) .Release.Namespace }}
{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $account | quote }}
  {{- include "claimdesk.metadata" . | nindent 2 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- if .Values.rbac.create }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "claimdesk.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [namespaces, events], verbs: [get, list, watch]}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list, watch]}
  - {apiGroups: [apiextensions.crossplane.io], resources: [compositeresourcedefinitions, compositions, compositionrevisions, environmentconfigs, usages], verbs: [get, list, watch]}
  - {apiGroups: [pkg.crossplane.io], resources: [functionrevisions], verbs: [get, list, watch]}
  - {apiGroups: [protection.crossplane.io], resources: [usages, clusterusages], verbs: [get, list, watch]}
  - {apiGroups: [argoproj.io], resources: [applications, applicationsets], verbs: [get, list, watch]}
  - {apiGroups: [kustomize.toolkit.fluxcd.io], resources: [kustomizations], verbs: [get, list, watch]}
  - {apiGroups: [helm.toolkit.fluxcd.io], resources: [helmreleases], verbs: [get, list, watch]}
  - {apiGroups: [source.toolkit.fluxcd.io], resources: [gitrepositories], verbs: [get, list, watch]}
  {{- /* A rule with no names would cover every ConfigMap. */}}
  {{- with .Values.rbac.configMaps }}
  - {apiGroups: [""], resources: [configmaps], resourceNames: {{ toJson . }}, verbs: [get, list, watch]}
  {{- end }}
  {{- with .Values.rbac.apiGroups }}
  - {apiGroups: {{ toJson . }}, resources: ["*"], verbs: [get, list, watch]}
  {{- end }}
  {{- range .Values.rbac.extraRules }}
  - {apiGroups: {{ toJson .apiGroups }}, resources: {{ toJson .resources }}, verbs: [get, list, watch]}
  {{- end }}
{{- $roles := dict $name $name }}
{{- if .Values.rbac.crossplaneView }}
{{- $_ := set $roles (printf "%s:crossplane-view" $name) "crossplane-view" }}
{{- end }}
{{- range $binding, $role := $roles }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $binding }}
  labels:
    {{- include "claimdesk.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $role | quote }}}
subjects:
  - {kind: ServiceAccount, name: {{ $account | quote }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
{{- end }}
