# The public names of every release so far. None may go, and no value may change.
# Names may be added: under a heading that says "in order", only at the end.
# At a release, `python -m tests.contract.snapshot` adds the new ones. It never removes one.
# "Slack app as first released" never grows, since apps that were installed then do not either.

Slack app as first released:
  scopes:
  - app_mentions:read
  - channels:history
  - groups:history
  - im:history
  - mpim:history
  - chat:write
  - commands
  - files:read
  - files:write
  - im:write
  - reactions:write
  - users:read
  events:
  - app_mention
  - message.channels
  - message.groups
  - message.im
  - message.mpim
  more scopes in agent mode:
  - assistant:write
  more events in agent mode:
  - agent_session_stopped

commands:
- init
- demo
- run
- doctor
- slack-manifest
- cleanup
- report
- copy-database

flags and their defaults:
  longthread --version: false
  init --config: longthread.toml
  init --provider: null
  init --platform: null
  init --model: null
  init --base-url: null
  init --context-window: null
  init --homeserver: null
  init --user-id: null
  init --admin: null
  init --force: false
  demo --config: longthread.toml
  run --config: longthread.toml
  run --only: null
  doctor --config: longthread.toml
  slack-manifest --config: longthread.toml
  slack-manifest --prefix: ''
  slack-manifest --request-url: null
  slack-manifest --agent: false
  cleanup --config: longthread.toml
  cleanup --dry-run: false
  cleanup --idle-days: null
  report --config: longthread.toml
  report --by: null
  report --format: table
  report --since: null
  report --until: null
  copy-database --config: longthread.toml

flag choices:
- run --only slack
- run --only matrix
- report --by person
- report --by channel
- report --by model
- report --by day
- report --format table
- report --format csv
- report --format json
- init --provider openai
- init --provider azure
- init --provider anthropic
- init --provider gemini
- init --provider deepseek
- init --provider openrouter
- init --provider ark
- init --provider dashscope
- init --provider litellm
- init --provider ollama
- init --provider llama.cpp
- init --provider lmstudio
- init --provider vllm
- init --provider other
- init --platform slack
- init --platform matrix
- init --platform both

chat commands that can be typed:
- cleanup
- clear
- compact
- context
- effort
- export
- help
- model
- new
- 'no'
- pin
- pins
- recall
- report
- restore
- retry
- skill
- stop
- summary
- unpin
- usage
- 'yes'

chat commands, with those that only a button gives:
- approve
- cancel
- clean
- cleanup
- clear
- compact
- context
- deny
- effort
- export
- help
- model
- new
- 'no'
- pin
- pins
- recall
- report
- restore
- retry
- skill
- stop
- summary
- switch
- unpin
- usage
- 'yes'

config keys and their defaults:
  models: (required)
  models.id: (required)
  models.base_url: (required)
  models.api_key: null
  models.headers: {}
  models.name: ''
  models.context_window: (required)
  models.compact_percent: null
  models.max_output_tokens: null
  models.max_output_field: max_tokens
  models.multimodal: false
  models.tools: false
  models.effort: null
  models.efforts: {}
  models.extra_body: {}
  models.prices: null
  models.prices.input: (required)
  models.prices.output: (required)
  models.prices.cached: null
  models.api: chat
  models.timeout_seconds: 600
  default_model: null
  summary_model: null
  system_prompt: null
  language: en
  reply: auto
  compaction: (table)
  compaction.reserve_tokens: 20000
  compaction.recall_tokens: 2000
  recall: (table)
  recall.embedding_model: null
  recall.base_url: null
  recall.api_key: null
  cleanup: (table)
  cleanup.schedule: 0 3 * * *
  cleanup.timezone: UTC
  cleanup.idle_days: 90
  limits: (table)
  limits.requests_per_minute: 60
  limits.message_characters: 200000
  limits.file_bytes: 20000000
  limits.file_characters: 2000000
  limits.files_per_message: 10
  limits.queue_per_conversation: 50
  limits.queue_per_person: 200
  limits.concurrent_turns: 500
  limits.tool_steps: 50
  limits.approval_seconds: 600
  limits.lease_seconds: 15
  limits.currency: $
  limits.budgets: []
  limits.budgets.per: (required)
  limits.budgets.period: (required)
  limits.budgets.tokens: null
  limits.budgets.money: null
  data_dir: data
  database_url: null
  workspace_dir: null
  skills_dir: null
  tokenizer: o200k_base
  log_level: info
  log_format: (text on a terminal, else json)
  slack: null
  slack.bot_token: (required)
  slack.app_token: null
  slack.signing_secret: null
  slack.api_url: https://slack.com/api
  slack.admins: []
  slack.channels: []
  slack.allow: []
  slack.agent: false
  slack.streaming: true
  matrix: null
  matrix.homeserver: (required)
  matrix.user_id: (required)
  matrix.password: null
  matrix.access_token: null
  matrix.allow: (required)
  matrix.admins: []
  matrix.ignore: []
  matrix.rooms: []
  mcp: []
  mcp.name: (required)
  mcp.command: null
  mcp.args: []
  mcp.env: {}
  mcp.cwd: null
  mcp.url: null
  mcp.headers: {}
  mcp.safe: []
  mcp.timeout_seconds: 60
  server: (table)
  server.host: 127.0.0.1
  server.port: 8080

config choices:
- models.max_output_field max_tokens
- models.max_output_field max_completion_tokens
- models.effort off
- models.effort minimal
- models.effort low
- models.effort medium
- models.effort high
- models.effort xhigh
- models.effort max
- models.effort ultra
- models.efforts off
- models.efforts minimal
- models.efforts low
- models.efforts medium
- models.efforts high
- models.efforts xhigh
- models.efforts max
- models.efforts ultra
- models.api chat
- models.api responses
- language en
- language zh
- reply auto
- reply mention
- reply always
- limits.budgets.per person
- limits.budgets.per channel
- limits.budgets.per overall
- limits.budgets.period day
- limits.budgets.period month
- tokenizer o200k_base
- tokenizer cl100k_base
- tokenizer estimate
- log_level debug
- log_level info
- log_level warning
- log_level error
- log_format text
- log_format json

Helm values and their defaults:
  mode: small
  replicas: 1
  matrixStandby: false
  copyDatabase: false
  image.repository: ''
  image.tag: ''
  image.digest: ''
  image.pullPolicy: IfNotPresent
  image.pullSecrets: []
  config: {}
  existingSecret: ''
  env: []
  workspace.files: {}
  workspace.volume: {}
  skills.files: {}
  skills.volume: {}
  persistence.size: 5Gi
  persistence.storageClass: ''
  persistence.accessMode: ReadWriteOnce
  persistence.existingClaim: ''
  ingress.enabled: false
  ingress.host: ''
  ingress.className: ''
  ingress.tlsSecret: ''
  ingress.annotations: {}
  networkPolicy.enabled: false
  networkPolicy.from: []
  networkPolicy.egress: []
  serviceMonitor.enabled: false
  serviceMonitor.interval: 30s
  serviceMonitor.labels: {}
  podDisruptionBudget.enabled: true
  resources.requests.cpu: 100m
  resources.requests.memory: 256Mi
  resources.limits.memory: 1Gi
  podSecurityContext.runAsNonRoot: true
  podSecurityContext.runAsUser: 65532
  podSecurityContext.runAsGroup: 65532
  podSecurityContext.fsGroup: 65532
  podSecurityContext.fsGroupChangePolicy: OnRootMismatch
  podSecurityContext.seccompProfile.type: RuntimeDefault
  serviceAccountName: ''
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  extraVolumes: []
  extraVolumeMounts: []

Slack slash commands:
- /model
- /compact
- /context
- /effort
- /new
- /usage
- /longthread

Slack callback ids:
- controls

usage line, in order:
- Large
- high
- ↑N ↓N
- N% cached
- N tok/s
- ctx N%

built-in tools and their parameters:
- recall
- recall query
- recall entry
- recall offset
- load_skill
- load_skill name
- load_skill file
- delegate
- delegate task

Slack action ids:
- choice
- control:/compact
- control:/context
- control:/effort
- control:/model
- control:/new
- control:/usage
- press:0
- press:1

Slack message metadata:
- longthread_reply reply

routes and their status without credentials:
  GET /healthz: 200
  GET /readyz: 200
  GET /metrics: 200
  POST /slack/events: 401

metrics and their types:
  longthread_turns_total: counter
  longthread_first_token_seconds: histogram
  longthread_tokens_total: counter
  longthread_cost_total: counter
  longthread_compactions_total: counter
  longthread_errors_total: counter
  longthread_queue_depth: gauge
  longthread_queue_age_seconds: gauge

metric labels:
- longthread_compactions_total outcome
- longthread_cost_total model
- longthread_errors_total kind
- longthread_first_token_seconds le
- longthread_first_token_seconds model
- longthread_tokens_total kind
- longthread_tokens_total model
- longthread_turns_total outcome
- longthread_turns_total platform

report as csv, in order:
- by
- key
- name
- calls
- input
- cached
- output
- cost

report as json, in order:
- by
- key
- name
- calls
- input
- cached
- output
- cost
- currency

report as table, in order:
- Model
- Calls
- Input
- Cached
- Output
- Cost

exit statuses:
  unknown option: 2
  wrong config: 2
  platform not in the config: 2
  init over an existing file: 2
  port in use: 1
  doctor finds a fault: 1
  run, after SIGTERM: 0
