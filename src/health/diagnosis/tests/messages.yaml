# For each built-in rule, messages that it must win. They are written for this test.
role-not-assumed:
  - 'connect failed: operation error STS: AssumeRole, StatusCode: 403, api error AccessDenied: no'
credentials-missing:
  - 'connect failed: unable to read web identity token: none is mounted'
  - 'cannot make a client: tls: failed to find any PEM data in key input'
  - 'cannot get terraform setup: cannot get credentials secret: Secret "aws" not found'
  - 'cluster unreachable: Get "https://10.0.0.1/version": getting credentials: exec: executable login not found'
credentials-rejected:
  - 'observe failed: StatusCode: 403, api error ExpiredToken: too old'
  - 'AADSTS7000215: the secret is wrong'
  - 'observe failed: operation error EC2: ReleaseAddress, api error AuthFailure: AWS was not able to validate the provided access credentials'
unauthenticated: ['observe failed: unexpected status 401']
provider-config-missing:
  - 'connect failed: cannot get terraform setup: ClusterProviderConfig.aws.m.upbound.io "prod" not found'
provider-setting: ['connect failed: MissingRegion: none given']
provider-setup: ['connect failed: cannot get terraform setup: no']
denied-by-policy: ['create failed: StatusCode=403 Code="RequestDisallowedByPolicy"']
permission-denied:
  - 'api error AccessDenied: User: arn:aws:iam::1:user/a is not authorized to perform: rds:CreateDBInstance'
  - 'cannot compose resources: cannot apply composed resource "a": deployments.apps "a" is forbidden: User "x" cannot patch resource "deployments"'
  - 'create failed: operation error EC2: AssociateAddress, api error AuthFailure: You do not have permission to access it'
access-denied: ['rpc error: code = PermissionDenied desc = no']
forbidden: ['observe failed: googleapi: Error 403: no, forbidden']
api-disabled:
  - 'googleapi: Error 403: Redis API has not been used in project 1, reason: PERMISSION_DENIED'
  - 'StatusCode=409 Code="MissingSubscriptionRegistration"'
  - 'Code="BadRequest" Message="Feature Microsoft.Cache/Geo is not enabled."'
rate-limited:
  - 'create failed: api error RequestLimitExceeded: Request limit exceeded.'
  - "googleapi: Error 429: Quota exceeded for quota metric 'Queries' and limit 'Queries per minute'"
too-many-requests: ['observe failed: status code: 429']
quota-exceeded:
  - 'create failed: StatusCode: 400, api error VpcLimitExceeded: no more'
  - "googleapi: Error 403: Quota 'SSD_TOTAL_GB' exceeded. Limit: 500.0, forbidden"
  - 'Code="OperationNotAllowed" Message="this results in exceeding approved standardDFamily Cores quota"'
  - 'create failed: StatusCode: 400, TooManyListeners: no more'
  - 'googleapi: Error 429: Maximum number of keys on account reached., rateLimitExceeded'
limit-reached: ['create failed: the account limit is reached']
addresses-exhausted: ['create failed: InsufficientFreeAddressesInSubnet: full']
no-capacity:
  - 'async create failed: [{0 StatusCode: 500, InsufficientDBInstanceCapacity: try again later []}]'
  - 'create failed: ZONE_RESOURCE_POOL_EXHAUSTED_WITH_DETAILS'
  - 'create failed: {\"code\": \"ZonalAllocationFailed\"}'
  - 'create failed: StatusCode: 400, api error ProvisionedIopsNotAvailableInAZFault: no'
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
  - 'connect failed: cannot store sensitive parameters into params: Secret "admin" not found'
not-found: ['create failed: InvalidParameterValue: the option set does not exist']
status-404: ['create failed: unexpected status 404']
deletion-protected: ['delete failed: InvalidParameterCombination: Cannot delete protected DB Instance']
still-in-use:
  - 'delete failed: StatusCode: 400, DependencyViolation: no'
  - 'admission webhook "nousages.protection.crossplane.io" denied the request: This resource is in-use by 1 usage(s)'
  - 'delete failed: async delete failed: ResourceInUseException: Cluster has profiles attached'
