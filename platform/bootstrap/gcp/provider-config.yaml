# Set the project. Grant its roles to the pool's subject
# system:serviceaccount:crossplane-system:provider-gcp.
apiVersion: gcp.m.upbound.io/v1beta1
kind: ClusterProviderConfig
metadata:
  name: default
spec:
  projectID: example-project
  credentials:
    source: Filesystem
    fs:
      path: /var/run/identity/federation.json
