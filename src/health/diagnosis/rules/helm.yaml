# Helm's own errors. What the cluster says of a chart's objects is in kubernetes.yaml.
rules:
  - id: chart-not-found
    cause: not-found-dependency
    whoActs: platform
    ifTraced: requester
    summary: >-
      The chart ({subject}) of {resource} is not in its repository. Check the repository, name and
      version.
    codes: [MANIFEST_UNKNOWN, NAME_UNKNOWN]
    patterns:
      - 'chart "[^"]*" (version "[^"]*" |matching \S* )?not found|no chart (name|version) found'
      - 'could not locate a version matching|unable to locate any tags|no cached repo found|has no downloadable URLs|manifest unknown'
      - '(pull chart|valid chart repository).*(\b404\b|not found)|missing in charts/ directory'
      - 'failed to download "[^"]+"( at version "[^"]*")?( \(hint|$)'
    subject: ['chart "([^" ]+)"']
    fields: ['*chart*', '*version*', '*repo*']

  - id: chart-repository-unusable
    cause: not-found-dependency
    whoActs: platform
    rank: fallback
    summary: The chart repository of {resource} cannot be read. Check its address.
    patterns: ['is not a valid chart repository or cannot be reached']

  - id: chart-repository-without-tls
    cause: provider-config
    whoActs: platform
    summary: The chart repository of {resource} speaks plain HTTP. Give it TLS, or allow plain HTTP in the Release.
    patterns: ['\bchart\b.*(HTTP response to HTTPS client|first record does not look like a TLS handshake)']

  - id: chart-login-refused
    cause: credentials
    whoActs: platform
    summary: The chart repository of {resource} refuses the provider. Check the Release's pull secret.
    patterns:
      - '(failed to login to registry|failed to authorize|pull chart|valid chart repository).*(\b40[13]\b|unauthorized|denied).*'
      - '(username|password) missing in chart pull secret|secret must contain .username.'
      - 'basic credential not found|no basic auth credentials|pull access denied'

  - id: chart-misnamed
    cause: invalid-parameter
    whoActs: platform
    ifTraced: requester
    summary: >-
      The chart or release of {resource} is not named in a way that Helm can use. Correct its
      address, name or version.
    patterns:
      - 'could not find protocol handler|scheme "\w*" not supported|non-absolute URLs should be|url not prefixed with oci'
      - 'invalid.(chart URL format|OCI reference|reference|release name)|improper constraint|digest is only supported'
      - 'does not appear to be a (gzipped archive|valid chart)|Chart\.yaml file is missing|expected 1 \.tgz chart file'
      - 'chart requires kubeVersion'
    fields: ['*chart*', '*version*', '*repo*', '*name']

  - id: chart-values-refused
    cause: invalid-parameter
    whoActs: platform
    ifTraced: requester
    rank: decisive
    summary: >-
      The chart of {resource} does not render with these values ({subject}). Correct them in the
      request, or in the Composition if they come from there.
    patterns:
      - 'values don.t meet the specifications|(execution|parse|render) error (at|in) \(?"?\S*templates/|YAML parse error on'
      - 'template: \S*templates/\S+ (executing|function)|error calling (include|tpl)'
      - 'failed parsing --set|missing value for --set|failed to unmarshal (desired values|patch)'
      - 'source not set for value|type mismatch on \S+ %'
    unless: ['pipeline step|failed to generate manifest|Manifest generation error', 'is forbidden: User']
    subject: ['<\.Values\.([\w.]+)>', 'chart\(s\): \S+ - (?:at )?[''/]*([\w./]+)']
    fields: ['*']

  - id: release-timed-out
    cause: transient
    # Helm marks the release as failed, and the provider does not go on for ever.
    whoActs: platform
    rank: decisive
    summary: >-
      The objects of {resource} did not become ready before Helm's timeout. See why on the target
      cluster, or raise waitTimeout.
    patterns:
      - '(Release|Upgrade|Rollback) "[^"]+" failed: .*(timed out waiting|context deadline exceeded|would exceed context deadline)'
      - 'failed to (install|upgrade|rollback) release: .*timed out waiting for the condition'
    unless: ['failed calling webhook|dial tcp']

  - id: release-hook-failed
    # Only the Job's own log says why.
    cause: unknown
    whoActs: platform
    summary: >-
      A Job or Pod ({subject}) that the chart of {resource} runs has failed. Read its log on the
      target cluster.
    patterns: ['\bjob (\S+ )?failed: \w+|job is failed: |(-install|-upgrade|hooks failed): .*\bpod \S+ failed']
    subject: ['\b(?:job|pod) ([a-z0-9][\w.-]*) failed']
