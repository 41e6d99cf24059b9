# `make up` writes the secrets to .env and starts this. Settings go in .env too. See docs/deploy.md.
name: tonearm

include:
  - deploy/compose/shards-${TONEARM_SHARDS:-1}.yml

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
  networks: [services]

# Passed on where they are set. Naming them keeps each secret in .env from the containers that do not need it.
x-settings: &settings
  TONEARM_ALLOWED_HOSTS:
  TONEARM_DEADLINE_SECONDS:
  TONEARM_JOB_DEADLINE_SECONDS:
  TONEARM_JOB_EXPIRY_SECONDS:
  TONEARM_JOB_HEARTBEAT_SECONDS:
  TONEARM_JOB_MAX_BYTES:
  TONEARM_JOB_MAX_SECONDS:
  TONEARM_JOB_WORKERS:
  TONEARM_LOG_LEVEL:
  TONEARM_MAX_BYTES:
  TONEARM_MAX_CHANNELS:
  TONEARM_MAX_QUEUED_JOBS:
  TONEARM_MAX_ROWS:
  TONEARM_MAX_SAMPLE_RATE:
  TONEARM_MAX_SECONDS:
  TONEARM_MAX_TABLE_BYTES:
  TONEARM_MAX_UPLOADS:
  TONEARM_MIN_UPLOAD_RATE:
  TONEARM_OPEN:
  TONEARM_OPEN_IDENTISOUND:
  TONEARM_QUEUE_PER_THREAD:
  TONEARM_RATE_LIMIT:
  TONEARM_STALL_SECONDS:
  TONEARM_THREADS:

x-service-settings: &service-settings
  <<: *settings
  TONEARM_SERVICE_TOKEN: ${TONEARM_SERVICE_TOKEN:?run `make up`, which writes the secrets to .env}

