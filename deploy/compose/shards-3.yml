include: [shards-2.yml]
services:
  identify-2:
    extends: { file: ../../docker-compose.yml, service: identify }
    environment: { TONEARM_SHARD: "2" }
