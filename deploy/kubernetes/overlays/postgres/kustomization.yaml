# For a small cluster: one PostgreSQL pod, and one replica of each server until load asks for more.
namespace: tonearm
resources:
  - ../../base
  - postgres.yaml
  - network.yaml
components:
# - ../../components/own-models
# - ../../components/shards
# - ../../components/gateway-api
patches:
  - target: { kind: HorizontalPodAutoscaler }
    patch: |
      - { op: replace, path: /spec/minReplicas, value: 1 }
      - { op: replace, path: /spec/maxReplicas, value: 3 }
      - { op: replace, path: /spec/metrics/0/resource/target, value: { type: AverageValue, averageValue: 800m } }
  - target: { kind: HorizontalPodAutoscaler, name: tonearm-worker } # a busy worker mostly waits for the services
    patch: |
      - { op: replace, path: /spec/metrics/0/resource/target/averageValue, value: 200m }
  - target: { kind: Deployment }
    patch: |
      - { op: replace, path: /spec/template/spec/containers/0/resources/requests/cpu, value: 100m }
