apiVersion: platform.example.com/v1alpha1
kind: ValkeyCache
metadata:
  name: results
spec:
  region: eu-west-1
