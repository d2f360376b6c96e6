# Faults that pass, and faults of the provider itself.
rules:
  - id: busy
    cause: transient
    whoActs: nobody
    summary: Another operation on {resource} is under way. The provider tries again by itself.
    codes: [
      # AWS
      ConcurrentModification, OperationAborted, OperationInProgress,
      # Google Cloud
      operationInProgress, resourceNotReady, ABORTED,
      # Azure
      '*OperationInProgress', RetryableError, ServerIsBusy, ServiceBusy, '*BeingDeleted',
      ReferencedResourceNotProvisioned,
    ]
    patterns:
      - '(operation|update|modification)s? (\S+ ){0,3}(is|was) (already |currently |still )?(in progress|running|ongoing)'
      - 'conflicting (conditional )?operation|concurrent policy changes|incompatible operation'
      - 'is not (currently )?in (the |an? )?.?available.? state|currently being (modified|created|deleted)'
      - 'Error acquiring the state lock'
      - 'pipeline status unknown'
      - 'is (currently |still )?being (created|updated|modified|provisioned|upgraded)\b.*'
      - '(is|in) (still )?(provisioning|(an? |the )?.?(creating|updating|modifying|pending).? state)\b(:|\.|$| \()'
      - '(due to|because of) (an? )?(\w+ )?(ongoing|pending|concurrent) (operation|update|change)'
      - 'has (an? )?(update|operation|change) (\S+ )?in progress'

  - id: write-conflict
    cause: transient
    whoActs: nobody
    rank: decisive
    summary: '{resource} was changed by two writers at once. The controller tries again by itself.'
    patterns: ['the object has been modified|etcdserver: (leader changed|request timed out)']

  - id: wrong-state
    cause: transient
    whoActs: nobody
    rank: general
    summary: '{resource} is not yet in a state that allows this. The provider tries again by itself.'
    codes: [Invalid*State, Incorrect*State]

  - id: unreachable
    cause: transient
    whoActs: nobody
    rank: general
    summary: A call for {resource} timed out or was cut off. It is tried again; if this lasts, check the network.
    codes: [RequestTimeout, DEADLINE_EXCEEDED, DeadlineExceeded, GatewayTimeout, OperationTimedOut]
    patterns:
      - 'context (deadline exceeded|canceled)|(i/o|handshake) timeout|timeout while waiting|\btimed out\b'
      - 'connection (refused|reset by peer|lost)|broken pipe|unexpected EOF|no route to host'
      - 'server is currently unable to handle|unable to return a response in the time allotted'
      - 'failed calling webhook|no endpoints available|no such host|network is unreachable|Client\.Timeout exceeded|: EOF$'

  - id: cloud-outage
    cause: transient
    whoActs: nobody
    rank: fallback
    summary: The service behind {resource} had an error of its own. The provider tries again by itself.
    codes: [Internal, InternalFailure, InternalServer, ServiceUnavailable, UNAVAILABLE, backendError, internalError]
    patterns:
      - '\b(status ?(code)?|error|code|http|response)[ :=]+50[0234]\b'
      - 'internal server error|(service|temporarily) unavailable|bad gateway|(try again|retry) later'
      - '\b50[0234] (\w+ )?(Server Error|Gateway)|an internal error|please (retry|try again)'

  - id: provider-crash
    cause: provider-bug
    whoActs: platform
    rank: decisive
    summary: The provider crashed on {resource}. Upgrade it, or report the message to its maintainers.
    patterns:
      - 'recovered from panic|\bpanic: |nil pointer dereference|runtime error: |interface conversion: '
      - 'plugin (did not respond|crashed|exited)|(always|is) a bug in the provider'
      - 'Provider (\S+ )?(produced|returned) (an? )?(inconsistent|invalid|unexpected)'
    unless: ['pipeline step']

  - id: needless-update
    cause: provider-bug
    whoActs: platform
    summary: >-
      The provider keeps sending an update of {resource} that the cloud cannot take. Upgrade it, or
      report the message to its maintainers.
    patterns:
      - 'No (modifications were requested|changes (needed|to be performed)|updates are to be performed)'
      - 'No attributes specified|Only one type of update|already at the desired configuration'

  - id: provider-defect
    cause: provider-bug
    whoActs: platform
    rank: general
    summary: >-
      The provider cannot handle the state of {resource}. Upgrade it, or report the message to its
      maintainers.
    patterns:
      - 'cannot (set observation|late.initialize|(un)?marshal (\w+ )?state|convert .*(cty\.Value|state)|construct (tf|dynamic) value|apply (tf|terraform) conversions).*'
      - 'failed to (compute|set) the external-name.*|failed to read the ID of the new resource'
      - 'new state is empty after|possible update loop|cannot find id in tfstate|managed resource is not an? '
      - 'cannot unmarshal \w+ into Go (struct|value)|conversion webhook for .*failed.*'
      - 'cannot schedule (a )?native (Terraform )?provider.*'
      - 'cannot (compute the instance diff|calculate diff|expand wildcards|get connection details|upgrade workspace|init workspace)'
      - 'Value Conversion Error|Invalid address to set|(cannot|failed to) (parse|get) (the )?(resource )?(id|external.name)\b|unexpected format (of|for) (the )?(import )?ID'
