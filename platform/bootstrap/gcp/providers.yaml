# The providers for Google Cloud. They prove who they are with a short-lived token of this service
# account, so there is no key to keep.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: provider-gcp
  namespace: crossplane-system
---
# Set the project's number, the pool and its provider. The provider must allow the audience
# "crossplane".
apiVersion: v1
kind: ConfigMap
metadata:
  name: provider-gcp
  namespace: crossplane-system
data:
  federation.json: |
    {
      "type": "external_account",
      "audience": "//iam.googleapis.com/projects/000000000000/locations/global/workloadIdentityPools/crossplane/providers/management-cluster",
      "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
      "token_url": "https://sts.googleapis.com/v1/token",
      "credential_source": {"file": "/var/run/identity/token"}
    }
---
apiVersion: pkg.crossplane.io/v1beta1
kind: DeploymentRuntimeConfig
metadata:
  name: provider-gcp
spec:
  deploymentTemplate:
    spec:
      selector: {}
      template:
        spec:
          serviceAccountName: provider-gcp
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
                      audience: crossplane
                  - configMap:
                      name: provider-gcp
---
apiVersion: pkg.crossplane.io/v1
kind: Provider
metadata:
  name: crossplane-contrib-provider-family-gcp
spec:
  package: xpkg.crossplane.io/crossplane-contrib/provider-family-gcp:v3.0.0
  runtimeConfigRef: {name: provider-gcp}
---
apiVersion: pkg.crossplane.io/v1
kind: Provider
metadata:
  name: crossplane-contrib-provider-gcp-compute
spec:
  package: xpkg.crossplane.io/crossplane-contrib/provider-gcp-compute:v3.0.0
  runtimeConfigRef: {name: provider-gcp}
---
apiVersion: pkg.crossplane.io/v1
kind: Provider
metadata:
  name: crossplane-contrib-provider-gcp-servicenetworking
spec:
  package: xpkg.crossplane.io/crossplane-contrib/provider-gcp-servicenetworking:v3.0.0
  runtimeConfigRef: {name: provider-gcp}
---
apiVersion: pkg.crossplane.io/v1
kind: Provider
metadata:
  name: crossplane-contrib-provider-gcp-sql
spec:
  package: xpkg.crossplane.io/crossplane-contrib/provider-gcp-sql:v3.0.0
  runtimeConfigRef: {name: provider-gcp}
