# PostgreSQL 18 on a volume of its own, beside version 16's. See "Upgrades" in docs/deploy.md.
services:
  postgres:
    image: pgvector/pgvector:pg18-bookworm
    volumes: !override
      - postgres-18:/var/lib/postgresql # from 18 on, the image refuses a mount at /var/lib/postgresql/data

volumes:
  postgres-18:
