# For each built-in rule, messages that it must win. They are written for this test.
role-not-assumed:
  - 'connect failed: operation error STS: AssumeRole, StatusCode: 403, api error AccessDenied: no'
credentials-missing:
  - 'cannot get terraform setup: cannot get credentials secret: Secret "aws" not found'
credentials-rejected:
  - 'observe failed: StatusCode: 403, api error ExpiredToken: too old'
  - 'AADSTS7000215: the secret is wrong'
unauthenticated: ['observe failed: unexpected status 401']
provider-config-missing:
  - 'connect failed: cannot get terraform setup: ClusterProviderConfig.aws.m.upbound.io "prod" not found'
provider-setting: ['connect failed: MissingRegion: none given']
provider-setup: ['connect failed: cannot get terraform setup: no']
denied-by-policy: ['create failed: StatusCode=403 Code="RequestDisallowedByPolicy"']
permission-denied:
  - 'api error AccessDenied: User: arn:aws:iam::1:user/a is not authorized to perform: rds:CreateDBInstance'
  - 'cannot compose resources: cannot apply composed resource "a": deployments.apps "a" is forbidden: User "x" cannot patch resource "deployments"'
access-denied: ['rpc error: code = PermissionDenied desc = no']
forbidden: ['observe failed: googleapi: Error 403: no, forbidden']
api-disabled:
  - 'googleapi: Error 403: Redis API has not been used in project 1, reason: PERMISSION_DENIED'
  - 'StatusCode=409 Code="MissingSubscriptionRegistration"'
rate-limited:
  - 'create failed: api error RequestLimitExceeded: Request limit exceeded.'
  - "googleapi: Error 429: Quota exceeded for quota metric 'Queries' and limit 'Queries per minute'"
too-many-requests: ['observe failed: status code: 429']
quota-exceeded:
  - 'create failed: StatusCode: 400, api error VpcLimitExceeded: no more'
  - "googleapi: Error 403: Quota 'SSD_TOTAL_GB' exceeded. Limit: 500.0, forbidden"
  - 'Code="OperationNotAllowed" Message="this results in exceeding approved standardDFamily Cores quota"'
limit-reached: ['create failed: the account limit is reached']
addresses-exhausted: ['create failed: InsufficientFreeAddressesInSubnet: full']
no-capacity:
  - 'async create failed: [{0 StatusCode: 500, InsufficientDBInstanceCapacity: try again later []}]'
  - 'create failed: ZONE_RESOURCE_POOL_EXHAUSTED_WITH_DETAILS'
  - 'create failed: {\"code\": \"ZonalAllocationFailed\"}'
subnet-not-found:
  - SubnetNotFound
  - "create failed: api error InvalidSubnetID.NotFound: The subnet ID 'subnet-0a1' does not exist"
  - "googleapi: Error 404: The resource 'projects/p/regions/r/subnetworks/apps' was not found, notFound"
  - 'Code="InvalidResourceReference" Message="Resource /virtualNetworks/v/subnets/apps referenced by resource /nic/a was not found."'
peering-timeout:
  - "waiting for EC2 VPC Peering Connection (pcx-0a1) create: timeout while waiting for state to become 'active'"
  - 'Error waiting for Adding Network Peering: timeout while waiting for state'
  - 'waiting for Virtual Network Peering (Name: "a"): context deadline exceeded'
dependency-not-found:
  - 'create failed: DBSubnetGroupNotFoundFault: DB subnet group main-a not found'
  - "InvalidVpcID.NotFound: The vpc ID 'vpc-0a1' does not exist"
not-found: ['create failed: InvalidParameterValue: the option set does not exist']
status-404: ['create failed: unexpected status 404']
deletion-protected: ['delete failed: InvalidParameterCombination: Cannot delete protected DB Instance']
still-in-use:
  - 'delete failed: StatusCode: 400, DependencyViolation: no'
  - 'admission webhook "nousages.protection.crossplane.io" denied the request: This resource is in-use by 1 usage(s)'
cannot-delete: ['delete failed: the default group cannot be deleted']
needs-replacement:
  - 'refuse to update the external resource because the following update requires replacing it: cannot change the value of the argument "engine" from "a" to "b"'
field-immutable: ['Service "a" is invalid: spec.clusterIP: Invalid value: "": field is immutable']
name-taken: ['create failed: StatusCode: 409, BucketAlreadyExists: ']
owned-by-another: ['cannot publish connection details: existing object is not controlled by UID "1"']
value-unsupported: ['create failed: InvalidParameterCombination: Cannot find version 9.9 for postgres']
value-invalid: ['create failed: api error InvalidParameterValue: no', "the values don't meet the specifications"]
bad-request: ['create failed: googleapi: Error 400: no., badRequest']
busy: ['update failed: Code="AnotherOperationInProgress"']
write-conflict: ['cannot compose resources: the object has been modified; please apply your changes again']
wrong-state: ['update failed: StatusCode: 400, InvalidDBInstanceState: rebooting']
unreachable:
  - 'observe failed: dial tcp 10.0.0.1:443: i/o timeout'
  - 'cannot compose resources: cannot apply composed resource "a": context deadline exceeded'
cloud-outage: ['observe failed: exceeded maximum number of attempts, 3, StatusCode: 503']
provider-crash: ['async create failed: recovered from panic: index not found']
needless-update: ['update failed: InvalidParameterCombination: No changes needed']
provider-defect: ['observe failed: cannot set observation: the key is invalid']
unresolved-reference:
  - 'cannot resolve references: mg.Spec.ForProvider.SubnetID: cannot get referenced resource: Subnet "a" not found'
unready-parts: ['Unready resources: quota, forbidden, and 2 more']
rejected-parts: ['Unsynced resources: bucket']
creation-result-unknown: ['cannot determine creation result - remove the annotation']
no-composition: ['cannot select Composition: no compatible Compositions found']
function-refused: ['cannot compose resources: pipeline step "a" returned a fatal result: key not found']
function-unavailable: ['cannot compose resources: cannot run Composition pipeline step "a": connection refused']
part-rejected: ['cannot apply composed resource "a": Bucket "a" is invalid: spec.region: Required value']
composition-broken: ['cannot compose resources: no matches for kind "Bucket"']
compose-warning: ['ComposeResources: size is deprecated']
manifests-do-not-build: ['kustomize build failed: a.yaml: not found']
manifests-do-not-apply: ['Cache/a/b dry-run failed (Invalid): spec.size: field is immutable']
pruning-refused: ['Skipping sync attempt: auto-sync will wipe out all resources']
pruning-failed: ['PruneFailed: delete failed: This resource is in-use by 1 usage(s)']
unhealthy-objects: ['health check failed after 30s: timeout while waiting']
source-unusable: ['ArtifactFailed: no']
yaml-unreadable: ['error converting YAML to JSON']
sync-failed: ['SyncError: Failed sync attempt to 1a2b']
delivery-failed: ['ReconciliationFailed: no']
