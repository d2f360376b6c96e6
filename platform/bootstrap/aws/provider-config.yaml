# Set the role. It must trust the management cluster's OIDC issuer for the subject
# system:serviceaccount:crossplane-system:provider-aws.
apiVersion: aws.m.upbound.io/v1beta1
kind: ClusterProviderConfig
metadata:
  name: default
spec:
  credentials:
    source: WebIdentity
    webIdentity:
      roleARN: arn:aws:iam::000000000000:role/crossplane
      tokenConfig:
        source: Filesystem
        fs:
          path: /var/run/identity/token
