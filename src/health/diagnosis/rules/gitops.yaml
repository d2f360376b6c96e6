# Argo CD and Flux. A fault here often holds up everybody's manifests.
rules:
  - id: manifests-do-not-build
    cause: gitops-render
    whoActs: platform
    rank: decisive
    summary: The manifests of {resource} do not build ({subject}), so none is applied. Mend the file or path.
    codes: [BuildFailed]
    patterns:
      - 'kustomize (build|create) failed|`?kustomize build .*failed|accumulating resources|post build failed'
      - 'failed to generate manifests?|Manifest generation error|failed to decode Kubernetes YAML'
      - 'app path does not exist|kustomization path not found|may not add resource with an already registered id'
      - 'Failed to unmarshal "[^"]+\.(ya?ml|json)"'
    unless: ['authentication required|repository not found|deadline exceeded|connection refused', 'while running post render']
    subject: ['([\w./-]+\.(?:ya?ml|json))\b', '([\w./-]+): app path does not exist']

  - id: manifests-do-not-apply
    cause: gitops-apply
    whoActs: platform
    rank: decisive
    summary: >-
      The cluster refuses an object ({subject}) of {resource}, which holds up the sync. Mend or
      remove it.
    patterns:
      - 'dry-run failed|one or more (objects failed to apply|synchronization tasks (are not valid|completed unsuccessfully))'
      - 'The Kubernetes API could not find|is not permitted in project'
      - 'Make sure the "\S+" CRD is installed'
    subject: ['(\w+/[\w./-]+) dry-run failed']

  - id: manifests-do-not-validate
    cause: gitops-apply
    whoActs: platform
    rank: decisive
    summary: An object of {resource} does not fit its schema, which holds up the sync. Mend or remove it.
    patterns: ['error validating data']
    kinds: &deliverers ['*.argoproj.io', '*.fluxcd.io']

  - id: pruning-refused
    cause: deletion-blocked
    whoActs: platform
    rank: decisive
    summary: '{resource} does not remove what is gone from Git. Allow it to prune, or delete the object by hand.'
    codes: [PruneSkipped]
    patterns:
      - 'requires? pruning|ignored \(no prune\)|auto-sync will wipe out all resources'
      - 'pruning confirmation|need to prune extra resources'

  - id: pruning-failed
    cause: deletion-blocked
    whoActs: platform
    rank: decisive
    summary: >-
      The cluster refuses to delete an object of {resource}, such as one that a Usage keeps. Its
      message says why.
    codes: [PruneFailed]

  - id: unhealthy-objects
    cause: look-deeper
    whoActs: nobody
    rank: decisive
    summary: '{resource} waits for something else to become healthy. If that fails, the cause is there.'
    codes: [HealthCheckFailed, DependencyNotReady]
    patterns: ['health check failed after|waiting for healthy state of|dependency .\S+. is not ready']

  - id: source-unusable
    cause: gitops-render
    whoActs: platform
    rank: general
    summary: '{resource} cannot read its manifests from Git. Check the repository, revision and path.'
    codes: [ComparisonError, InvalidSpecError, ArtifactFailed, GitOperationFailed]
    patterns: ['Failed to (load target|compare desired) state|Source artifact not found|unable to resolve .\S+. to a commit SHA']

  - id: yaml-unreadable
    cause: gitops-render
    whoActs: platform
    summary: A file of {resource} is not valid YAML, so nothing is applied. Mend it.
    codes: [MalformedYAML]
    patterns: ['error converting YAML to JSON|yaml: line \d+|Object .Kind. is missing']
    kinds: *deliverers

  - id: sync-failed
    cause: gitops-apply
    whoActs: platform
    rank: general
    summary: '{resource} could not apply its manifests. Its message names the object.'
    patterns:
      - '^(SyncError|SyncFailed|ReconciliationFailed): .*(invalid|not found|no matches for kind|denied).*'
      - 'Failed (last )?sync attempt'
      - 'could not find the requested resource|no matches for kind.*'
    kinds: *deliverers

  - id: delivery-failed
    cause: gitops-apply
    whoActs: platform
    rank: fallback
    summary: '{resource} could not apply its manifests. Read its message.'
    patterns: ['SyncError|SyncFailed|Reconciliation ?failed|(apply|sync) failed|failed to (apply|sync)']
    kinds: *deliverers
