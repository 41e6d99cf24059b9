include: [shards-5.yml]
services:
  identify-5:
    extends: { file: ../../docker-compose.yml, service: identify }
    environment: { TONEARM_SHARD: "5" }
