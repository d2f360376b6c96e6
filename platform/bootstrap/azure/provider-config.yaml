# Set the three ids. The identity needs a federated credential for the management cluster's OIDC
# issuer and the subject system:serviceaccount:crossplane-system:provider-azure.
apiVersion: azure.m.upbound.io/v1beta1
kind: ClusterProviderConfig
metadata:
  name: default
spec:
  tenantID: 00000000-0000-0000-0000-000000000000
  subscriptionID: 00000000-0000-0000-0000-000000000000
  clientID: 00000000-0000-0000-0000-000000000000
  oidcTokenFilePath: /var/run/identity/token
  credentials:
    source: OIDCTokenFile
