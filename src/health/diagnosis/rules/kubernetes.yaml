# What an API server says of the objects that provider-kubernetes and provider-helm send it.
rules:
  - id: kind-not-installed
    cause: not-found-dependency
    whoActs: platform
    rank: general
    summary: >-
      The cluster does not know a kind ({subject}) that {resource} uses. Install its CRD, or correct
      the apiVersion.
    patterns:
      - 'no matches for (kind "|\S+, Resource=)|ensure CRDs are installed first|server could not find the requested resource'
    unless: [&not-a-provider 'compos(e|ed|ite) resource|^(Sync|Comparison|Reconciliation|InvalidSpec|Compose)\w*:|Failed to compare desired state']
    subject: ['for kind "(\w+)"']

  - id: object-refused
    cause: invalid-parameter
    whoActs: platform
    ifTraced: requester
    summary: >-
      The cluster refuses an object of {resource} as it is written ({subject}). Correct it in the
      request, or in the Composition if it comes from there.
    patterns:
      - '(failed to create typed patch object|field not declared in schema|error validating data|strict decoding error).*'
      - 'cannot be handled as a.*|cannot unmarshal template.*|unable to decode "[^"]*": .*|quantities must match'
      - 'unable to convert unstructured object|does not contain declared merge key|duplicate entries for key'
      - 'Object .Kind. is missing|does not match the expected API version|Request entity too large|illegal base64 data'
      - 'empty namespace may not be set|resource name may not be empty|does not match the namespace (sent|on)'
      - 'failed quota: \S+ must specify|usage per (Container|Pod) is'
      - 'failed to compile query|cel ?query (cannot be empty|does not return)|unknown readiness policy'
    # Validation fetches the schema, and so wraps any failure of that call.
    unless:
      - *not-a-provider
      - 'terraform setup'
      - 'error validating data: (failed to download openapi|the server (has asked|is currently)|Get "|unauthorized|forbidden|\S+ is forbidden)'
    subject: ['\B\.(\w[\w.\[\]]*): field not declared', 'unknown field "([\w.\[\]]+)"', 'struct field \w*\.([\w.]+)']
    fields: ['*']

  - id: field-owned-by-another
    cause: name-conflict
    whoActs: platform
    summary: Another controller ({subject}) manages the same fields as {resource}. Leave them to one of the two.
    patterns: ['Apply failed with \d+ conflicts?']
    unless: [*not-a-provider]
    subject: ['conflicts? with "([^" ]+)"']

  - id: namespace-terminating
    cause: not-found-dependency
    whoActs: platform
    summary: >-
      The namespace ({subject}) of an object of {resource} is being deleted. Create it again once it
      is gone.
    patterns: ['unable to create new content in namespace']
    unless: [*not-a-provider]
    subject: ['in namespace (\S+) because']
