include: [shards-3.yml]
services:
  identify-3:
    extends: { file: ../../docker-compose.yml, service: identify }
    environment: { TONEARM_SHARD: "3" }
