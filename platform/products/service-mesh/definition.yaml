apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: servicemeshes.platform.example.com
  annotations:
    claimdesk.io/title: Service mesh
    claimdesk.io/description: Istio in ambient mode on a RegionalCluster, with certificates from an AWS Private CA.
    claimdesk.io/aliases: mesh, istio
    claimdesk.io/tags: aws, kubernetes, network
    claimdesk.io/references: spec.cluster=regionalcluster
    claimdesk.io/per-environment: spec.environment, spec.trustDomain
    claimdesk.io/holds-data: "false"
    claimdesk.io/unique: spec.cluster+metadata.namespace
spec:
  group: platform.example.com
  scope: Namespaced
  names:
    kind: ServiceMesh
    plural: servicemeshes
  defaultCompositionRef:
    name: service-mesh-aws
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
      additionalPrinterColumns:
        - {name: Cluster, type: string, jsonPath: .spec.cluster}
        - {name: Istio, type: string, jsonPath: .spec.istioVersion}
      schema:
        openAPIV3Schema:
          type: object
          description: Istio in ambient mode on a RegionalCluster, with certificates from an AWS Private CA.
          properties:
            spec:
              type: object
              description: What is wanted.
              required: [region, cluster]
              properties:
                region:
                  type: string
                  description: The AWS region, which must be the cluster's. It cannot change.
                  example: eu-west-1
                  maxLength: 32
                  pattern: '^[a-z]{2}(-[a-z]+)+-[0-9]$'
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: region cannot change
                cluster:
                  type: string
                  description: The RegionalCluster in this namespace that gets the mesh. It cannot change.
                  example: prod-eu-west-1
                  maxLength: 63
                  pattern: '^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$'
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: cluster cannot change
                environment:
                  type: string
                  description: The stage that this serves, which becomes a tag.
                  enum: [development, staging, production]
                  default: development
                istioVersion:
                  type: string
                  description: The version of Istio's charts. Raise it by one minor version at a time.
                  default: 1.30.3
                  maxLength: 10
                  pattern: '^1\.(29|[3-9][0-9])\.[0-9]+$'
                trustDomain:
                  type: string
                  description: The domain in every workload's SPIFFE identity. It cannot change.
                  default: cluster.local
                  maxLength: 63
                  pattern: '^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$'
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: trustDomain cannot change
                mtls:
                  type: string
                  description: With strict, workloads in the mesh refuse plain text. Permissive is for moving in.
                  enum: [strict, permissive]
                  default: strict
                tags:
                  type: object
                  description: >-
                    More tags for every cloud resource. The platform's own tags win over these. A value may hold
                    what every cloud takes: letters, digits, spaces and _.:/=+@-
                  maxProperties: 10
                  additionalProperties:
                    type: string
                    maxLength: 256
                    pattern: '^[\p{L}\p{N} _.:/=+@-]*$'
                  x-kubernetes-validations:
                    - rule: self.all(key, key.matches('^[A-Za-z0-9][A-Za-z0-9_.:/-]{0,62}$') && !key.startsWith('aws:'))
                      message: a tag's key has 1 to 63 letters, digits and _.:/- and does not begin with "aws:"
            status:
              type: object
              description: What exists.
              properties:
                certificateAuthorityArn:
                  type: string
                  description: The private CA that signs the certificates of workloads.
                clusterName:
                  type: string
                  description: The cluster's name in EKS.
                endpoint:
                  type: string
                  description: The address of the control plane inside the cluster, once it runs.
