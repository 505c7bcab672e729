# small: one pod and a volume, which holds the SQLite database and the Matrix keys.
# large: Slack on `replicas` pods and Matrix in a pod of its own, on your PostgreSQL (config.database_url).
mode: small

# Pods that serve Slack. More than one needs the large mode.
replicas: 1

# Large mode: a second Matrix pod waits, and takes over when the first ends. It shares the first one's
# volume, so it runs on the same node unless persistence.accessMode is ReadWriteMany.
matrixStandby: false

# For one upgrade, on the way from small to large: copy SQLite to config.database_url before the bot starts.
copyDatabase: false

# No image is published. Build the Dockerfile and push it to a registry of yours.
image:
  repository: ""
  tag: "" # the chart's appVersion
  digest: "" # sha256:..., used instead of the tag
  pullPolicy: IfNotPresent
  pullSecrets: [] # names

# longthread.toml, written as YAML; ci/ has examples. It is stored in a ConfigMap, so write each secret
# as ${NAME}. The chart sets data_dir, workspace_dir, skills_dir, server.host and server.port.
config: {}

# A Secret of yours. Each of its keys can be used as ${KEY} in the config.
existingSecret: ""

# More variables, as in a container's `env`: for one key of another Secret, say.
env: []

# Standing instructions: `files` maps a file's name to its text. Or give a `volume` source to mount.
workspace:
  files: {}
  volume: {}

# Skills: `files` maps a path, such as triage/SKILL.md, to its text. Or give a `volume` source to mount.
skills:
  files: {}
  volume: {}

# The volume outlives `helm uninstall`.
persistence:
  size: 5Gi
  storageClass: "" # the cluster's default
  accessMode: ReadWriteOnce
  existingClaim: ""

# For Slack over HTTP (config.slack.signing_secret). It exposes /slack/events and nothing else.
ingress:
  enabled: false
  host: ""
  className: ""
  tlsSecret: ""
  annotations: {}

networkPolicy:
  enabled: false
  from: [] # peers that may connect, such as your ingress controller and Prometheus; else nobody may
  egress: [] # if you give rules, only they and DNS are allowed out

# Needs the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

# Lets a node drain take one pod at a time, wherever there are several.
podDisruptionBudget:
  enabled: true

resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits:
    memory: 1Gi

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault

serviceAccountName: "" # the bot never calls the Kubernetes API, and gets no token
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
extraVolumes: []
extraVolumeMounts: []
