# For production: a PostgreSQL of your own, and at least two replicas of each server.
namespace: tonearm
resources:
  - ../../base
  - network.yaml
components:
# - ../../components/own-models
# - ../../components/shards
# - ../../components/gateway-api
