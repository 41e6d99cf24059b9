# The identify service as a StatefulSet, each of whose pods holds a part of the fingerprint index.
kind: Component
resources:
  - network.yaml
patches:
  - target: { kind: Deployment, name: tonearm-identify }
    options: { allowKindChange: true }
    patch: |
      - { op: add, path: /spec/replicas, value: 3 } # the number of shards
      - op: replace
        path: /spec/template/spec/containers/0/resources
        value: # for 30,000 songs on each
          requests: { cpu: 1, memory: 7Gi }
          limits: { cpu: 4, memory: 7Gi }
      - op: add
        path: /spec/volumeClaimTemplates
        value: # the index's files, so that a pod that restarts need not build them again
          - metadata: { name: cache }
            spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 15Gi } } }
      - { op: replace, path: /kind, value: StatefulSet }
      - { op: remove, path: /spec/strategy }
      - { op: add, path: /spec/serviceName, value: tonearm-identify }
      - { op: add, path: /spec/podManagementPolicy, value: Parallel }
      - { op: add, path: /spec/persistentVolumeClaimRetentionPolicy, value: { whenDeleted: Delete, whenScaled: Delete } }
      - { op: test, path: /spec/template/spec/volumes/1/name, value: cache }
      - { op: remove, path: /spec/template/spec/volumes/1 }
      - { op: add, path: /spec/template/metadata/annotations, value: { tonearm/shards: "" } }
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: { name: TONEARM_SHARDS, valueFrom: { fieldRef: { fieldPath: "metadata.annotations['tonearm/shards']" } } }
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: { name: TONEARM_SHARD, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: { name: TONEARM_SHARD_URL, value: "http://tonearm-identify-{shard}.tonearm-identify:8000" }
  - target: { kind: HorizontalPodAutoscaler, name: tonearm-identify }
    patch: |
      $patch: delete
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata:
        name: tonearm-identify
replacements:
  - source: { kind: StatefulSet, name: tonearm-identify, fieldPath: spec.replicas }
    targets:
      - select: { kind: StatefulSet, name: tonearm-identify }
        fieldPaths: [spec.template.metadata.annotations.tonearm/shards]
