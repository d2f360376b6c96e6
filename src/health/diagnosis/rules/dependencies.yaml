# Something that the resource needs is absent, or something still needs the resource.
rules:
  - id: subnet-not-found
    cause: not-found-dependency
    whoActs: platform
    ifTraced: requester
    summary: The subnet {subject} does not exist in this account and region. Name one that does.
    codes: [SubnetNotFound, SubnetIdNotFound, InvalidSubnetID.NotFound, InvalidSubnetId.NotFound, SubnetworkNotFound]
    patterns:
      - '\bsubnet(work)?s?( IDs?)?( ["''(\[]\S+| \S*[\d/-]\S*)? (does not exist|do not exist|(was |is |were )?not found|(could|can) ?not be found)'
      - '/subnet(work)?s/\S+ (referenced by resource \S+ )?(was not found|not found|does not exist)'
      - 'no matching (EC2 )?subnet found|(could not|cannot|unable to) find (the )?subnet(work)?s?( ID)?([:.]|$| ["''])'
      - 'Some input subnets in .* are invalid|The requested subnet is invalid'
    subject:
      - '\b(subnet-[\w-]+)'
      - '/subnet(?:work)?s/([\w.-]+)'
      - 'subnet(?:work)?(?: ID)? ["'']([^"'' ]+)'
    fields: ['*subnet*']

  - id: peering-timeout
    cause: transient
    whoActs: platform
    summary: >-
      The network peering {subject} did not become active in time. Have the other side accept it,
      or connect the networks another way.
    codes: ['*PeeringTimeout', '*PeeringTimedOut', '*PeeringConnectionTimeout', PEERING_TIMEOUT]
    patterns:
      - '(^|[ :]|vpc|network|vnet|add)peering[ :].*(\btimeout\b|timed out|deadline exceeded)'
      - '(\btimeout|timed out) .*( |vpc|network|vnet)peering( |$)'
      - 'Service Networking Connection.*(\btimeout\b|timed out)'
      - 'timeout while waiting .*last state: .pending-acceptance'
    unless: ['dial tcp']
    subject: ['\b(pcx-\w+)', 'Peering Name:? "([^" ]+)"']

  - id: dependency-not-found
    cause: not-found-dependency
    whoActs: platform
    ifTraced: requester
    summary: Something that {resource} needs ({subject}) does not exist. Create it, or correct the name.
    codes: [
      # AWS
      Invalid*.NotFound, '*GroupNotFound', '*ClusterNotFound', '*InstanceNotFound',
      '*SnapshotNotFound', '*CertificateNotFound', NoSuch*, '*DoesNotExist', KMSKeyNotAccessible,
      # Google Cloud
      NETWORK_NOT_PEERED,
      # Azure
      ParentResourceNotFound, PrincipalNotFound, InvalidResourceReference, '*ImageNotFound',
    ]
    patterns:
      - 'external resource does not exist'
      - '\b(secrets?|configmaps?|namespaces?|serviceaccounts?) "[^"]+" not found'
      - 'doesn.t have at least 1 private services connection|No default (VPC|subnet)'
    unless: ['cannot compose resources']
    subject: &missing
      - '["'']([^"'' ]+)["''] (?:does not exist|(?:was |is )?not found|could not be found)'
      - '\b((?:vpc|sg|ami|igw|rtb|vol|snap|nat|eipalloc)-[0-9a-f]+)\b'
      - '(?:not found|does not exist): ([\w./-]*[\d-][\w./-]*)'
      - ' ([\w.]*-[\w.-]+) (?:does not exist|(?:was )?not found|cannot be found)'
    fields: &references ['*name*', '*id', '*ids[*', '*ref*', '*arn*', '*group*', '*network*', '*key*', '*vpc*', '*zone*']

  - id: not-found
    cause: not-found-dependency
    whoActs: platform
    ifTraced: requester
    rank: general
    summary: Something that {resource} needs ({subject}) was not found. Create it, or correct the name.
    codes: ['*NotFound', notFound, NOT_FOUND]
    patterns:
      - '\bnot found\b|(does|do) ?(not|n.t) exist|(could|can) ?not be found'
      - '(couldn.t|could not|cannot|unable to) find|no matches for kind'
      - 'please create (\S+ ){1,6}(first|again|connection)|must (first )?(exist|be created)'
    unless: ['executable file not found|command not found|find (additional|more) information']
    subject: *missing
    fields: *references

  - id: status-404
    cause: not-found-dependency
    whoActs: platform
    rank: fallback
    summary: Something that {resource} needs was not found. Check what it refers to.
    patterns: ['\b(status ?(code)?|error|code|http|response)[ :=]+404\b']

  - id: deletion-protected
    cause: deletion-blocked
    whoActs: platform
    ifTraced: requester
    rank: decisive
    summary: '{resource} is protected against deletion. Lift the protection first, if it is meant to go.'
    codes: [ScopeLocked]
    patterns:
      - '(disable|turn off|without setting) .?deletion.?protection|deletion.?protection.? (is )?(enabled|set to true|is on)'
      - '(cannot|can.t|unable to) (delete|destroy) (a )?protected|protected (against|from) deletion'
      - 'termination protection|disableApiTermination|without .?force_destroy'
      - 'final.?snapshot.?identifier.? is required|FinalDBSnapshotIdentifier is required'
    fields: ['*protect*']

  - id: still-in-use
    cause: deletion-blocked
    whoActs: platform
    summary: '{resource} cannot be deleted while something uses it or lies in it. Remove that first.'
    codes: [
      # AWS
      DependencyViolation, DeleteConflict, '*NotEmpty', CannotDelete, InvalidGroup.InUse,
      # Google Cloud
      resourceInUseByAnotherResource, RESOURCE_IN_USE_BY_ANOTHER_RESOURCE,
      # Azure
      InUse*CannotBeDeleted, '*CannotBeDeleted', CannotDeleteResource,
    ]
    patterns:
      - 'in.use by|is (already|still) being used by|has (a )?dependen(t object|cies)'
      - '(delet|destroy)\w* .*(\bin use\b|InUse|not empty|still (contains|has|using|attached|a member)|has \w+ attached|depends? on it)'
      - 'Blocking deletion while usages still exist'
      - '(failed to|cannot) delete .*FinalDBSnapshot|delete failed.*final.?snapshot.*'
      - 'is being accessed by other users|delete failed: .*\bhas (\w+ ){1,3}(attached|associated)'

  - id: cannot-delete
    cause: deletion-blocked
    whoActs: platform
    rank: general
    summary: The cloud refuses to delete {resource}. Its message says what stands in the way.
    patterns: ['(cannot|can.t|can not) be (deleted|dropped)|waiting for .*finalizers?']
