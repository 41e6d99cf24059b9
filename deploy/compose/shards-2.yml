include: [shards-1.yml]
services:
  identify-1:
    extends: { file: ../../docker-compose.yml, service: identify }
    environment: { TONEARM_SHARD: "1" }
