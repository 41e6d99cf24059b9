# TONEARM_SHARDS=N includes shards-N.yml, which adds one shard to the file before it. Shard 0 is `identify`.
services: {}
