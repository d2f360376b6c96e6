# Limits of the account, of the cloud's stock, and of the rate of calls.
rules:
  - id: rate-limited
    cause: throttling
    whoActs: nobody
    # Clouds word a rate limit as a quota or a limit, so this has to outrank both.
    rank: decisive
    summary: The cloud is limiting the rate of calls for {resource}. The provider tries again by itself.
    codes: [
      # AWS
      RequestLimitExceeded, SlowDown, TooManyRequests*, ProvisionedThroughputExceeded,
      PriorRequestNotComplete, '*RateLimitExceeded', '*Throttling', APICallRate*Exceeded,
      TooManyUpdates,
      # Google Cloud
      RATE_LIMIT_EXCEEDED, rateLimitExceeded, userRateLimitExceeded, RESOURCE_OPERATION_RATE_EXCEEDED,
      # Azure
      '*Throttled', '*TooManyCalls',
    ]
    patterns:
      - '\brate (limit )?(exceeded|reached)|exceeded a (secondary )?rate limit|too ?many ?requests'
      - 'too many (\w+ ){1,2}(requests|operations)'
      - 'quota exceeded for .*per (minute|second|100 seconds)|exceeded the rate limit|request rate is (too )?large'
      - 'retry quota exceeded|failed to get rate limit token|client rate limiter Wait'
      - '(is being|was|were|are being) (throttled|rate.limited)'
    # Google gives the reason of a rate limit to some quotas of things.
    unless: ['Quota .[\w-]+. exceeded\. Limit|Maximum number of [\w ]+ reached']

  - id: too-many-requests
    cause: throttling
    whoActs: nobody
    rank: fallback
    summary: Calls for {resource} are being slowed down. The provider tries again by itself.
    codes: [WatchCircuitOpen]
    patterns: ['\b(status ?(code)?|error|code|http|response)[ :=]+429\b|\bthrottl(ed|ing)\b|\brate limit']

  - id: quota-exceeded
    cause: quota
    whoActs: platform
    summary: A quota of the account ({subject}) is used up. Have it raised, or free what is not needed.
    codes: [
      '*LimitExceeded', '*Quota*Exceeded*', '*QuotaReached', '*LimitReached', '*QuotaLimit*',
      '*LimitsExceeded', '*CountExceeded', '*Insufficient*Quota',
      # AWS
      TooMany*, OverLimit, CodeStorageExceeded, MaximumNumberOf*Exceeded, TargetGroupAssociationLimit,
      # Google Cloud
      '*QUOTA_EXCEEDED', '*_LIMIT_EXCEEDED', quotaExceeded, limitExceeded, errorMaxInstancePerLabel,
      # Azure
      SubscriptionIsOverQuota*, Max*PerSubscriptionExceeded, MaxNumberOf*Exceeded,
    ]
    patterns:
      # A billing account takes only so many projects.
      - 'setting billing account .*Precondition check failed.*'
      - '\bquota (\S+ ){0,3}(has been |is |was )?(exceeded|reached|exhausted)|has (a )?quota of \d'
      - '(exceed(s|ed|ing)?|insufficient|reached|over|not enough|without additional) (\S+ ){0,4}quota'
      - 'maximum number of (\S+ ){1,8}((has|have) been |is |was )?(reached|exceeded)'
      - '(reached|exceed(s|ed)?) (the|your|its) (\S+ ){0,6}limit\b'
      - '(reached|exceeded) (the|your|its) (max(imum)?|allowed) (number|allowed)'
      - 'more vCPU capacity than your current vCPU limit|Cannot create more than \d+'
      - '(account|subscription|project) (\S+ )?cannot have more than'
      - 'maximum number of [^:]* allowed (in|per|for) (an? |this |the )?(account|subscription|project|region)'
      - 'account.s UnreservedConcurrentExecution'
    unless: ['(length|characters?) (\S+ ){0,3}limit|limit of \d+ characters|(time|retry|backoff|length) ?limit|number of (attempts|retries) (\S+ ){0,2}(reached|exceeded)']
    subject: ['Quota [''"]([\w-]+)[''"]', 'approved (\w+) Cores quota', '\b(\w+(?:Limit|Quota)Exceeded)']

  - id: limit-reached
    cause: quota
    whoActs: platform
    rank: general
    summary: A limit of the account is reached. Have it raised, or free what is not needed.
    codes: [RESOURCE_EXHAUSTED, ResourceExhausted]
    patterns:
      - '\blimit (has been |is |was )?(exceeded|reached)|(quota|limit) increase|\bError code 8,|Resource has been exhausted'
      - 'exceeds? the (\w+ )?limit of \d+ (\w+ )+(per|for|in) '
      - 'too many (\w+ ){1,3}(in|for|per) (this |the )?(account|project|subscription|region)'
    unless: ['larger than max']

  - id: addresses-exhausted
    cause: capacity
    whoActs: platform
    rank: decisive
    summary: The network has no free addresses for {resource}. Free some, or use a larger range.
    codes: [
      InsufficientFreeAddresses*, InsufficientAvailableIPs*, InsufficientCidrBlocks,
      NoFreeAddressesInSubnet, SubnetIPAddressLimitReached, IP_SPACE_EXHAUSTED*, '*RANGES_EXHAUSTED',
      SubnetIsFull, InsufficientSubnetSize,
    ]
    patterns:
      - '(not|n.t) (have )?(enough|sufficient) (free |available )?(IP )?(address(es| space)|IP space|IPs)'
      - 'IP space .*is exhausted|find free blocks in allocated IP ranges|no (free|available) IP addresses'

  - id: no-capacity
    cause: capacity
    whoActs: platform
    ifTraced: requester
    summary: >-
      The cloud has no capacity for this size ({subject}) in this place. Choose another size or
      zone, or wait.
    codes: [
      # AWS
      Insufficient*Capacity*, UnfulfillableCapacity, UnsupportedAvailabilityZone, '*NotAvailableInAZ',
      '*NotAvailableInZone', '*NotAvailableInRegion',
      # Google Cloud
      '*RESOURCE_POOL_EXHAUSTED*', '*STOCKOUT', resourcePoolExhausted,
      # Azure
      '*AllocationFailed', Overconstrained*AllocationRequest, SkuNotAvailable, '*CapacityHeavyUsage',
      RegionDoesNotAllowProvisioning, LocationIsOfferRestricted, '*CapacityNotAvailable',
      ProvisioningDisabled, RegionIsOfferRestricted, '*OutOfCapacity', NoCapacity*,
    ]
    patterns:
      - '(not (currently )?have|no|not) (sufficient|enough) (\S+ ){0,2}capacity|insufficient (\S+ )?capacity'
      - 'does not have enough resources available|out of (host )?(capacity|stock)'
      - 'no (\S+ )?capacity (is )?available|capacity (restrictions|constraints|is not available)'
      - 'experiencing (high demand|heavy usage)'
      - 'is (currently )?(unavailable|not available) in (the |this |your )?(\S+ ){0,2}(zone|region|location)'
      - '\bno capacity\b|capacity (is |has been )?(exhausted|unavailable)'
      - '(subscriptions? (are|is) )?restricted from provisioning in|not accepting creation of new'
      - 'instance type \S+ is not supported in your requested Availability Zone'
      - '(size|sku) (of )?(\S+ )?is (currently )?not (available|allowed) (in|for) (\S+ ){0,3}(zone|region|location)'
      - '(zones?|regions?) with sufficient capacity.*'
    subject:
      - '\b((?:db\.|cache\.)?[a-z]+\d[a-z0-9-]*\.(?:nano|micro|small|medium|metal|\d*x?large))\b'
      - '\b((?-i:(?:[A-Z]+_)?Standard_\w+))'
      - '\b([a-z]\d[a-z]?-(?:standard|highmem|highcpu|highgpu|custom)-[\w-]+)'
    fields: ['*type*', '*class*', '*size*', '*sku*', '*tier*', '*machine*', '*instance*']
