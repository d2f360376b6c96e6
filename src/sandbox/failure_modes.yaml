# The values of sandbox.claimdesk.io/fail. docs/sandbox.md describes them for users.

# The cloud refuses to create or update a managed resource.
- names: [subnet-not-found, SubnetNotFound]
  effect: refused
  leaf: link
  ends: {value: [subnet]}
  message: 'api error SubnetNotFound: the subnet ID "{value}" does not exist'
  placeholder: subnet-00000000
- names: [capacity]
  effect: refused
  ends: {value: [instancetype, instanceclass, nodetype, machinetype, sku, size, tier]}
  message: 'api error InsufficientInstanceCapacity: there is no capacity for "{value}" in this zone'
  placeholder: m7i.large
- names: [invalid-parameter]
  effect: refused
  ends: {value: [size, type, class, version, '']}
  message: 'api error InvalidParameterValue: invalid value "{value}" for parameter "{field}"'
- names: [peering-timeout]
  effect: refused
  leaf: link
  ends: companion
  message: >-
    waiting for VPC Peering Connection (pcx-00000000): timeout while waiting for state to become
    'active' (last state: 'pending-acceptance')
- names: [not-found-dependency]
  effect: refused
  ends: companion
  message: 'api error DBParameterGroupNotFound: the parameter group "simulated" does not exist'
- names: [permission]
  effect: refused
  message: 'api error AccessDenied: the provider is not authorized to perform: sandbox:PutInstance'
- names: [api-disabled]
  effect: refused
  message: 'googleapi: Error 403: the API is switched off for this project, accessNotConfigured'
- names: [quota]
  effect: refused
  message: 'api error InstanceQuotaExceeded: the account has all the instances that it may have'
- names: [name-conflict]
  effect: refused
  message: 'api error InstanceAlreadyExists: an instance with this name already exists'
- names: [throttling]
  effect: refused
  message: 'api error Throttling: Rate exceeded'
- names: [transient]
  effect: refused
  message: 'api error OperationInProgress: another operation is in progress'
- names: [provider-bug]
  effect: refused
  message: 'recovered from panic: runtime error: invalid memory address or nil pointer dereference'
- names: [unknown]
  effect: refused
  message: the simulated cloud gives no reason
- names: [immutable-field]
  effect: refused
  ends: revert
  message: >-
    refuse to update the external resource because the following update requires replacing it:
    cannot change the value of the argument "{field}" from "{old}" to "{value}"

# The provider does not get as far as the cloud.
- names: [credentials]
  effect: {error: CannotConnectToProvider}
  message: 'connect failed: cannot get terraform setup: cannot get credentials secret: Secret "cloud" not found'
- names: [provider-config]
  effect: {error: CannotConnectToProvider}
  message: 'connect failed: cannot get terraform setup: ProviderConfig.simulated.claimdesk.io "default" not found'
- names: [waiting-on-reference]
  effect: {error: CannotResolveResourceReferences}
  message: 'cannot resolve references: mg.Spec.ForProvider.VPCID: referenced field was empty (referenced resource may not yet be ready)'
- names: [create-result-unknown]
  effect: {error: CannotInitializeManagedResource}
  message: cannot determine creation result - remove the crossplane.io/external-create-pending annotation if it is safe to proceed

# The composite cannot be composed.
- names: [composition]
  effect: uncomposed
  message: 'cannot compose resources: pipeline step "render" returned a fatal result: simulated failure'
- names: [function-unavailable]
  effect: uncomposed
  message: 'cannot compose resources: cannot run Composition pipeline step "render": cannot run Function "simulated": rpc error: code = Unavailable'

# What the root's own conditions hide.
- names: [update-failed]
  effect: refused-quietly
  ends: revert
  message: 'api error InvalidParameterCombination: invalid value "{value}" for parameter "{field}"'
- names: [update-running]
  effect: slow
  ends: revert
- names: [look-deeper]
  effect: slow
- names: [child-rejected]
  effect: rejected
  message: 'cannot apply composed resource "policy": Policy.simulated.claimdesk.io "policy" is invalid: spec.forProvider.document: Required value'
- names: [child-paused]
  effect: paused
- names: [child-unreadable]
  effect: unreadable
- names: [deletion-blocked]
  effect: undeletable
  message: 'api error DependencyViolation: the instance has dependencies and cannot be deleted'
- names: [drift]
  effect: drift
- names: [flipping]
  effect: flipping

# Flux does not bring the manifest, or does not take it away.
- names: [not-fetched]
  effect: {flux: not-fetched}
- names: [suspended]
  effect: {flux: suspended}
- names: [not-covered]
  effect: {flux: not-covered}
- names: [prune-off]
  effect: {flux: prune-off}
- names: [gitops-render, broken-file]
  effect: {flux: build-failed}
- names: [gitops-apply]
  effect: {flux: apply-failed}
