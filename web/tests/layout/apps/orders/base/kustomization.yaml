resources:
  - db.yaml
