apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: trafficpolicies.platform.example.com
  annotations:
    claimdesk.io/title: Traffic policy
    claimdesk.io/description: One host name for several regions, with health checks and failover, on Route 53 or Global Accelerator.
    claimdesk.io/aliases: traffic, failover, dns
    claimdesk.io/tags: aws, network, multi-region
    claimdesk.io/per-environment: spec.environment, spec.activeRegion, spec.targets
    claimdesk.io/holds-data: "false"
    claimdesk.io/unique: spec.hostname+spec.hostedZoneId
spec:
  group: platform.example.com
  scope: Namespaced
  names:
    kind: TrafficPolicy
    plural: trafficpolicies
  defaultCompositionRef:
    name: traffic-policy-aws
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
      additionalPrinterColumns:
        - {name: Hostname, type: string, jsonPath: .spec.hostname}
        - {name: Mode, type: string, jsonPath: .spec.mode}
        - {name: Active, type: string, jsonPath: .spec.activeRegion}
      schema:
        openAPIV3Schema:
          type: object
          description: One host name for several regions, with health checks and failover, on Route 53 or Global Accelerator.
          properties:
            spec:
              type: object
              description: What is wanted.
              required: [hostname, hostedZoneId, targets]
              x-kubernetes-validations:
                - rule: "self.mode == 'active-passive' ? has(self.activeRegion) : !has(self.activeRegion)"
                  message: active-passive needs an activeRegion, and active-active takes none
                  fieldPath: .activeRegion
                - rule: "!has(self.activeRegion) || self.targets.exists(target, target.region == self.activeRegion)"
                  message: activeRegion must be the region of a target
                  fieldPath: .activeRegion
                - rule: self.targets.exists(target, target.weight > 0)
                  message: at least one target must have a weight above 0
                  fieldPath: .targets
                - rule: self.targets.all(target, target.weight > 0 || !has(self.activeRegion) || target.region != self.activeRegion)
                  message: the target in activeRegion must have a weight above 0
                  fieldPath: .activeRegion
                - rule: "self.targets.all(target, self.routing == 'accelerator' ? has(target.loadBalancerArn) : has(target.hostname))"
                  message: every target needs a hostname, or a loadBalancerArn when routing is accelerator
                  fieldPath: .targets
                - rule: self.targets.all(target, !has(target.loadBalancerArn) || target.loadBalancerArn.contains(':' + target.region + ':'))
                  message: a target's load balancer must be in its region
                  fieldPath: .targets
                - rule: self.routing != 'accelerator' || self.mode == 'active-passive' || self.failover == 'automatic'
                  message: Global Accelerator always fails over between active regions, so manual needs active-passive
                  fieldPath: .failover
              properties:
                hostname:
                  type: string
                  description: The name that clients use. It lies below the top of the hosted zone, and cannot change.
                  example: app.example.com
                  maxLength: 200
                  pattern: '^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?\.)+[a-z]([-a-z0-9]{0,61}[a-z0-9])?$'
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: hostname cannot change
                hostedZoneId:
                  type: string
                  description: The Route 53 zone that holds the name. It cannot change.
                  example: Z0123456789EXAMPLE
                  maxLength: 32
                  pattern: '^Z[A-Z0-9]+$'
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: hostedZoneId cannot change
                routing:
                  type: string
                  description: >-
                    How clients are shared among the regions that serve: by weight or by latency in DNS, or to
                    the nearest one through Global Accelerator's fixed addresses. It cannot change.
                  enum: [weighted, latency, accelerator]
                  default: weighted
                  maxLength: 16
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: routing cannot change, because Route 53 refuses two kinds of record under one name
                mode:
                  type: string
                  description: With active-active all targets serve. With active-passive, activeRegion serves and the others stand by.
                  enum: [active-active, active-passive]
                  default: active-active
                  maxLength: 16
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: mode cannot change, because Route 53 refuses two kinds of record under one name
                activeRegion:
                  type: string
                  description: The region that serves in active-passive mode. Change it to move the traffic.
                  maxLength: 32
                  pattern: '^[a-z]{2}(-[a-z]+)+-[0-9]$'
                failover:
                  type: string
                  description: >-
                    With automatic, traffic leaves a region whose health check fails. With manual, it moves only
                    when activeRegion or a weight is changed.
                  enum: [automatic, manual]
                  default: automatic
                targets:
                  type: array
                  description: Where the application runs, one entry for each region.
                  example:
                    - {region: eu-west-1, hostname: eu-west-1.ingress.example.com}
                    - {region: us-east-1, hostname: us-east-1.ingress.example.com}
                  minItems: 2
                  maxItems: 10
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [region]
                  items:
                    type: object
                    required: [region]
                    properties:
                      region:
                        type: string
                        description: The AWS region of the target.
                        example: eu-west-1
                        maxLength: 32
                        pattern: '^[a-z]{2}(-[a-z]+)+-[0-9]$'
                      hostname:
                        type: string
                        description: The public host name of the region's load balancer, for weighted and latency routing.
                        maxLength: 253
                        pattern: '^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?\.)+[a-z]([-a-z0-9]{0,61}[a-z0-9])?$'
                      loadBalancerArn:
                        type: string
                        description: The region's application or network load balancer, for accelerator routing.
                        maxLength: 256
                        pattern: '^arn:aws:elasticloadbalancing:[-a-z0-9]+:[0-9]{12}:loadbalancer/(app|net)/[-A-Za-z0-9]+/[0-9a-f]+$'
                      weight:
                        type: integer
                        description: >-
                          The target's share under weighted routing, and the percentage of its nearest clients
                          that it takes under accelerator routing. Under any routing, 0 drains it.
                        default: 100
                        minimum: 0
                        maximum: 100
                healthCheck:
                  type: object
                  description: How Route 53 probes each target. Global Accelerator follows the load balancer's own checks instead.
                  default: {}
                  properties:
                    protocol:
                      type: string
                      description: The protocol of the probe.
                      enum: [HTTPS, HTTP, TCP]
                      default: HTTPS
                    port:
                      type: integer
                      description: The port of the probe.
                      default: 443
                      minimum: 1
                      maximum: 65535
                    path:
                      type: string
                      description: The path that must answer with 2xx or 3xx. TCP ignores it.
                      default: /healthz
                      maxLength: 255
                      pattern: '^/[!-~]*$'
                    failureThreshold:
                      type: integer
                      description: How many probes in a row, ten seconds apart, must fail.
                      default: 3
                      minimum: 1
                      maximum: 10
                ports:
                  type: array
                  description: The TCP ports on which Global Accelerator listens.
                  default: [443]
                  minItems: 1
                  maxItems: 10
                  x-kubernetes-list-type: set
                  items:
                    type: integer
                    minimum: 1
                    maximum: 65535
                ttlSeconds:
                  type: integer
                  description: How long resolvers may keep an answer, which delays a failover in DNS by as much.
                  default: 30
                  minimum: 5
                  maximum: 3600
                environment:
                  type: string
                  description: The stage that this serves, which becomes a tag.
                  enum: [development, staging, production]
                  default: development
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
                endpoint:
                  type: string
                  description: The name that clients use, once its records exist.
                acceleratorHostname:
                  type: string
                  description: Global Accelerator's own host name.
                addresses:
                  type: array
                  description: Global Accelerator's fixed addresses.
                  items:
                    type: string