x-database: &database
  TONEARM_DATABASE_URL: ${TONEARM_DATABASE_URL:-postgresql://tonearm:${POSTGRES_PASSWORD:-}@postgres/tonearm}
  TONEARM_MIGRATE: ${TONEARM_MIGRATE:-false}

# Only a database of your own gives its clients a way out.
x-database-network: &database-network database${TONEARM_DATABASE_URL:+-outside}

x-models: &models ${TONEARM_MODEL_DIR:-models}:/models:ro

x-migration: &migration
  <<: *container
  pull_policy: build
  command: [tonearm, migrate]
  environment:
    <<: [*settings, *database]
  networks: [*database-network]
  mem_limit: ${MIGRATION_MEMORY:-1g}
  healthcheck:
    disable: true
  depends_on:
    postgres: { condition: service_healthy }

# Uploads spool to /tmp, and may be larger than memory.
services:
  gateway:
    <<: *server
    build: &gateway { dockerfile: deploy/Dockerfile, args: { PART: gateway } }
    ports: ["127.0.0.1:${PORT:-8000}:8000"]
    networks: [default, services, *database-network]
    volumes: [gateway-spool:/tmp]
    mem_limit: ${GATEWAY_MEMORY:-2g}
    environment:
      <<: [*service-settings, *database]
      TONEARM_API_KEYS: ${TONEARM_API_KEYS:?run `make up`, which writes the secrets to .env}
      TONEARM_READ_KEYS:
      TONEARM_GENRE_URL: ${TONEARM_GENRE_URL:-http://genre:8000}
      TONEARM_SEGMENTS_URL: ${TONEARM_SEGMENTS_URL:-http://segments:8000}
      TONEARM_LIVENESS_URL: ${TONEARM_LIVENESS_URL:-http://liveness:8000}
      TONEARM_IDENTIFY_URL: ${TONEARM_IDENTIFY_URL:-http://identify:8000}
      TONEARM_HITS_URL: ${TONEARM_HITS_URL:-http://hits:8000}
      TONEARM_LIBRARY_URL: ${TONEARM_LIBRARY_URL:-http://library:8000}
    depends_on:
      migrate-jobs: { condition: service_completed_successfully }
      # So that it stops first, and its last requests still find the services.
      genre: { condition: service_started }
      segments: { condition: service_started }
      liveness: { condition: service_started }
      identify: { condition: service_started }
      hits: { condition: service_started }
      library: { condition: service_started }

  genre:
    <<: *server
    build: { dockerfile: deploy/Dockerfile, args: { PART: genre } }
    environment: *service-settings
    volumes: [genre-spool:/tmp, *models]
    mem_limit: ${GENRE_MEMORY:-2g}
    deploy: { replicas: "${GENRE_REPLICAS:-1}" }

  segments:
    <<: *server
    build: { dockerfile: deploy/Dockerfile, args: { PART: segments } }
    environment: *service-settings
    volumes: [segments-spool:/tmp, *models, segments-cache:/var/cache/tonearm]
    mem_limit: ${SEGMENTS_MEMORY:-4g}
    deploy: { replicas: "${SEGMENTS_REPLICAS:-1}" }

  liveness:
    <<: *server
    build: { dockerfile: deploy/Dockerfile, args: { PART: liveness } }
    environment: *service-settings
    volumes: [liveness-spool:/tmp, *models]
    mem_limit: ${LIVENESS_MEMORY:-2g}
    deploy: { replicas: "${LIVENESS_REPLICAS:-1}" }

  # Shard 0, which asks the others. They extend it from another folder, hence the context.
  identify:
    <<: *server
    build: &identify { context: ., dockerfile: deploy/Dockerfile, args: { PART: identify } }
    networks: [services, *database-network]
    environment:
      <<: [*service-settings, *database]
      TONEARM_SHARDS:
      TONEARM_SHARD_URL: >-
        http://identify:8000, http://identify-1:8000, http://identify-2:8000,
        http://identify-3:8000, http://identify-4:8000, http://identify-5:8000
    volumes: [identify-spool:/tmp, *models, index:/var/cache/tonearm]
    mem_limit: ${IDENTIFY_MEMORY:-8g}
    deploy: { replicas: "${IDENTIFY_REPLICAS:-1}" }
    depends_on:
      migrate-catalog: { condition: service_completed_successfully }

  hits:
    <<: *server
    build: { dockerfile: deploy/Dockerfile, args: { PART: hits } }
    environment: *service-settings
    volumes: [hits-spool:/tmp, *models]
    mem_limit: ${HITS_MEMORY:-2g}
    deploy: { replicas: "${HITS_REPLICAS:-1}" }

  library:
    <<: *server
    build: &library { dockerfile: deploy/Dockerfile, args: { PART: library } }
    networks: [services, *database-network]
    environment:
      <<: [*service-settings, *database]
    volumes: [library-spool:/tmp]
    mem_limit: ${LIBRARY_MEMORY:-2g}
    deploy: { replicas: "${LIBRARY_REPLICAS:-1}" }
    depends_on:
      migrate-library: { condition: service_completed_successfully }

  migrate-jobs:
    <<: *migration
    build: *gateway

  migrate-catalog:
    <<: *migration
    build: *identify

  migrate-library:
    <<: *migration
    build: *library

  postgres:
    <<: *container
    # A volume opens only under its major version, and its indexes hold only under its C library's collation.
    image: pgvector/pgvector:pg16-bookworm
    user: postgres
    restart: unless-stopped
    stop_grace_period: 120s # for its last checkpoint
    networks: [database]
    environment:
      POSTGRES_USER: tonearm
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run `make up`, which writes the secrets to .env}
    mem_limit: ${POSTGRES_MEMORY:-2g}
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
    pull_policy: never # `make up` builds it, so that a run prints only its own output
    build: { dockerfile: deploy/Dockerfile, target: tools, args: { PART: tools } }
    networks: [default, database]
    environment:
      <<: [*settings, *database]
      TONEARM_WIKIDATA_URL:
    volumes: [tools-spool:/tmp, tools-cache:/var/cache/tonearm, "${TONEARM_MODEL_DIR:-models}:/models"]
    mem_limit: ${TOOLS_MEMORY:-8g}
    depends_on:
      postgres: { condition: service_healthy }

networks:
  services: { internal: true }
  database: { internal: true }
  database-outside:

volumes:
  postgres:
  models:
  index:
  segments-cache:
  tools-cache:
  gateway-spool:
  genre-spool:
  segments-spool:
  liveness-spool:
  identify-spool:
  hits-spool:
  library-spool:
  tools-spool:
