# One bot on SQLite. Put longthread.toml, and its secrets in .env, beside this file: see docs/operations.md.
services:
  longthread:
    build: .
    restart: unless-stopped
    init: true # reaps what MCP servers leave behind
    env_file:
      - path: .env
        required: false
    volumes:
      - data:/longthread/data
      - type: bind
        source: ./longthread.toml
        target: /longthread/longthread.toml
        read_only: true
        bind: {create_host_path: false}
      # - ./workspace:/longthread/workspace:ro   # with workspace_dir = "workspace"
      # - ./skills:/longthread/skills:ro         # with skills_dir = "skills"
    # Socket Mode and Matrix need no port. For Slack over HTTP or /metrics, set [server] host = "0.0.0.0".
    # ports: ["127.0.0.1:8080:8080"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s # the bot finishes or hands over its work within 25
    healthcheck:
      test:
        - CMD
        - python
        - -c # past any proxy that the environment names
        - import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8080/readyz')
      interval: 30s
      timeout: 10s
      start_period: 1m

volumes:
  data:
