# Who the provider is, and what it may do. The format is described in docs/diagnosis.md.
rules:
  - id: role-not-assumed
    cause: credentials
    whoActs: platform
    rank: decisive
    summary: >-
      The provider cannot assume its role {subject}. Check the role's trust policy and the identity
      that the provider runs as.
    patterns:
      - 'not authorized to perform:? sts:(AssumeRole|TagSession)'
      - 'STS: AssumeRole\w*|AssumeRoleWithWebIdentity'
      - '(cannot|failed to|unable to|could not) assume (the )?(iam )?role'
      - 'iam\.serviceAccounts\.getAccessToken|impersonate: '
    unless: ['Throttling|Rate exceeded']
    subject: ['on resource: (arn:\S+)']

  - id: credentials-missing
    cause: credentials
    whoActs: platform
    rank: decisive
    summary: >-
      The provider cannot load its credentials. Check the Secret or identity that its
      ProviderConfig names.
    codes: [NoCredentialProviders, WebIdentityErr, EC2RoleRequestError, CredentialUnavailable]
    patterns:
      - '(cannot|failed to|unable to|could not) (get|load|find|locate|extract|retrieve|refresh|parse|read|obtain|unmarshal|fetch) (\w+ ){0,3}credentials?\b'
      - 'cannot extract from (secret key|environment variable|filesystem)'
      - 'no valid credential sources|no EC2 IMDS role found|static credentials are empty'
      - 'oauth2(/google)?: '
      - '(Default|Chained|ManagedIdentity|WorkloadIdentity|ClientSecret|AzureCLI)\w*Credential\b'
      - '(building|unable to build|could not configure) (an )?(AzureRM Client|\w+ authorizer|authorizer)'
      - 'cannot get (the )?(provider|auth\w*) secret|connect failed: .*secrets? "[^"]+" not found'
      - 'cannot get authorizer|cannot create (an? )?(new )?(\w+ )?(Service|client): .*(JSON|credential|invalid character)'
      - 'cannot (get|create|build|load|parse) (\w+ ){0,2}(REST config|kube ?config)|cannot get (the )?caller identity.*(StatusCode: 40[13])'
      - 'credentials? (\w+ ){0,2}(is |are |was |were )?(not found|missing|empty|not set)|unable to (parse|decode) (the )?(private key|PEM)'
    unless: ['pipeline step', 'Throttling|Rate exceeded']

  - id: credentials-rejected
    cause: credentials
    whoActs: platform
    summary: >-
      The credentials for {resource} are wrong or have expired. Renew them where its ProviderConfig
      points.
    codes: [
      # AWS
      AuthFailure, ExpiredToken, IncompleteSignature, InvalidAccessKeyId, InvalidClientTokenId,
      InvalidIdentityToken, InvalidSignature, InvalidToken, MissingAuthenticationToken,
      RequestExpired, SignatureDoesNotMatch, UnrecognizedClient, AuthorizationHeaderMalformed,
      # Google Cloud
      UNAUTHENTICATED, Unauthenticated, ACCESS_TOKEN_EXPIRED, CREDENTIALS_MISSING, API_KEY_INVALID,
      authError, invalid_grant, invalid_client, unauthorized_client,
      # Azure
      AADSTS*, AuthenticationFailed, ExpiredAuthenticationToken, InvalidAuthenticationToken*,
    ]
    patterns:
      - 'security token included in the request is (invalid|expired)'
      - '(invalid|bad|incorrect|expired|missing) (authentication |user )?credentials'
      - 'authentication (failed|required|error)|(failed|unable) to authenticate'
      - '(token|credentials?|secret key) (has |have |is |are )?(expired|been revoked)'
      - '(could not|failed to|unable to|cannot) (acquire|refresh|obtain|get|fetch) (an? |the )?(access |identity |oauth2? )?token'
      - 'server has asked for the client to provide credentials|must be logged in'
      - 'Access denied for user|Permission denied \(publickey'
      - 'invalid (username or password|JWT signature|client secret|api key|token)'
      - '\blogin failed|(wrong|incorrect) (username or )?password|request signature we calculated does not match'
      - 'signature expired|account (is |has been )?(disabled|suspended|locked)'

  - id: unauthenticated
    cause: credentials
    whoActs: platform
    rank: fallback
    summary: The provider is not signed in. Check the credentials that its ProviderConfig names.
    patterns:
      - '\b(status ?(code)?|error|code|http|response)[ :=]+401\b|\bunauthorized\b'
      - 'GetCallerIdentity|retrieving (AWS )?account (details|id)'

  - id: provider-config-missing
    cause: provider-config
    whoActs: platform
    rank: decisive
    summary: >-
      The ProviderConfig {subject} cannot be found. Create it, or correct providerConfigRef in the
      Composition.
    patterns:
      - 'ProviderConfigs?(\.[\w.]+)? "[^"]*" not found'
      - '(cannot|failed to|unable to) (get|resolve|find) (the )?(referenced )?(Cluster)?Provider ?(Config)?:'
      - 'no providerConfigRef|providerConfigRef (is not|was not|cannot be|must be)'
      - 'does not reference a ProviderConfig|ProviderConfig reference has no Kind'
      - '(unknown|unsupported|invalid) provider ?config(Ref)? kind'
    unless: ['is forbidden']
    subject: ['ProviderConfigs?\S* "([^" ]+)"']

  - id: provider-setting
    cause: provider-config
    whoActs: platform
    summary: >-
      The provider lacks a setting or feature flag that {resource} needs. Correct its ProviderConfig
      or its runtime configuration.
    codes: [MissingRegion, MissingEndpoint, SubscriptionNotFound, InvalidSubscriptionId, MissingSubscription]
    patterns:
      - 'managementPolicies.* (feature is not enabled|is not supported)'
      - 'no extraction handler registered|cannot (apply|track) ProviderConfig ?Usage'
      - 'project: required field is not set|subscription_id.? is a required provider property'
      - 'could not find region configuration|Missing Region|Invalid provider configuration'
      - 'no configuration has been provided|--enable-[\w-]+ flag'
      - '(project|region|endpoint|host|tenant)( ?ID)? (is not|was not|must be) (set|configured|specified) (in|on) (the )?provider'

  - id: provider-setup
    cause: provider-config
    whoActs: platform
    rank: fallback
    summary: The provider cannot set itself up for {resource}. Check its ProviderConfig.
    patterns: ['cannot get terraform setup|cannot configure framework provider']

  - id: denied-by-policy
    cause: permission
    whoActs: platform
    summary: >-
      A policy of the organisation {subject} forbids {resource}. Bring the resource in line with it,
      or grant an exception.
    codes: [RequestDisallowedByPolicy, RequestDisallowedByAzure, SECURITY_POLICY_VIOLATED, DenyAssignmentAuthorizationFailed]
    patterns:
      - 'service control policy|prohibited by organization.s policy|violates constraint'
      - 'Constraint .?constraints/\S+ violated|disallowed by policy'
    subject: ['(constraints/[\w.]+)']

  - id: permission-denied
    cause: permission
    whoActs: platform
    summary: The provider lacks a permission ({subject}) for {resource}. Grant it to the provider's identity.
    codes: [
      # AWS
      UnauthorizedOperation, UnauthorizedAccess, KMSAccessDenied, InsufficientPermissions*,
      AuthorizationError, AllAccessDisabled,
      # Google Cloud
      IAM_PERMISSION_DENIED, ACCESS_TOKEN_SCOPE_INSUFFICIENT, USER_PROJECT_DENIED,
      insufficientPermissions, notAuthorized,
      # Azure
      AuthorizationFailed, LinkedAuthorizationFailed, Authorization_RequestDenied,
      AuthorizationPermissionMismatch, AuthorizationFailure, ForbiddenBy*,
    ]
    patterns:
      - 'not authorized to (perform|access|make|use)'
      - '(does not|doesn.t|do not) have (the |sufficient |enough |required )?(\S+ ){0,3}(permissions?|authorization|access)\b'
      - 'Required .[\w.]+. permission|Permission .?[\w.]+.? denied'
      - 'insufficient (permissions?|privileges|authentication scopes)'
      - 'is forbidden: User|cannot (get|list|watch|create|update|patch|delete) resource "'
      - 'attempting to grant RBAC permissions|is not allowed to \[?(get|list|watch|create|update|patch|delete)'
      - 'failed waiting for \S+ Informer to sync'
      - '(lacks?|missing|requires?|without) (the )?(required |necessary |following )?(\S+ ){0,2}permissions?\b'
      - 'Resource not accessible by|must be (owner of|superuser|member of role)|explicit deny'
    subject: &permission
      - 'to perform:? ([\w-]+:\w+)'
      - '(?:Required|Permission|perform action) [''"]([\w./]+)[''"]'
      - 'does not have (\w+\.[\w.]+) access'
      - 'cannot (\w+ resource "[\w/]+")'

  - id: access-denied
    cause: permission
    whoActs: platform
    rank: general
    summary: Access is denied ({subject}) for {resource}. Check the rights of the provider's identity.
    codes: [AccessDenied, PERMISSION_DENIED, PermissionDenied, NotAuthorized*]
    patterns: ['(access|permission) (is |was )?denied|\bnot authorized\b']
    subject: *permission

  - id: forbidden
    cause: permission
    whoActs: platform
    rank: fallback
    summary: The call for {resource} is forbidden. Check the rights of the provider's identity.
    patterns: ['\b(status ?(code)?|error|code|http|response)[ :=]+403\b|\bforbidden\b']

  - id: api-disabled
    cause: api-disabled
    whoActs: platform
    rank: decisive
    summary: A cloud service ({subject}) is not enabled for this account. Enable it.
    codes: [
      # AWS
      OptInRequired, SubscriptionRequired, NotSignedUp, AWSOrganizationsNotInUse,
      # Google Cloud
      SERVICE_DISABLED, BILLING_DISABLED, accessNotConfigured, SERVICE_NETWORKING_NOT_ENABLED,
      # Azure
      MissingSubscriptionRegistration, SubscriptionNotRegistered*, MissingRegistrationFor*,
      FeatureNotRegistered, PreviewFeatureNotRegistered,
    ]
    patterns:
      - 'has not been used in project|\bAPI (\S+ )?(is |has )?(not (been )?enabled|disabled)'
      - 'subscription is not registered (to use|for|with)|needs a subscription for the service'
      - 'billing (account )?(must be enabled|is (not enabled|disabled)|to be enabled)'
      - 'enable (the )?(\S+ ){1,4}API\b|(feature|service|region) (\S+ )?is not enabled (for|in|on) (this |the |your )?(account|subscription|project)'
    subject: ['apis/api/([\w.-]+)', 'namespace [''"](Microsoft\.\w+)', '\b([\w-]+\.googleapis\.com)\b']
