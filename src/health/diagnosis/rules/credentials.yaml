# Who the provider is, and how it is set up. The format is described in docs/diagnosis.md.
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
      - 'iam\.serviceAccounts\.getAccessToken|impersonate: |Unable to generate access token|IAM Role \(\S+ cannot be assumed'
    unless:
      - &throttled 'Throttling|Rate exceeded'
      # The service that hands out tokens was not reached, which says nothing of the credentials.
      - &cut-off '(amazonaws|googleapis|microsoftonline)\.com\S* (dial tcp|read tcp|net/http|context deadline|EOF)'
      - 'Missing Region'
      # A role that the resource names, not the provider's.
      - '(InvalidParameter|InvalidArgument|InvalidInput|Validation|Client)\w*(Exception|Value)'
    subject: ['on resource: (arn:\S+)']

  - id: credentials-missing
    cause: credentials
    whoActs: platform
    rank: decisive
    summary: >-
      The provider cannot load its credentials. Check the Secret or identity that its
      ProviderConfig names.
    codes: [NoCredentialProviders, WebIdentityErr, EC2RoleRequestError, CredentialUnavailable, EmptyStaticCreds]
    patterns:
      - '(cannot|failed to|unable to|could not) (get|load|find|locate|extract|retrieve|refresh|parse|read|obtain|unmarshal|fetch) (\w+ ){0,3}credentials?\b'
      - '(getting|loading|parsing|reading|retrieving|obtaining) (\w+ ){0,2}credentials:'
      - 'cannot extract from (secret key|environment variable|filesystem)'
      - 'no valid credential sources|no EC2 IMDS role found|static credentials are empty'
      - 'oauth2(/google)?: |(compute|metadata): .*service-accounts/default/token'
      - '(Default|Chained|ManagedIdentity|WorkloadIdentity|ClientSecret|ClientAssertion|AzureCLI)\w*Credential\b'
      - '(building|unable to build|could not configure) (an )?(AzureRM Client|\w+ authorizer|authorizer)'
      - 'cannot get (the )?(provider|auth\w*) secret|Failed to refresh the Token'
      - 'cannot get authorizer|cannot create (an? )?(new )?(\w+ )?(Service|client): .*(JSON|credential|invalid character)'
      - '(cannot|failed to) (get|create|build|load|parse) (\w+ ){0,2}(REST config|kube ?config)'
      - 'cannot get (the )?caller identity.*(StatusCode: 40[13])'
      - 'credentials? (\w+ ){0,2}(is |are |was |were )?(not found|missing|empty|not set|not valid)|No credentials loaded'
      - 'unable to (parse|decode) (the )?(private key|PEM)|private key should be a PEM|find any PEM data'
      - 'unable to read web identity token'
      - 'no Auth Provider found|exec plugin: |open /var/run/secrets/\S+ (no such file|permission denied)'
    unless: ['pipeline step', *throttled, *cut-off, 'is forbidden: User', 'Missing Region']

  - id: credentials-unreadable
    cause: credentials
    whoActs: platform
    summary: The provider cannot read its credentials. Check the Secret that its ProviderConfig names.
    patterns:
      - 'connect failed: .*secrets? "[^"]+" not found'
      - 'terraform setup: .*(invalid character|unexpected end of JSON|illegal base64|key-value delimiter|section "\w+" does not exist).*'
      - 'cannot get \w+ profile in credentials|failed to get shared config profile'
    unless: ['sensitive parameters|secret value for']

  - id: credentials-rejected
    cause: credentials
    whoActs: platform
    summary: >-
      The credentials for {resource} are wrong or have expired. Renew them where its ProviderConfig
      points.
    codes: [
      # AWS
      AuthFailure, ExpiredToken, IncompleteSignature, InvalidAccessKeyId, InvalidClientTokenId,
      InvalidIdentityToken, InvalidSignature, InvalidToken, MissingAuthenticationToken, RequestExpired,
      SignatureDoesNotMatch, UnrecognizedClient, AuthorizationHeaderMalformed, IDPRejectedClaim,
      InvalidCredentials, RequestTimeTooSkewed, TokenRefreshRequired,
      # Google Cloud
      UNAUTHENTICATED, Unauthenticated, ACCESS_TOKEN_EXPIRED, ACCESS_TOKEN_TYPE_UNSUPPORTED,
      CREDENTIALS_MISSING, API_KEY_INVALID, ACCOUNT_STATE_INVALID, authError, invalid_grant,
      invalid_client, invalid_target, unauthorized_client,
      # Azure
      AADSTS*, AuthenticationFailed*, ExpiredAuthenticationToken, InvalidAuthentication*,
      Authentication_*, Authorization_IdentityNotFound, InvalidClientSecret,
    ]
    patterns:
      - 'security token included in the request is (invalid|expired)'
      - '(invalid|bad|incorrect|expired|missing) (authentication |user |client )?credentials?\b'
      - 'authentication (failed|required|error)|(failed|unable) to authenticate'
      - '(token|credentials?|secret key) (has |have |is |are )?(expired|been revoked|been invalidated)'
      - '(could not|failed to|unable to|cannot) (acquire|refresh|obtain|get|fetch) (an? |the )?(access |identity |oauth2? |azure |EKS )?token'
      - 'server has asked for the client to provide credentials|must be logged in'
      - 'User "system:anonymous" cannot.*|tls: (bad|expired|revoked) certificate|tls: certificate required'
      - 'Access denied for user|Permission denied \(publickey'
      - 'invalid (username or password|JWT signature|client secret|api key|(bearer )?token)'
      - '\blogin failed|(wrong|incorrect) (username or )?password|request signature we calculated does not match'
      - 'signature expired|account (is |has been )?(disabled|suspended|locked)'
    unless: [*cut-off, 'the region \S+ is wrong']

  - id: unauthenticated
    cause: credentials
    whoActs: platform
    rank: fallback
    summary: The provider is not signed in. Check the credentials that its ProviderConfig names.
    patterns:
      - '\b(status ?(code)?|error|code|http|response)[ :=]+401\b|\bunauthorized\b'
      - 'GetCallerIdentity|retrieving (AWS )?account (details|id)|\bError code 16,'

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
      - 'no providerConfigRef|providerConfigRef (is not|was not|cannot be|must be)|provider config is not set'
      - 'does not reference a (ProviderConfig|credentials Secret)|ProviderConfig reference has no Kind'
      - '(unknown|unsupported|invalid) provider ?config(Ref)? kind|referenced provider config kind'
      - 'no matches for kind "(Cluster)?ProviderConfig'
    unless: ['is forbidden|Informer to sync|context deadline exceeded|dial tcp', 'dry-run failed|compose']
    subject: ['ProviderConfigs?\S* "([^" ]+)"']

  - id: provider-setting
    cause: provider-config
    whoActs: platform
    summary: >-
      The provider lacks a setting or feature flag that {resource} needs. Correct its ProviderConfig
      or its runtime configuration.
    codes: [
      MissingRegion, MissingEndpoint, UnknownEndpoint, CONSUMER_INVALID, SubscriptionNotFound,
      InvalidSubscriptionId, MissingSubscription,
    ]
    patterns:
      - 'managementPolicies.* (feature is not enabled|is not supported)'
      - 'no extraction handler registered|cannot (apply|track) Provider ?Config ?Usage'
      - '(project|region|zone): required field is not set|subscription_id.? is a required provider property'
      - 'could not find region configuration|Missing Region|Invalid provider configuration'
      - 'no configuration has been provided|--enable-[\w-]+ flag|requires a quota project'
      - '(project|region|endpoint|host|tenant)( ?ID)? (is not|was not|must be) (set|configured|specified) (in|on) (the )?provider'
      - '(failed to|could not|cannot) resolve (service )?endpoint|invalid AWS Region|cannot determine (the )?(region|zone)'
      - 'subscription ID (could not be determined|must be configured)|unknown identity type'
    unless: ['the object has been modified|is forbidden|dial tcp']

  - id: endpoint-wrong
    cause: provider-config
    whoActs: platform
    summary: >-
      The provider has no usable address for {resource}. Check the endpoint and region in its
      ProviderConfig.
    patterns:
      # A part of the address is empty, or is the client's own default.
      - 'dial tcp (:\d*|\S+:0): |lookup (: no such host|\S*\.\.\S+|\S+:\d+( on \S+|:) no such host)'
      - '//localhost(:8080)?/.*connection refused'
      - 'unsupported protocol scheme|no Host in request URL|(missing|unknown|invalid) port\b|too many colons in address'
      - 'HTTP response to HTTPS client|first record does not look like a TLS handshake'
      - 'invalid connection parameters'
    unless: ['webhook|pipeline step|\bchart\b|^(GitOperationFailed|ComparisonError)']

  - id: certificate-untrusted
    cause: provider-config
    whoActs: platform
    summary: >-
      The provider does not trust the certificate of the server behind {resource}. Check the
      address and the CA in its ProviderConfig.
    patterns: ['x509: (certificate|cannot validate)|tls: failed to verify certificate|unable to load root certificates']
    unless: ['webhook|pipeline step|^(GitOperationFailed|ComparisonError)']

  - id: provider-setup
    cause: provider-config
    whoActs: platform
    rank: fallback
    summary: The provider cannot set itself up for {resource}. Check its ProviderConfig.
    patterns:
      - 'cannot get terraform setup|cannot configure framework provider|failed to configure the provider'
      - 'cannot build kube client|provider configure request failed'
