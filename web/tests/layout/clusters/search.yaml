# Two environments apply one folder, and neither has an overlay.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: { name: search, namespace: argocd }
spec:
  generators:
    - list: { elements: [{ env: dev }, { env: prod }] }
  template:
    metadata: { name: "search-{{env}}" }
    spec:
      source: { repoURL: https://git.example.com/repo.git, path: apps/search }
      destination: { server: https://kubernetes.default.svc, namespace: "search-{{env}}" }
