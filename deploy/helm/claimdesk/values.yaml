image:
  # Required. Build the Dockerfile, and push the image where your cluster can pull it.
  repository: ""
  # The chart's appVersion by default.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Required: the text of claimdesk.toml (--set-file config=claimdesk.toml). The chart sets listen,
# data_dir, log_format, database.url, policies and prices. A change restarts the pods.
config: ""

# Files beside claimdesk.toml, by name: playbooks, diagnosis rules, a certificate authority.
# A change restarts the pods.
files: {}

# Names of Secrets to mount. The key KEY of NAME is { file = "/run/secrets/NAME/KEY" }.
secrets: []

# More than one needs PostgreSQL.
replicas: 1

database:
  # A Secret with the postgres:// URL. Without one, SQLite is kept on a volume.
  existingSecret: ""
  key: url

# The volume for SQLite. Uninstalling keeps it.
persistence:
  size: 5Gi
  storageClass: ""
  existingClaim: ""

# Policies and prices are read again when they change, with no restart.
policies:
  # By file name, which ends in .yaml, .yml or .json.
  files: {}
  # Or a ConfigMap of such files.
  existingConfigMap: ""

prices:
  # The text of a price file.
  file: ""
  # Or a ConfigMap with the key prices.yaml.
  existingConfigMap: ""

log:
  format: json
  filter: error,claimdesk=info

# Every rule has the verbs get, list and watch, and none may reach Secrets.
rbac:
  create: true
  # The API groups of your products, and of parts that crossplane-view does not cover.
  apiGroups: [platform.example.com]
  # Names of the ConfigMaps in Flux's substituteFrom and valuesFrom. Each holds in every namespace.
  configMaps: []
  # Single kinds, such as {apiGroups: [apps], resources: [deployments]}.
  extraRules: []
  # Also bind Crossplane's role crossplane-view, which covers composites and managed resources.
  crossplaneView: true

serviceAccount:
  create: true
  name: ""
  annotations: {}

service:
  type: ClusterIP
  port: 80
  # Listen on IPv6 as well, which a pod without it cannot.
  ipv6: false
  annotations: {}

ingress:
  enabled: false
  host: ""
  className: ""
  annotations: {}
  # The Secret with the host's certificate.
  tlsSecret: ""

# These two need the Prometheus Operator. `labels` are those that your Prometheus selects by.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

alerts:
  enabled: false
  labels: {}

# The limit is 1 GiB for the service, and as much for each of two runs of kustomize or helm.
resources:
  requests: {cpu: 100m, memory: 512Mi}
  limits: {memory: 3Gi}

# For a platform that assigns users itself, set the three ids to null.
podSecurityContext:
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532

# More variables, as in a container: HTTPS_PROXY, or a secret that is { env = "VARIABLE" }.
env: []
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
