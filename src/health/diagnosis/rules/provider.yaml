# Faults of the provider itself.
rules:
  - id: provider-crash
    cause: provider-bug
    whoActs: platform
    rank: decisive
    summary: The provider crashed on {resource}. Upgrade it, or report the message to its maintainers.
    patterns:
      - 'recovered from panic|\bpanic: |nil pointer dereference|runtime error: |interface conversion: '
      - 'plugin (did not respond|crashed|exited)|signal: segmentation fault'
      - '(always|is) an? (bug|problem|error|issue) (in|with) the (\w+ )?provider'
      - 'report (this|the following) to the provider developer'
      - 'Provider (\S+ )?(produced|returned) (an? )?(inconsistent|invalid|unexpected)'
      - 'fatal error: concurrent map|Missing Resource Identity|Unexpected Identity Change'
    unless: ['pipeline step', 'executing "']

  - id: needless-update
    cause: provider-bug
    whoActs: platform
    summary: >-
      The provider keeps sending an update of {resource} that the cloud cannot take. Upgrade it, or
      report the message to its maintainers.
    patterns:
      - 'No (modifications were requested|changes (needed|to be performed)|updates are to be performed)'
      - 'No attributes specified|Only one type of update|already at the desired configuration'
      - 'Must specify a field to update|no (fields|changes|updates?) (\w+ ){0,2}(to update|specified|provided)'
      - 'nothing to update|update.?mask (\S+ ){0,3}(empty|required)'
      - 'fingerprint supplied was ""'

  - id: provider-defect
    cause: provider-bug
    whoActs: platform
    rank: general
    summary: >-
      The provider cannot handle the state of {resource}. Upgrade it, or report the message to its
      maintainers.
    patterns:
      - '(cannot|failed to|could not) (set observation|late.initialize|(un)?marshal (\w+ )?state|convert .*(cty\.Value|state)|construct (tf|dynamic) value|apply (tf|terraform) conversions).*'
      - 'failed to (compute|set) the external-name.*|failed to read the ID of the new resource'
      - 'new state is empty after|possible update loop|cannot find id in tfstate|managed resource is not an? '
      - 'cannot unmarshal \w+ into Go (struct|value)|conversion webhook for .*failed.*'
      - 'cannot schedule (a )?native (Terraform )?provider.*'
      - 'cannot (compute the instance diff|calculate diff|expand wildcards|get connection details|upgrade workspace|init workspace)'
      - 'Value Conversion Error|Invalid address to set|unsupported attribute "'
      - '(cannot|failed to) (parse|get) (the )?(resource )?(id|external.name)\b'
      - 'unexpected format (of|for) (the )?(import )?ID|refresh failed: parsing Azure ID'
      - 'id does not exist in tfstate|cannot find attribute .* in tfstate'
      - 'cannot convert (JSON map|instance state|the singleton|the conversion|fieldpath).*'
      - 'failed to (convert \S+ (JSON map|to terraform|state)|run the API converters).*'
      - 'could not convert (attrs|instance state).*'
      - 'Failed to (load plugin schemas|instantiate provider)|does not support resource type.*|SerializationError'
      - 'deserialization failed|text file busy|no kind is registered for the type|is nil in observed helm release'

  - id: provider-filesystem
    cause: provider-bug
    whoActs: platform
    rank: decisive
    summary: >-
      The provider cannot write a file in its own Pod for {resource}. Upgrade it, or give it a
      writable volume there.
    patterns: ['\b(mkdir|open|write|chmod) /\S*: (permission denied|read-only file system|no space left on device|too many open files)']
    unless: ['/secrets/|credentials|pipeline step|^(ComparisonError|BuildFailed|ArtifactFailed)']
