# Three Slack pods behind an ingress, and a Matrix owner with a standby, on PostgreSQL.
mode: large
replicas: 3
matrixStandby: true

image:
  repository: registry.example.org/longthread

existingSecret: longthread # DATABASE_URL, SLACK_BOT_TOKEN, SLACK_SIGNING_SECRET, MATRIX_PASSWORD

config:
  database_url: ${DATABASE_URL}
  models:
    - id: qwen3-32b
      name: Qwen
      base_url: http://vllm.models.svc:8000/v1
      context_window: 32768
      extra_body: {top_k: 20}
  slack:
    bot_token: ${SLACK_BOT_TOKEN}
    signing_secret: ${SLACK_SIGNING_SECRET}
  matrix:
    homeserver: https://matrix.example.org
    user_id: "@longthread:example.org"
    password: ${MATRIX_PASSWORD}
    allow: ["@*:example.org"]
  channels:
    - id: [C0123ABCD, "#oncall:example.org"]
      instructions: |
        You help the on-call engineer.
        Be brief.
      models: [Qwen]
      tools: []
      idle_days: 30
  limits:
    budgets:
      - {per: person, period: day, tokens: 2000000}
      - {per: person, period: day, tokens: 9000000, people: [U012AB3CD]}

workspace:
  files:
    TEAM.md: |
      We run an online shop. Give amounts in euros.

skills:
  files:
    incident/SKILL.md: |
      ---
      name: incident
      description: Write up an incident.
      ---
      Give the impact, the timeline, the cause and what will change.

ingress:
  enabled: true
  host: longthread.example.org
  tlsSecret: longthread-tls

serviceMonitor:
  enabled: true

networkPolicy:
  enabled: true
  from:
    - namespaceSelector:
        matchExpressions:
          - {key: kubernetes.io/metadata.name, operator: In, values: [ingress, monitoring]}
