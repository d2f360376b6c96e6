# Flux applies the claims repository. Set its URL. Use this file or argocd.yaml.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: claims
  namespace: flux-system
spec:
  url: https://git.example.com/platform/claims.git
  ref:
    branch: main
  # Made with `flux create secret git claims`. Take this out for a public repository.
  secretRef:
    name: claims
  interval: 1m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: claims
  namespace: flux-system
spec:
  sourceRef:
    kind: GitRepository
    name: claims
  path: ./claims
  interval: 10m
  retryInterval: 1m
  serviceAccountName: claims
  # A merged deletion must delete. Deleting this Kustomization must not.
  prune: true
  deletionPolicy: Orphan
  # Forcing would answer a refused change by deleting the resource and making it again.
  force: false
  # One slow or broken resource must not hold back the revision for everyone.
  wait: false
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: claims
  namespace: flux-system
---
# The repository can hold the platform's products, and nothing else.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: platform:apply-claims
rules:
  - apiGroups: [platform.example.com]
    resources: ["*"]
    verbs: [get, list, watch, create, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: platform:apply-claims
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: platform:apply-claims
subjects:
  - {kind: ServiceAccount, name: claims, namespace: flux-system}
