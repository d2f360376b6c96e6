# Something that the resource needs is absent.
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
      Invalid*.NotFound, '*GroupNotFound', '*ClusterNotFound', '*InstanceNotFound', '*SnapshotNotFound',
      '*CertificateNotFound', NoSuch*, '*DoesNotExist', '*NonExistent*', '*Nonexistent*',
      Gateway.NotAttached, InvalidAMIID.Unavailable, VPCIdNotSpecified,
      # Google Cloud
      NETWORK_NOT_PEERED, '*_DOES_NOT_EXIST', '*NON_EXISTENT*',
      # Azure
      ParentResourceNotFound, PrincipalNotFound, InvalidResourceReference, '*ImageNotFound',
      Request_ResourceNotFound, '*KeyNotFound',
    ]
    patterns:
      - 'external resource does not exist|Cannot import non-existent remote object'
      - '\b(secrets?|configmaps?|namespaces?|serviceaccounts?) "[^"]+" not found|missing key "[^"]*" in values'
      - 'doesn.t have at least 1 private services connection|No default (VPC|subnet)|has no (internet gateway|subnetwork named)'
      - '(must|need to) (enable|create) a service.linked role|KMSKeyNotAccessible.*|Unknown project id'
      - 'Invalid IAM Instance Profile|Missing necessary credentials.*ServiceLinkedRoles'
      - 'value at fieldPath.*no such field'
      # AWS says this of a role or user that does not exist yet.
      - 'Invalid principal in policy|one or more invalid principals'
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
    codes: ['*NotFound', notFound, '*NOT_FOUND']
    patterns:
      - '\bnot found\b|(does|do) ?(not|n.t) exist|(could|can) ?(not|n.t) be found|no longer exists|\bError code 5,'
      - '(couldn.t|could not|cannot|can.t|unable to|failed to) (find|locate)|no matches for kind'
      - '\bno matching (\S+ ){1,4}found|\bno (\w+ ){1,3}(was |were )?found (for|with|in|matching)\b|\bno (\S+ ){1,4}(was|were) found|\bnon-?existent\b'
      - '\bno such (key|resource|object|user|bucket)'
      - 'please create (\S+ ){1,6}(first|again|connection)|must (first )?(exist|be created)'
    unless: ['executable file not found|command not found|find (additional|more) information']
    subject: *missing
    fields: *references

  - id: status-404
    cause: not-found-dependency
    whoActs: platform
    rank: fallback
    summary: Something that {resource} needs was not found. Check what it refers to.
    patterns: ['\b(status ?(code)?|error|code|http|response)[ :=]+404\b|: empty result']