cannot-delete:
  - 'delete failed: the default group cannot be deleted'
  - 'delete failed: Error 400: this operation is not valid for a primary with replicas'
needs-replacement:
  - 'refuse to update the external resource because the following update requires replacing it: cannot change the value of the argument "engine" from "a" to "b"'
field-immutable: ['Service "a" is invalid: spec.clusterIP: Invalid value: "": field is immutable']
name-taken:
  - 'create failed: failed to create instance orders: googleapi: Error 409: not in an appropriate state., invalidState'
  - 'create failed: StatusCode: 409, BucketAlreadyExists: '
  - 'create failed: googleapi: Error 400: The address is already being used by another rule'
owned-by-another: ['cannot publish connection details: existing object is not controlled by UID "1"']
value-unsupported: ['create failed: InvalidParameterCombination: Cannot find version 9.9 for postgres']
value-invalid:
  - 'apply failed: "engine": required field is not set'
  - 'create failed: api error InvalidParameterValue: no'
  - 'expected tag_mode in [MUTABLE IMMUTABLE]: the value is invalid'
bad-request:
  - 'create failed: googleapi: Error 400: no., badRequest'
  - 'create failed: Code="DiskTypeNotSupportedForTier" Message="no"'
busy:
  - 'update failed: Code="AnotherOperationInProgress"'
  - 'update failed: another change is pending on this zone'
write-conflict: ['cannot compose resources: the object has been modified; please apply your changes again']
wrong-state:
  - 'update failed: StatusCode: 400, InvalidDBInstanceState: rebooting'
  - 'cannot select grant: Error 1615: the statement needs to be re-prepared'
unreachable:
  - 'observe failed: dial tcp 10.0.0.1:443: i/o timeout'
  - 'cannot compose resources: cannot apply composed resource "a": context deadline exceeded'
  - 'observe failed: cannot select role: dial tcp 127.0.0.1:5432: connect: connection refused'
  - 'oauth2: cannot fetch token: Post "https://oauth2.googleapis.com/token": dial tcp: i/o timeout'
  - 'failed calling webhook "a.example.com": x509: certificate signed by unknown authority'
cloud-outage: ['observe failed: exceeded maximum number of attempts, 3, StatusCode: 503']
provider-crash:
  - 'async create failed: recovered from panic: index not found'
  - 'cannot apply: signal: segmentation fault'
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
credentials-unreadable: ['connect failed: Secret "cloud" not found']
endpoint-wrong:
  - 'cannot select role: pq: invalid connection parameters'
  - 'observe failed: cannot select role: dial tcp :5432: connect: connection refused'
  - 'Post "https://sts..amazonaws.com/": dial tcp: lookup sts..amazonaws.com: no such host'
certificate-untrusted:
  - 'cannot get object: Get "https://10.0.0.1/api": x509: certificate signed by unknown authority'
service-not-admitted:
  - 'create failed: InvalidArgumentException: The service is unable to assume role arn:aws:iam::1:role/a'
address-in-use:
  - 'delete failed: disassociating EC2 EIP (eipassoc-0a1): api error AuthFailure: You do not have permission to access it'
  - 'delete failed: operation error EC2: ReleaseAddress, StatusCode: 400, api error AuthFailure: no'
delete-refused: ['delete failed: unexpected status 409 with error: no']
value-breaks-a-rule: ['create failed: `zone` should be empty for a regional disk']
provider-filesystem: ['failed to pull chart: mkdir /var/charts: read-only file system']
manifests-do-not-validate: ['error validating "a.yaml": error validating data: kind not set']

# provider-sql. PostgreSQL comes with and without its SQLSTATE.
sql-secret-missing:
  - 'connect failed: cannot get credentials Secret: Secret "server" not found'
  - 'create failed: cannot get password secret: secrets "ledger" not found'
sql-login-refused:
  - 'cannot select role: pq: password authentication failed for user "ops" (28P01)'
  - 'cannot select user: Error 1045 (28000): Access denied for user ''ops''@''%'' (using password: YES)'
  - 'cannot select user: mssql: login error: Login failed for user ''ops''.'
