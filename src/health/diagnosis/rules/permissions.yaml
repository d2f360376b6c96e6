# What the provider may do, and which services the account may use.
rules:
  - id: denied-by-policy
    cause: permission
    whoActs: platform
    summary: >-
      A policy of the organisation {subject} forbids {resource}. Bring the resource in line with it,
      or grant an exception.
    codes: [
      # AWS
      BlockedByOrganizationPolicy, TagPolicyViolation, InvalidBucketAclWithBlockPublicAccess,
      # Google Cloud
      SECURITY_POLICY_VIOLATED, ORG_RESTRICTION_VIOLATION, '*ORG_POLICY*', orgPolicyViolation,
      vpcServiceControls,
      # Azure
      RequestDisallowedBy*, DenyAssignmentAuthorizationFailed, KeyBasedAuthenticationNotPermitted,
    ]
    patterns:
      - 'service control policy|prohibited by organization.s policy|violates (custom )?constraint'
      - 'Constraint .?constraints/\S+ violated|disallowed by policy'
      - '(violat\w+|due to|denied by|blocked by) (an? |the |your )?org(ani[sz]ation(al)?)? policy'
      - 'org(ani[sz]ation)? policy (check failure|violat)'
      - 'do not belong to a permitted customer|public access prevention is enforced'
      - 'violates PodSecurity|validate against any (security context constraint|pod security policy)|GKE Warden'
    subject: ['(constraints/[\w.]+)']

  - id: permission-denied
    cause: permission
    whoActs: platform
    summary: The provider lacks a permission ({subject}) for {resource}. Grant it to the provider's identity.
    codes: [
      # AWS
      UnauthorizedOperation, UnauthorizedAccess, KMSAccessDenied, Insufficient*Permission*,
      Insufficient*Policy, '*MissingPermission*', AuthorizationError, AllAccessDisabled,
      # Google Cloud
      IAM_PERMISSION_DENIED, ACCESS_TOKEN_SCOPE_INSUFFICIENT, USER_PROJECT_DENIED,
      insufficientPermissions, notAuthorized,
      # Azure
      '*AuthorizationFailed', Authorization_RequestDenied, Authorization*Mismatch, AuthorizationFailure,
      ForbiddenBy*, KeyVaultAuthenticationFailure,
    ]
    patterns:
      - '(not|n.t) authorized to (perform|access|make|use|create|call|read|write|invoke)'
      - '(does not|doesn.t|do not|don.t) have (the |sufficient |enough |required )?(\S+ ){0,3}(permissions?|authorization|access|privileges?)\b'
      - 'Required .[\w.]+. permission|Permission .?[\w./]+.? denied'
      - 'insufficient (\w+ )?(permissions?|privileges|authentication scopes|rights)'
      - 'is forbidden: User|cannot (get|list|watch|create|update|patch|delete) resource "'
      - 'attempt(ing)? to grant (RBAC permissions|extra privileges)'
      - 'is not allowed to \[?(get|list|watch|create|update|patch|delete)'
      - 'failed waiting for \S+ Informer to sync'
      - '(lacks?|missing|requires?|without) (the |one of )?(required |necessary |following )?(\S+ ){0,2}permission(s|\(s\))?\b'
      - 'Resource not accessible by|explicit deny'
    subject: &permission
      - 'to perform:? ([\w-]+:\w+)'
      - '(?:Required|Permission|perform action) [''"]([\w./]+)[''"]'
      - 'does not have (\w+\.[\w.]+) access'
      - 'cannot (\w+ resource "[\w/]+")'

  - id: service-not-admitted
    cause: permission
    whoActs: platform
    summary: >-
      The cloud's service may not use a role, key or bucket that {resource} names. Check that
      one's trust or resource policy.
    patterns:
      - '(cannot|could not|can.t) be assumed|(unable to|cannot|could not|failed to|not authorized to) assume'
      - '(must|does not|doesn.t) allow .* to assume|(check|verify|ensure) (that )?[^:]*trust (policy|relationship)'
      - 'Unable to validate the following destination|check (the )?S3 ?bucket permission'
      - 'role (does not|doesn.t) have [^:]*polic(y|ies)'

  - id: access-denied
    cause: permission
    whoActs: platform
    rank: general
    summary: Access is denied ({subject}) for {resource}. Check the rights of the provider's identity.
    codes: ['*AccessDenied*', Access*Denied, PERMISSION_DENIED, PermissionDenied, NotAuthorized*]
    patterns:
      - '(access|permission) (is |was )?denied|\bnot authorized\b|not allowed to access|\bError code 7,'
      - 'access to [^:]* (is|was) (denied|forbidden)'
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
      '*OptInRequired', SubscriptionRequired, NotSignedUp, '*OrganizationsNotInUse', RegionDisabled,
      '*AccessNotEnabled', PolicyTypeNotEnabled, PendingVerification,
      # Google Cloud
      SERVICE_DISABLED, BILLING_DISABLED, CONSUMER_SUSPENDED, accessNotConfigured, accountDisabled,
      billingNotEnabled, SERVICE_NETWORKING_NOT_ENABLED, UREQ_PROJECT_BILLING_*,
      # Azure
      MissingSubscriptionRegistration, SubscriptionNotRegistered*, MissingRegistrationFor*,
      '*FeatureNotRegistered', '*ProviderNotRegistered', InvalidSubscriptionRegistrationState,
      '*DisabledSubscription', SubscriptionDisabled, MarketplacePurchaseEligibilityFailed,
    ]
    patterns:
      - 'has not been used in project|\b(?-i:API) (\S+ )?(is |has )?(not (been )?enabled|disabled)'
      - 'has not enabled (\S+ ){1,3}API'
      - 'subscription (\S+ )?(is not|isn.t) registered (to use|for|with)|needs a subscription for the service'
      - 'billing (account )?(for \w+ (\S+ ){1,2})?(must be enabled|is (not enabled|not found|disabled)|has not been enabled|to be enabled)'
      - 'enable (the )?(\S+ ){1,4}API\b'
      - '(feature|service|region) (\S+ )?is not enabled (for|in|on) (this |the |your )?(account|subscription|project)'
      - 'account (\S+ )?is not subscribed|not accepted the legal terms|feature .?Microsoft\.\S+ (is )?not (enabled|registered)'
    unless: ['requires a quota project']
    subject: ['apis/api/([\w.-]+)', 'namespace [''"](Microsoft\.\w+)', '\b([\w-]+\.googleapis\.com)\b']
