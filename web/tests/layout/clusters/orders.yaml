# Production names its variables. Development takes them from a Secret, so they are unknown there.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: orders-dev
  namespace: flux-system
spec:
  interval: 10m
  prune: true
  sourceRef: { kind: GitRepository, name: flux-system }
  path: ./apps/orders/dev
  postBuild:
    substituteFrom:
      - { kind: Secret, name: orders }
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: orders-prod
  namespace: flux-system
spec:
  interval: 10m
  prune: true
  sourceRef: { kind: GitRepository, name: flux-system }
  path: ./apps/orders/prod
  postBuild:
    substitute: { retention: "30", standby: "true", subnet: subnet-0c, centre: shop }
