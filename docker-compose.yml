# Claimdesk with PostgreSQL and Gitea, on the simulated control plane: docker compose up --build
#
#   http://localhost:8080  the tokens are developer, agent, admin and viewer
#   http://localhost:3000  Gitea; sign in as reviewer, with the password of that name
#
# Everyone knows these passwords, so the ports are on loopback only.
name: claimdesk

services:
  claimdesk:
    build: .
    command: [serve, --config, /compose/claimdesk.toml]
    environment:
      DATABASE_URL: postgres://claimdesk:claimdesk@postgres:5432/claimdesk
    ports: ["127.0.0.1:8080:8080"]
    volumes:
      - ./deploy/compose:/compose:ro
      - ./platform:/platform:ro
      - token:/run/token:ro
      - claimdesk:/var/lib/claimdesk
    read_only: true
    # kustomize and helm work in /tmp, which counts as memory. Two run at once, with up to 1 GiB each.
    tmpfs: ["/tmp:size=512m,mode=1777"]
    mem_limit: 3g
    cap_drop: [ALL]
    stop_grace_period: 25s
    depends_on:
      postgres: {condition: service_healthy}
      set-up: {condition: service_completed_successfully}

  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: claimdesk
      POSTGRES_PASSWORD: claimdesk
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      # Over TCP, which the server that only initialises the database does not offer.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, claimdesk]
      interval: 2s
      retries: 60

  gitea:
    image: &gitea gitea/gitea:1.25-rootless
    command: [sh, /compose/gitea.sh]
    environment:
      GITEA__server__ROOT_URL: http://localhost:3000/
      GITEA__server__DISABLE_SSH: "true"
      GITEA__server__OFFLINE_MODE: "true"
      GITEA__database__DB_TYPE: sqlite3
      GITEA__database__SQLITE_JOURNAL_MODE: WAL
      GITEA__security__INSTALL_LOCK: "true"
      GITEA__service__DISABLE_REGISTRATION: "true"
      GITEA__cron_0X2E_update_checker__ENABLED: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/compose:/compose:ro
      - gitea:/var/lib/gitea
      - gitea-config:/etc/gitea
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:3000/api/healthz"]
      interval: 2s
      retries: 60

  # The image is only for its curl.
  set-up:
    image: *gitea
    entrypoint: [sh, /compose/set-up.sh, "http://gitea:3000", /run/token/gitea]
    # A new volume belongs to root.
    user: root
    volumes:
      - ./deploy/compose:/compose:ro
      - token:/run/token
    depends_on:
      gitea: {condition: service_healthy}

volumes:
  claimdesk:
  gitea:
  gitea-config:
  postgres:
  token:
