# A value, a name or a change that is refused.
rules:
  - id: needs-replacement
    cause: immutable-field
    whoActs: requester
    rank: decisive
    summary: >-
      A setting ({subject}) of {resource} cannot change without replacing it. Revert the change, or
      create a new resource.
    patterns:
      - 'refuse to update the external resource|requires? (resource )?(replacing|replacement)'
      - 'prevent_destroy|Instance cannot be destroyed|forces? (replacement|new resource)'
    unless: ['(delete|destroy) failed']
    subject: &changed
      - 'the argument "([\w.]+)"'
      - 'replacement: (?:AttributeName\(")?(\w+)'
      - 'property [''"]([\w.]+)[''"]'
      - '\b(spec\.[\w.]+): '
    fields: ['*']

  - id: field-immutable
    cause: immutable-field
    whoActs: requester
    summary: A setting ({subject}) of {resource} is fixed once it exists. Revert the change.
    codes: [PropertyChangeNotAllowed, '*ChangeNotAllowed', '*CannotBeChanged', NotUpdatable, CannotChange*]
    patterns:
      - '\bimmutable\b|(cannot|can.t|can not|may not) be (changed|modified|decreased|reduced|shrunk|downgraded)'
      - '(cannot|can.t|not allowed to) (change|downgrade|decrease|shrink|reduce) '
      - 'changing (the )?(property )?\S+ is not (allowed|supported)|updates to .* are forbidden'
      - 'createOnlyProperties|can only be (set|specified) (at|during|on) creat'
      - 'can only be (changed|increased)'
      - '(does not|doesn.t) support (in.place )?updat|updat\w+ (of \S+ )?(is |are )?not supported|you cannot (update|modify) '
      - '(is|are) not (updatable|modifiable|mutable)|(can.t|cannot) be updated (once|after)|once (it is |it has been )?(set|created|enabled)\b.*(cannot|can.t)'
    unless: ['while .*(in progress|state)']
    subject: *changed
    fields: ['*']

  - id: name-taken
    cause: name-conflict
    whoActs: requester
    summary: The name ({subject}) is taken. Choose another, or have the existing resource imported.
    codes: [
      '*AlreadyExist*', '*AlreadyOwned*', '*AlreadyTaken', '*AlreadyInUse', '*NameNotAvailable',
      # AWS
      '*.Duplicate', Duplicate*Name, ResourceExists, '*NameExists', ConflictingDomainExists,
      # A bucket of that name lies in another region, so it is somebody else's.
      BucketRegion, PermanentRedirect,
      # Google Cloud
      ALREADY_EXISTS, alreadyExists,
      # Azure
      RoleAssignmentExists, DnsRecordInUse, NameUnavailable,
    ]
    patterns:
      - 'already (exists?|taken|owned|in use)\b|name (\S+ )?is (not available|unavailable|already)'
      - 'you already own it|needs to be imported into the State|already scheduled for deletion'
      - 'already (been )?(registered|reserved|associated with (a|an)other)|has already been taken|duplicate (key|entry|name)|(same|that|this) name (exists|already)|soft.deleted'
    subject: ['["''(]([^"''() ]+)["'')] (?:is )?already', 'with (?:the )?name ["'']?([\w.-]+)']
    fields: ['*name', '*identifier']

  - id: owned-by-another
    cause: name-conflict
    whoActs: platform
    rank: decisive
    summary: '{resource} wants an object that belongs to another. Give one of them a different name.'
    patterns:
      - 'is not controlled by UID|cannot establish control of|that is controlled by'
      - 'not bound to this claim|bound to a different claim|refusing to (re-?bind|modify uncontrolled)'
      - 'Only one reference can have Controller set to true|invalid ownership metadata'
      - 'cannot re-use a name that is still in use'

  - id: value-unsupported
    cause: invalid-parameter
    whoActs: platform
    ifTraced: requester
    summary: &rejected >-
      A value ({subject}) of {resource} is not accepted. Correct it in the request, or in the
      Composition if it comes from there.
    codes: [
      # AWS
      Malformed*, '*.Malformed', '*.Range', InvalidSubnet.Conflict, '*DoesNotCoverEnoughAZs',
      InvalidBucketName, '*LocationConstraint', StorageTypeNotSupported, InvalidVPCNetworkState,
      # Azure
      AccountNameInvalid, InvalidResourceName, LocationNotAvailableForResourceType,
      NetcfgInvalid*, NetcfgSubnetRange*, '*VersionNotSupported', NoRegisteredProviderFound,
    ]
    patterns:
      - 'Cannot find (version|upgrade (path|target))|does not support creating a DB instance with'
      - 'expected \S+ to (be|contain|match|have)|failed to satisfy constraint'
      - 'Missing required (argument|field|parameter)|is a required parameter'
      - 'Conflicting configuration arguments|Invalid combination of arguments|Unsupported argument'
      - '(Machine type|instance type) .*(does not exist|is not supported) in'
      - '(could not|cannot) find parameter'
    unless: ['cannot compose resources']
    subject: &parameter
      - 'for (?:field|parameter) [''"]?([\w.\[\]]+)'
      - 'expected "?([\w.]+)"? to '
      - ' at [''"]([\w.]+)[''"] failed'
      - '\b(spec\.[\w.\[\]]+)(?:: | is )'
      - '(?:parameter|argument|property) [''"]([\w.]+)[''"]'
      - 'parameter ((?-i:[A-Z]\w+))'
    fields: ['*']

  - id: value-invalid
    cause: invalid-parameter
    whoActs: platform
    ifTraced: requester
    rank: general
    summary: *rejected
    codes: [
      InvalidParameter*, InvalidArgument*, InvalidInput*, InvalidValue, MissingParameter,
      MissingRequiredParameter, Validation, ValidationFailed, INVALID_ARGUMENT, invalidParameter,
      ParameterOutOfRange, InvalidRequestContent, InvalidRequestFormat, InvalidChangeBatch,
    ]
    patterns:
      - '\b(invalid|unsupported|required|illegal|incorrect) (\w+ ){0,2}(value|parameter|argument|version|type|name|format)'
      - '\b(is|are) (invalid|not (a )?valid|not supported|required|too (long|short)|out of range)\b'
      - '\bmust (be (one of|between|at (least|most)|less|greater|specified|provided|set|an? )|match|contain|specify|start|begin|not )'
      - 'conflicts with|overlaps with|admission webhook .*denied the request'
      - '(may|must|can|should) ?not be (empty|blank|null|specified|set|used|longer|greater|less)'
      - '(isn.t|aren.t) (supported|valid)|only one of|mutually exclusive|(at least|at most|exactly) (one|\d+) .*(required|specified)'
      - 'validation (errors?|failed)|(unknown|unrecognized) (field|parameter|argument|property)|Too (many|few) list items'
      - 'values don.t meet the specifications|number of segments didn.t match'
    subject: *parameter
    fields: ['*']

  - id: bad-request
    cause: invalid-parameter
    whoActs: platform
    ifTraced: requester
    rank: fallback
    summary: *rejected
    codes: [BadRequest, badRequest, InvalidRequest, Unsupported, UnsupportedOperation]
    patterns:
      - '\b(status ?(code)?|error|code|http|response)[ :=]+(400|422)\b|\bbad request\b'
      - '\b(invalid|malformed|unsupported)\b'
    unless: ['invalid character']
    subject: *parameter
    fields: ['*']