sql-connection-setting:
  - 'cannot select schema: pq: SSL is not enabled on the server'
  - 'cannot select user: Error 3159 (HY000): no'
sql-privilege-missing:
  - 'cannot create database: pq: permission denied to create database (42501)'
  - 'cannot create database: pq: must be able to SET ROLE "ledger"'
  - 'cannot create grant: Error 1045 (28000): Access denied for user ''ops''@''%'' (using password: YES)'
sql-object-missing:
  - 'create failed: cannot create database: pq: role "ledger" does not exist (42704)'
  - 'observe failed: cannot select schema: pq: database "ledger" does not exist'
  - 'cannot create extension: pq: extension "gis" is not available (0A000)'
  - 'cannot grant: mssql: Cannot find the user ''ledger'', because it does not exist or you do not have permission.'
sql-name-taken:
  - 'cannot create role: pq: role "ledger" already exists (42710)'
  - 'cannot create user: Error 1396 (HY000): Operation CREATE USER failed for ''ledger''@''%'''
sql-still-in-use:
  - 'delete failed: cannot drop role: pq: role "ledger" cannot be dropped because some objects depend on it (2BP01)'
  - 'delete failed: cannot drop database: pq: database "ledger" is being accessed by other users'
  - 'delete failed: cannot drop database: pq: cannot drop a template database (42809)'
sql-value-refused:
  - 'cannot create database: pq: KLINGON is not a valid encoding name (42704)'
  - 'cannot create grant: pq: syntax error at or near "PEEK" (42601)'
  - 'cannot create user: Error 1819 (HY000): no'
sql-reference-empty: ['observe failed: role not passed or could not be resolved']
sql-connections-exhausted: ['cannot select role: pq: sorry, too many clients already (53300)']
sql-busy:
  - 'cannot select role: pq: the database system is starting up (57P03)'
  - 'cannot create database: pq: source database "template1" is being accessed by other users (55006)'
sql-statement-broken:
  - 'cannot select grant: pq: column m.option does not exist (42703)'
  - 'cannot select grant: pq: syntax error at or near ")" (42601)'

# provider-helm, in conditions and in the description of a failed release.
chart-not-found:
  - 'failed to pull chart: chart "till" version "9.9" not found in https://charts.example.com repository'
chart-repository-unusable:
  - 'looks like "https://example.com" is not a valid chart repository or cannot be reached: no'
chart-repository-without-tls:
  - 'failed to pull chart: Head "https://charts.internal/v2/site": http: server gave HTTP response to HTTPS client'
chart-login-refused:
  - 'failed to install release: failed to login to registry: response status code 403: denied'
chart-misnamed: ['failed to pull chart: could not find protocol handler for: ftp']
chart-values-refused:
  - 'failed to install release: values don''t meet the specifications of the schema(s)'
  - 'template: till/templates/a.yaml:1:2: executing "a" at <.Values.a.b>: nil pointer evaluating interface {}.b'
release-timed-out:
  - 'Release "till" failed: context deadline exceeded'
  - 'Upgrade "till" failed: pre-upgrade hooks failed: timed out waiting for the condition'
release-hook-failed:
  - 'Release "till" failed: failed pre-install: job failed: BackoffLimitExceeded'
  - 'Upgrade "till" failed: post-upgrade hooks failed: job till-migrate failed: DeadlineExceeded'

# An API server, through provider-kubernetes or provider-helm.
kind-not-installed: ['cannot get object: no matches for example.com/v1, Resource=issuers']
object-refused:
  - 'cannot apply object: failed to create typed patch object (a/b; /v1, Kind=Service): .spec.size: field not declared in schema'
  - 'cannot create object: ConfigMap in version "v1" cannot be handled as a ConfigMap: json: cannot unmarshal bool into Go struct field ConfigMap.data of type string'
field-owned-by-another:
  - 'cannot apply object: Apply failed with 1 conflict: conflict with "scaler": .spec.replicas'
namespace-terminating:
  - 'configmaps "a" is forbidden: unable to create new content in namespace till because it is being terminated'
