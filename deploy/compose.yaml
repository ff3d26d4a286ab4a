# UNTESTED: this has never been run by a Docker engine. docs/containers.md says what was checked,
# and how to make the secrets in .env. None has a default.
name: spine

x-spine: &spine
  image: spine
  build: { context: .., dockerfile: deploy/Dockerfile }
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # The embedding model is kept in the home, and large uploads wait in /tmp.
  volumes: ["home:/home/spine", /tmp]
  logging: &logging { driver: local }

x-credentials:
  - &owner
    SPINE_DATABASE_URL: postgresql://spine:${OWNER_PASSWORD:?}@postgres/spine
  - &api
    SPINE_API_DATABASE_URL: postgresql://api:${API_PASSWORD:?}@postgres/spine
  - &worker
    SPINE_PIPELINE_DATABASE_URL: postgresql://pipeline:${PIPELINE_PASSWORD:?}@postgres/spine
    SPINE_DISPATCHER_DATABASE_URL: postgresql://dispatcher:${DISPATCHER_PASSWORD:?}@postgres/spine
  - &shared
    SPINE_REDIS_URL: redis://:${VALKEY_PASSWORD:?}@valkey
    SPINE_ENCRYPTION_SECRET: ${ENCRYPTION_SECRET:?}

x-after-migration: &after-migration
  migrate: { condition: service_completed_successfully }
  valkey: { condition: service_healthy }

services:
  postgres:
    image: pgvector/pgvector:pg18
    user: postgres
    command: >-
      postgres -c shared_buffers=512MB -c work_mem=32MB -c maintenance_work_mem=256MB
      -c max_wal_size=4GB -c random_page_cost=1.1
    shm_size: 1gb
    environment:
      POSTGRES_USER: spine
      POSTGRES_PASSWORD: ${OWNER_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      # Over TCP, which the server that sets up a new volume does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=spine]
      interval: 5s
      start_period: 1m
    restart: unless-stopped
    stop_grace_period: 1m
    logging: *logging

  valkey:
    image: valkey/valkey:8
    user: valkey
    init: true
    # From standard input, since any user of the host can read a command line.
    command:
      - sh
      - -c
      - |
        exec valkey-server - <<END
        requirepass $$REDISCLI_AUTH
        save ""
        END
    environment:
      REDISCLI_AUTH: ${VALKEY_PASSWORD:?}
    healthcheck:
      test: [CMD-SHELL, valkey-cli ping | grep -q PONG]
      interval: 5s
    restart: unless-stopped
    logging: *logging

  migrate:
    <<: *spine
    command: [migrate]
    environment:
      <<: [*owner, *api, *worker]
    depends_on:
      postgres: { condition: service_healthy }

  api:
    <<: *spine
    env_file:
      - { path: settings.env, required: false }
      - { path: api.env, required: false }
    environment:
      <<: [*api, *shared]
      SPINE_JWT_SECRET: ${JWT_SECRET:?}
    # Plain HTTP, for a proxy on this host that ends TLS.
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      # It also fails while no worker is alive.
      test:
        - CMD
        - python
        - -c
        - import urllib.request as web; web.urlopen("http://127.0.0.1:8000/ready", timeout=5)
      interval: 10s
      start_period: 1m
    depends_on: *after-migration
    restart: unless-stopped

  worker:
    <<: *spine
    command: [worker]
    env_file:
      - { path: settings.env, required: false }
    environment:
      <<: [*worker, *shared]
      SPINE_SIGNING_SECRET: ${SIGNING_SECRET:?}
    depends_on: *after-migration
    restart: unless-stopped
    stop_grace_period: 15s

  # For one command at a time: docker compose run --rm operator doctor
  operator:
    <<: *spine
    profiles: [operator]
    command: [doctor]
    env_file:
      - { path: settings.env, required: false }
      - { path: api.env, required: false }
    environment:
      <<: [*owner, *api, *worker, *shared]
      SPINE_JWT_SECRET: ${JWT_SECRET:?}
      SPINE_SIGNING_SECRET: ${SIGNING_SECRET:?}
    depends_on:
      postgres: { condition: service_healthy }
      valkey: { condition: service_healthy }

volumes:
  home:
  postgres:
