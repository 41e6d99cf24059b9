# `make up` writes the secrets to .env and starts this. See docs/deploy.md.
name: tonearm

x-container: &container
  read_only: true
  init: true # as process 1, a program that is still starting would ignore SIGTERM
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # rotates, which the default does not

x-server: &server
  <<: *container
  restart: unless-stopped
  stop_grace_period: 310s # requests in flight may take until their deadline
  pull_policy: build
  env_file: deploy/settings.env
  networks: [services]
  volumes:
    - /tmp # uploads spool here, and may be larger than memory
    - models:/models:ro

x-token: &token
  TONEARM_SERVICE_TOKEN: ${TONEARM_SERVICE_TOKEN:?run `make up`, which writes the secrets to .env}

x-database: &database
  TONEARM_DATABASE_URL: postgresql://tonearm:${POSTGRES_PASSWORD:?run `make up`, which writes the secrets to .env}@postgres/tonearm
  TONEARM_MIGRATE: "false"

x-migration: &migration
  <<: *container
  pull_policy: build
  command: [tonearm, migrate]
  environment: *database
  networks: [database]
  healthcheck:
    disable: true
  depends_on:
    postgres: { condition: service_healthy }

services:
  gateway:
    <<: *server
    build: &gateway { dockerfile: deploy/Dockerfile, args: { PART: gateway } }
    ports: ["127.0.0.1:${PORT:-8000}:8000"]
    networks: [default, services, database]
    environment:
      <<: [*token, *database]
      TONEARM_API_KEYS: ${TONEARM_API_KEYS:?run `make up`, which writes the secrets to .env}
      TONEARM_READ_KEYS: ${TONEARM_READ_KEYS:-}
      TONEARM_GENRE_URL: http://genre:8000
      TONEARM_SEGMENTS_URL: http://segments:8000
      TONEARM_LIVENESS_URL: http://liveness:8000
      TONEARM_IDENTIFY_URL: http://identify:8000
      TONEARM_HITS_URL: http://hits:8000
    depends_on:
      migrate-jobs: { condition: service_completed_successfully }
      # So that it stops first, and its last requests still find the services.
      genre: { condition: service_started }
      segments: { condition: service_started }
      liveness: { condition: service_started }
      identify: { condition: service_started }
      hits: { condition: service_started }

  genre:
    <<: *server
    build: { dockerfile: deploy/Dockerfile, args: { PART: genre } }
    environment: *token

  segments:
    <<: *server
    build: { dockerfile: deploy/Dockerfile, args: { PART: segments } }
    environment: *token

  liveness:
    <<: *server
    build: { dockerfile: deploy/Dockerfile, args: { PART: liveness } }
    environment: *token

  identify:
    <<: *server
    build: &identify { dockerfile: deploy/Dockerfile, args: { PART: identify } }
    networks: [services, database]
    environment:
      <<: [*token, *database]
    volumes:
      - /tmp
      - models:/models:ro
      - index:/var/cache/tonearm
    depends_on:
      migrate-catalog: { condition: service_completed_successfully }

  hits:
    <<: *server
    build: { dockerfile: deploy/Dockerfile, args: { PART: hits } }
    environment: *token

  migrate-jobs:
    <<: *migration
    build: *gateway

  migrate-catalog:
    <<: *migration
    build: *identify

  postgres:
    <<: *container
    image: postgres:16-bookworm
    user: postgres
    restart: unless-stopped
    stop_grace_period: 120s # for its last checkpoint
    networks: [database]
    environment:
      POSTGRES_USER: tonearm
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run `make up`, which writes the secrets to .env}
    shm_size: 256m
    tmpfs: [/tmp, "/var/run/postgresql:mode=1777"]
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which stays closed while a new database is set up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tonearm]
      interval: 3s
      start_period: 120s

  # docker compose run --rm tools train|evaluate|backup|restore ...
  tools:
    <<: *container
    profiles: [tools]
    pull_policy: build
    build: { dockerfile: deploy/Dockerfile, target: tools, args: { PART: tools } }
    networks: [default, database]
    environment: *database
    volumes:
      - /tmp
      - /var/cache/tonearm
      - models:/models
    depends_on:
      postgres: { condition: service_healthy }

networks:
  services: { internal: true }
  database: { internal: true }

volumes:
  postgres:
  models:
  index:
