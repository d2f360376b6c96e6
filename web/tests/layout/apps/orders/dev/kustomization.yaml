namespace: orders-dev
resources:
  - ../base
