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
      Throttling, Throttled, RequestLimitExceeded, RequestThrottled, SlowDown, TooManyRequests,
      ProvisionedThroughputExceeded, PriorRequestNotComplete, '*RateLimitExceeded',
      # Google Cloud
      RATE_LIMIT_EXCEEDED, rateLimitExceeded, RESOURCE_OPERATION_RATE_EXCEEDED,
      # Azure
      '*RequestsThrottled', '*Throttled',
    ]
    patterns:
      - '\brate (limit )?(exceeded|reached)|exceeded a (secondary )?rate limit|too many requests'
      - 'quota exceeded for .*per (minute|second|100 seconds)'
      - 'retry quota exceeded|failed to get rate limit token|client rate limiter Wait'
      - '(is being|was|were|are being) (throttled|rate.limited)'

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
      # AWS
      TooManyBuckets, TooManyHostedZones, TooManyLoadBalancers, TooManyTargetGroups,
      TooManyDistributions, TooManyHealthChecks, LimitsExceeded, MaxSpotInstanceCountExceeded,
      # Google Cloud
      '*QUOTA_EXCEEDED', quotaExceeded, limitExceeded,
      # Azure
      '*InsufficientVCPUQuota', InsufficientQuota, SubscriptionIsOverQuota*, Max*CountPerSubscriptionExceeded,
    ]
    patterns:
      - '\bquota (\S+ ){0,3}(has been |is |was )?(exceeded|reached|exhausted)'
      - '(exceed(s|ed|ing)?|insufficient|reached|over|not enough|without additional) (\S+ ){0,4}quota'
      - 'maximum number of (\S+ ){1,5}(has|have) been (reached|exceeded)'
      - '(reached|exceed(s|ed)?) (the|your) (\S+ ){0,6}limit\b|(reached|exceeded) (the|your) max(imum)? (number|allowed)'
      - 'more vCPU capacity than your current vCPU limit|Cannot create more than \d+'
    unless: ['(length|characters?) (\S+ ){0,3}limit|limit of \d+ characters|(time|retry) limit']
    subject: ['Quota [''"]([\w-]+)[''"]', 'approved (\w+) Cores quota', '\b(\w+(?:Limit|Quota)Exceeded)']

  - id: limit-reached
    cause: quota
    whoActs: platform
    rank: general
    summary: A limit of the account is reached. Have it raised, or free what is not needed.
    codes: [RESOURCE_EXHAUSTED]
    patterns:
      - '\blimit (has been |is |was )?(exceeded|reached)|(quota|limit) increase'
      - 'exceeds? the (\w+ )?limit of \d+ (\w+ )+(per|for|in) '
      - 'too many (\w+ ){1,3}(in|for|per) (this |the )?(account|project|subscription|region)'

  - id: addresses-exhausted
    cause: capacity
    whoActs: platform
    summary: The network has no free addresses for {resource}. Free some, or use a larger range.
    codes: [InsufficientFreeAddresses*, IP_SPACE_EXHAUSTED*, SubnetIsFull, InsufficientSubnetSize]
    patterns:
      - '(not|n.t) (have )?(enough|sufficient) (free |available )?(IP )?addresses'
      - 'IP space .*is exhausted|find free blocks in allocated IP ranges'

  - id: no-capacity
    cause: capacity
    whoActs: platform
    ifTraced: requester
    summary: >-
      The cloud has no capacity for this size ({subject}) in this place. Choose another size or
      zone, or wait.
    codes: [
      # AWS
      Insufficient*Capacity, UnfulfillableCapacity, UnsupportedAvailabilityZone,
      # Google Cloud
      '*RESOURCE_POOL_EXHAUSTED*', '*STOCKOUT', resourcePoolExhausted,
      # Azure
      '*AllocationFailed', Overconstrained*AllocationRequest, SkuNotAvailable, '*CapacityHeavyUsage',
      RegionDoesNotAllowProvisioning, LocationIsOfferRestricted, CapacityNotAvailable,
    ]
    patterns:
      - '(not (currently )?have|no|not) (sufficient|enough) (\S+ ){0,2}capacity|insufficient (\S+ )?capacity'
      - 'does not have enough resources available|out of (host )?(capacity|stock)'
      - 'no (\S+ )?capacity (is )?available|capacity (restrictions|constraints|is not available)'
      - 'experiencing (high demand|heavy usage)|is currently (unavailable|not available) in (the )?\S+ (zone|region|location)'
      - '\bno capacity\b|capacity (is |has been )?(exhausted|unavailable)'
      - '(subscriptions? (are|is) )?restricted from provisioning in|not accepting creation of new'
      - '(zones?|regions?) with sufficient capacity.*'
    subject:
      - '\b((?:db\.|cache\.)?[a-z]+\d[a-z0-9-]*\.(?:nano|micro|small|medium|metal|\d*x?large))\b'
      - '\b((?-i:(?:[A-Z]+_)?Standard_\w+))'
      - '\b([a-z]\d[a-z]?-(?:standard|highmem|highcpu|highgpu|custom)-[\w-]+)'
    fields: ['*type*', '*class*', '*size*', '*sku*', '*tier*', '*machine*', '*instance*']
