namespace: orders-prod
resources:
  - ../base
