include: [shards-4.yml]
services:
  identify-4:
    extends: { file: ../../docker-compose.yml, service: identify }
    environment: { TONEARM_SHARD: "4" }
