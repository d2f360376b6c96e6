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
    codes: [
      '*ChangeNotAllowed', '*CannotBeChanged', '*CannotBeUpdated', '*CannotBeModified', NotUpdatable,
      CannotChange*, CannotModify*, '*UpdateNotPermitted', '*UpdateNotAllowed', Immutable*,
      UnmodifiableEntity,
    ]
    patterns:
      - '\b(?-i:[Ii]mmutable)\b|may not change once set'
      - '(cannot|can.t|can not|may not) be (changed|modified|decreased|reduced|shrunk|downgraded)'
      - '(cannot|can.t|not allowed to) (change|downgrade|decrease|shrink|reduce) |can not be less than previous value'
      - 'can not be unset'
      - 'only dynamically provisioned pvc can be resized|Provided Schema does not match Table'
      - 'changing (the )?(property )?\S+ is not (allowed|supported|permitted)|updates (to .* are forbidden|may not change)'
      - '(shrinking|decreasing|reducing|downgrading|downgrade) (\S+ ){0,5}(is )?not (allowed|supported|permitted)'
      - 'createOnlyProperties|can only be (set|specified) (at|during|on) creat'
      - 'can only be (changed|increased)'
      - '(does not|doesn.t) support (in.place )?updat|updat\w+ (of \S+ )?(is |are )?not supported|you cannot (update|modify) '
      - '(is|are) not (updatable|modifiable|mutable)|(can.t|cannot) be updated (once|after)'
      - 'once (it is |it has been )?(set|created|enabled)\b.*(cannot|can.t)'
      - 'size (cannot|can.t) (decrease|shrink)'
      - '(cannot|can.t) be (disabled|enabled|removed|unset|turned off) (once|after)'
      - 'on an existing \w+ is not (allowed|supported)'
    unless: ['while .*(in progress|state)|because [^:]*(in progress|currently being)']
    subject: *changed
    fields: ['*']

  - id: name-taken
    cause: name-conflict
    whoActs: requester
    summary: The name ({subject}) is taken. Choose another, or have the existing resource imported.
    codes: [
      '*AlreadyExist*', '*AlreadyOwned*', '*AlreadyTaken', '*AlreadyInUse', '*NameNotAvailable',
      '*NameInUse', '*NameConflict', '*AlreadyAssociated', '*AlreadyRegistered',
      # AWS
      '*.Duplicate', Duplicate*Name, DuplicateListener, DuplicateRecord, '*DuplicateItem',
      ResourceExists, '*NameExists', '*AssociationExists', AliasExists, GroupExists, TopicExists,
      UsernameExists, ConflictingDomainExists, PriorityInUse,
      # A bucket of that name lies in another region, so it is somebody else's.
      BucketRegion, PermanentRedirect, MovedPermanently,
      # Google Cloud
      '*ALREADY_EXISTS', alreadyExists,
      # Azure
      RoleAssignmentExists, DnsRecordInUse, NameUnavailable, '*InAnotherResourceGroup',
      '*InDeletedState', InvalidResourceLocation, InvalidResourceGroupLocation, FlagMustBeSetForRestore,
    ]
    patterns:
      - 'already (exists?|taken|owned|in use)\b|name (\S+ )?is (not available|unavailable|already|taken|in use)'
      - 'already (being )?used\b|\bError code 6,'
      - 'the region \S+ is wrong; expecting|(is|are) already (allocated|defined|mapped|claimed)'
      - '(must|needs? to) be globally unique'
      - 'you already own it|needs to be imported into the State|already scheduled for deletion'
      - 'already (been )?(registered|reserved|associated with (a|an)other)|has already been taken'
      - 'duplicate (key|entry|name)|(same|that|this) name (exists|already)|soft.deleted'
      - 'deleted but recoverable state|existing \w+ with (that|this|the same) \S+|name cannot be reused'
      # Cloud SQL keeps the name of a deleted instance for a while, and says only this.
      - 'failed to create instance \S+ googleapi: Error 409: .*invalidState'
    unless: ['(delete|destroy) failed']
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
      - 'cannot re-?use a name that is still in use|cannot be imported into the current release'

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
      CidrConflict, PasswordPolicyViolation, '*LengthExceeded', '*LengthLimitExceeded', '*SizeExceeded',
      # Google Cloud
      invalidFlag*,
      # Azure
      AccountNameInvalid, InvalidResourceName, NetcfgInvalid*, NetcfgSubnetRange*,
      '*VersionNotSupported', NoRegisteredProviderFound, '*Overlap*', '*NotInSame*', '*NotInSubnet',
      LocationNotAvailableFor*, '*MissingRequired*', '*CannotBeCreatedIn*', '*CannotBeUsed*',
      ReservedResourceName, LinkedInvalidPropertyId, InvalidApiVersionParameter,
    ]
    patterns:
      - 'Cannot find (version|upgrade (path|target))|does not support creating a DB instance with'
      - 'expected (length of |type of )?\S+ to (not )?(be|contain|match|have)|Invalid JSON payload received.*'
      - 'failed to satisfy constraint'
      - 'Missing required (argument|field|parameter)|is a required (parameter|field)|is required, but no definition was found'
      - 'Conflicting configuration arguments|Invalid combination of arguments|Unsupported (argument|block type)'
      - 'Extraneous JSON object property'
      - 'Machine type .*(does not exist|is not supported) in'
      - 'Role \S+ (is not supported for|does not exist in) (this|the) resource'
      - '(could not|cannot) find parameter'
      - 'object is not part of release'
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
      InvalidAttribute*, InvalidConfiguration*, '*InvalidParameter', OUT_OF_RANGE, Request_BadRequest,
    ]
    patterns:
      - '\b(invalid|unsupported|required|illegal|incorrect) (\w+ ){0,2}(value|parameter|argument|version|type|name|format)'
      - '\b(is|are) (invalid|not (an? )?valid|not supported|unsupported|required|too (long|short|large|small)|out of range|not compatible|incompatible|no longer supported)\b'
      - ': (Too long|Too many|Duplicate value|Forbidden): [a-z"\d{]|\bError code (3|11),'
      - 'must have (at (least|most)|a minimum|a maximum)'
      - '\bmust (be (one of|between|at (least|most)|less|greater|no more|specified|provided|set|unique|enabled|in the same|within|of type|an? )|match|contain|consist|specify|provide|start|begin|end|not )'
      - 'conflicts with|overlaps with|admission webhook .*denied the request|ValidatingAdmissionPolicy .*denied request'
      - 'can only (be (set|used|specified|enabled)|contain|consist)|(is|are) only (supported|allowed|valid|available)'
      - '(does not|doesn.t) support|may only contain'
      - '(may|must|can|should) ?not be (empty|blank|null|specified|set|used|longer|greater|less)'
      - '(isn.t|aren.t) (supported|valid)|only one of|mutually exclusive'
      - '(at least|at most|exactly) (one|\d+) .*(required|specified)'
      - 'validation (errors?|failed)|(unknown|unrecognized) (field|parameter|argument|property)|Too (many|few) list items'
      - 'number of segments didn.t match|ID was missing the|didn.t match the format'
      - '(does not|doesn.t) match (the )?(regex|pattern|required|expected format)|(is|contains) an invalid'
      - 'only [^:]* (allowed|permitted) in|required field is not set'
      - 'malformed (\w+ ){0,2}(JSON|YAML|document|policy)'
      - '(cannot|failed to|unable to) (parse|unmarshal) (the )?(\w+ )?(policy|CIDR|ARN|duration)'
    unless: ['is not a valid chart repository']
    subject: *parameter
    fields: ['*']

  - id: bad-request
    cause: invalid-parameter
    whoActs: platform
    ifTraced: requester
    rank: fallback
    summary: *rejected
    codes: [
      BadRequest, badRequest, Invalid*, Illegal*, Unsupported*, Incompatible*, Missing*Parameter*,
      INVALID_*, '*Invalid', '*NotValid', '*NotSupported*', '*Unsupported', '*Incompatible', '*TooLong',
      '*TooLarge', '*OutOfRange', '*CannotBeSet', LocationRequired,
    ]
    patterns:
      - '\b(status ?(code)?|error|code|http|response)[ :=]+(400|422)\b|\bbad request\b'
      - '\b(invalid|malformed|unsupported)\b'
    unless:
      - 'invalid character .* looking for beginning of value'
      # A Flux source's own address.
      - '^URLInvalid:'
      # Google's 400 for whatever is not in the state that a call needs.
      - 'failed_?Precondition'
    subject: *parameter
    fields: ['*']

  - id: value-breaks-a-rule
    cause: invalid-parameter
    whoActs: platform
    ifTraced: requester
    rank: fallback
    summary: *rejected
    # A provider's own checks have no code, and state the rule that the value breaks.
    patterns:
      - '(failed|error): .*\b((must|should|has to|needs to) (be|have|only|include|equal)|(cannot|can.t|can not) (be (used|enabled|combined|configured)|have|contain|exceed|specify|use)|can (only|be only)|exceeds the maximum)\b'
    unless: ['(delete|destroy) failed', '\b(status ?(code)?|error|code|response)[ :=]+(40[1349]|429|5\d\d)\b|Conflict']
    subject: *parameter
    fields: ['*']
