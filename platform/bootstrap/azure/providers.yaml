# The providers for Azure. They prove who they are with a short-lived token of this service
# account, so there is no key to keep.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: provider-azure
  namespace: crossplane-system
---
apiVersion: pkg.crossplane.io/v1beta1
kind: DeploymentRuntimeConfig
metadata:
  name: provider-azure
spec:
  deploymentTemplate:
    spec:
      selector: {}
      template:
        spec:
          serviceAccountName: provider-azure
          containers:
            - name: package-runtime
              volumeMounts:
                - {name: identity, mountPath: /var/run/identity, readOnly: true}
          volumes:
            - name: identity
              projected:
                sources:
                  - serviceAccountToken:
                      path: token
                      audience: api://AzureADTokenExchange
---
apiVersion: pkg.crossplane.io/v1
kind: Provider
metadata:
  name: crossplane-contrib-provider-family-azure
spec:
  package: xpkg.crossplane.io/crossplane-contrib/provider-family-azure:v2.7.0
  runtimeConfigRef: {name: provider-azure}
---
apiVersion: pkg.crossplane.io/v1
kind: Provider
metadata:
  name: crossplane-contrib-provider-azure-dbforpostgresql
spec:
  package: xpkg.crossplane.io/crossplane-contrib/provider-azure-dbforpostgresql:v2.7.0
  runtimeConfigRef: {name: provider-azure}
---
apiVersion: pkg.crossplane.io/v1
kind: Provider
metadata:
  name: crossplane-contrib-provider-azure-network
spec:
  package: xpkg.crossplane.io/crossplane-contrib/provider-azure-network:v2.7.0
  runtimeConfigRef: {name: provider-azure}
