# Crossplane's own words: references, Compositions and functions.
rules:
  - id: unresolved-reference
    cause: waiting-on-reference
    whoActs: nobody
    rank: decisive
    summary: '{resource} waits for a resource that it refers to ({subject}). That is normal for a while.'
    codes: [CannotResolveResourceReferences]
    patterns:
      - 'cannot resolve (resource )?references|referenced field was empty|no resources matched selector'
      - 'cannot get referenced resource'
    unless: ['is forbidden', 'the object has been modified']
    subject: ['(?:ForProvider|InitProvider)\.([\w.\[\]]+)']

  - id: unready-parts
    cause: look-deeper
    whoActs: nobody
    summary: '{resource} waits for its parts. If one of them fails, the cause is there.'
    patterns:
      - 'Unready resources:.*|waiting for composite resource to become Ready|is not yet ready$'
      - 'Composed resource .* is not yet ready'

  - id: rejected-parts
    cause: composition
    whoActs: platform
    summary: The API server rejected a part ({subject}) of {resource}. Its Warning events say why.
    patterns: ['(Unsynced|Invalid) resources:.*|some resources were invalid, check events']
    subject: ['resources: ([\w-]+)']

  - id: creation-result-unknown
    cause: create-result-unknown
    whoActs: platform
    rank: decisive
    summary: >-
      The provider lost track while it created {resource}. Look for it in the cloud, then remove
      the annotation crossplane.io/external-create-pending.
    patterns: ['cannot determine creation result']

  - id: no-composition
    cause: composition
    whoActs: platform
    ifTraced: requester
    summary: No usable Composition ({subject}) is found for {resource}. Install one, or correct the choice.
    patterns:
      - 'cannot (select|fetch|get) Composition(Revision| revision)?:|no compatible Composition'
      - 'referenced composition is not compatible|Composition(Revision)?\.\S+ "[^"]+" not found'
    subject: ['Composition\S* "([^" ]+)" not found']
    fields: ['spec.compositionSelector*']

  - id: function-refused
    cause: composition
    whoActs: platform
    rank: decisive
    summary: >-
      A step ({subject}) of the Composition stopped with an error for {resource}. Correct the
      Composition, or the input that its message names.
    patterns: ['returned a fatal result']
    subject: &step ['pipeline step "([^" ]+)"']
    fields: ['*']

  - id: function-unavailable
    cause: function-unavailable
    whoActs: platform
    summary: A function ({subject}) of the Composition cannot be run. Check that it is installed and healthy.
    rank: decisive
    codes: [MissingCapabilities]
    patterns:
      - 'cannot run (Composition pipeline step|Function)|cannot find an active FunctionRevision'
      - 'cannot get gRPC client connection|has an empty status\.endpoint|missing required capabilit'
      - 'does not have a valid function pipeline'
    unless: ['returned a fatal result', 'requirements didn.t stabilize', 'pipeline status unknown']
    subject: ['Function "([^" ]+)"', 'pipeline step "([^" ]+)"']

  - id: part-rejected
    cause: composition
    whoActs: platform
    ifTraced: requester
    summary: >-
      The API server rejects a part ({subject}) that the Composition makes for {resource}. Correct
      the Composition, or the value that it passes on.
    patterns:
      - 'cannot (apply|create) (cluster scoped )?composed resource'
      - 'compos(e|ed|ite) ?resource.*(failed to create typed patch object|field not declared in schema)'
    unless:
      - 'Failed to compare desired state|^(ComparisonError|SyncError|ReconciliationFailed)'
      - &passing 'failed calling webhook|context deadline exceeded|connection refused'
    subject: ['composed resource "([^" ]+)"']
    fields: ['*']

  - id: composition-broken
    cause: composition
    whoActs: platform
    summary: The Composition of {resource} does not work as written. Correct it.
    patterns:
      - 'cannot (compose resources|render)|cannot apply (the )?patch|cannot (execute|parse) template'
      - 'cannot (generate a name for|unmarshal desired|change the kind of a) composed resource'
      - 'requirements didn.t stabilize|invalid Function input|cannot validate Composition'
      - 'cannot apply composite resource'
    unless: [*passing]
    subject: *step

  - id: compose-warning
    cause: composition
    whoActs: platform
    rank: fallback
    summary: The Composition of {resource} gives a warning. Read its message.
    codes: [ComposeResources, SelectComposition, NamespaceOverridden]
