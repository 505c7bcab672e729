# One pod on SQLite, for Slack in Socket Mode and for Matrix.
image:
  repository: registry.example.org/longthread

existingSecret: longthread # DEEPSEEK_API_KEY, SLACK_BOT_TOKEN, SLACK_APP_TOKEN, MATRIX_PASSWORD

config:
  models:
    - id: deepseek-pro
      name: DeepSeek Pro
      base_url: https://api.deepseek.com/v1
      api_key: ${DEEPSEEK_API_KEY}
      context_window: 128000
  slack:
    bot_token: ${SLACK_BOT_TOKEN}
    app_token: ${SLACK_APP_TOKEN}
  matrix:
    homeserver: https://matrix.example.org
    user_id: "@longthread:example.org"
    password: ${MATRIX_PASSWORD}
    allow: ["@*:example.org"]
