# Faults that pass by themselves.
rules:
  - id: busy
    cause: transient
    whoActs: nobody
    summary: Another operation on {resource} is under way. The provider tries again by itself.
    codes: [
      # AWS
      Concurrent*Modification, Concurrent*Access, OperationAborted, '*TemporarilyUnmodifiable',
      QueueDeletedRecently, ResourceContention, ResourceNotReady, WAFOptimisticLock,
      WAFUnavailableEntity,
      # Google Cloud
      operationInProgress, resourceNotReady, RESOURCE_NOT_READY, ABORTED, '*OPERATION_IN_PROGRESS',
      # Azure
      '*OperationInProgress*', '*UpdateInProgress', '*ActivityInProgress', RetryableError*,
      Server*Busy*, ServiceBusy, '*BeingDeleted', '*BeingCreated', '*NotProvisioned',
      '*NotInSucceededState', '*OperationPreempted*', '*SupersededDueToAnotherOperation',
      Conflicting*Operation*, '*Concurrent*NotAllowed',
    ]
    patterns:
      - '(operation|update|modification)s? (\S+ ){0,3}(is|was) (already |currently |still )?(in.progress|running|ongoing)'
      - 'operation that started at .* is still running'
      - 'conflicting (conditional )?operation|concurrent policy changes|incompatible operation'
      - 'there is an? (\w+ ){0,2}operation in progress|Operation \S+ is currently \w+ing'
      - 'another (\w+ )?(operation|request|update|change) [^:]*(in.progress|is (still )?(pending|active|running|under ?way))'
      - 'still processing|(prior|previous) (request|operation|change) [^:]*(complete|finish|pending)'
      - 'is not (currently )?in (the |an? )?.?available.? state|currently being (modified|created|deleted)'
      - 'Error acquiring the state lock'
      - 'pipeline status unknown'
      - 'is (currently |still )?being (created|updated|modified|provisioned|upgraded)\b.*'
      - '(is|in) (still )?(provisioning|(an? |the )?.?(creating|updating|modifying|pending).? state)\b(:|\.|$| \()'
      - '(due to|because of) (an? )?(\w+ )?(ongoing|pending|concurrent) (operation|update|change)'
      - 'has (an? )?(update|operation|change) (\S+ )?in progress'
      - '(there.s|there is|has) an? (in.progress|ongoing|active) [^:]*operation|busy (with|processing) (an)?other'
      - 'object is being deleted: .*'
      - '(can.t|cannot) currently (modify|perform|update|delete)|unable to queue the operation|is already being deleted'

  - id: write-conflict
    cause: transient
    whoActs: nobody
    rank: decisive
    summary: '{resource} was changed by two writers at once. The controller tries again by itself.'
    patterns: ['the object has been modified|etcdserver: (leader changed|request timed out)|Precondition failed: UID in precondition']

  - id: wrong-state
    cause: transient
    whoActs: nobody
    rank: general
    summary: '{resource} is not yet in a state that allows this. The provider tries again by itself.'
    codes: [Invalid*State, Incorrect*State, invalidState, DBInstanceNotReady]
    patterns:
      - 'not in (an? |the )?(appropriate|valid|correct|ready|\S*(active|running|succeeded)\S*) (provisioning )?(state|status)'
      - 'fingerprint [^:]*(invalid|mismatch|not match).*'
      - 'cannot be performed at this time|since (the )?instance is not running|statement needs +to be re-prepared'

  - id: unreachable
    cause: transient
    whoActs: nobody
    rank: general
    summary: >-
      A call for {resource} timed out or was cut off. It is tried again; if this lasts, check the
      network.
    codes: [RequestTimeout, DEADLINE_EXCEEDED, DeadlineExceeded, GatewayTimeout, OperationTimedOut, OperationTimeout]
    patterns:
      - 'context (deadline exceeded|canceled)|(i/o|handshake) timeout|timeout while waiting|\btimed out\b'
      - 'connection (refused|reset by peer|lost)|broken pipe|unexpected EOF|no route to host'
      - 'server is currently unable to handle|unable to return a response in the time allotted'
      - 'failed calling webhook|no endpoints available|no such host|network is unreachable|Client\.Timeout exceeded|: EOF\b'
      - 'server misbehaving|temporary failure in name resolution|server sent GOAWAY|use of closed network connection'
      - 'transport is closing'
      - 'code = Unavailable|request did not complete within|unable to retrieve the complete list of server APIs: \S+ stale'

  - id: cloud-outage
    cause: transient
    whoActs: nobody
    rank: fallback
    summary: The service behind {resource} had an error of its own. The provider tries again by itself.
    codes: [
      Internal, InternalFailure, InternalServer, InternalService, InternalExecution, InternalOperation,
      ServiceFailure, '*ServiceUnavailable', UNAVAILABLE, INTERNAL, INTERNAL_ERROR, backendError,
      internalError,
    ]
    patterns:
      - '\b(status ?(code)?|error|code|http|response)[ :=]+50[0234]\b'
      - 'internal server error|(service|temporarily) unavailable|bad gateway|(try again|retry) later'
      - '\b50[0234] (\w+ )?(Server Error|Gateway)|an internal error|please (retry|try again)|\bError code 1[034],'
      - 'cluster unreachable|send request failed|request send failed'
