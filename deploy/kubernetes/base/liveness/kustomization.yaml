nameSuffix: -liveness
resources: [../server]
components: [../../components/model-service]
labels:
  - pairs: { app.kubernetes.io/component: liveness }
    includeSelectors: true
images:
  - { name: tonearm, newName: tonearm-liveness }
patches:
  - target: { kind: Deployment }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/resources
        value:
          requests: { cpu: 500m, memory: 384Mi }
          limits: { cpu: 2, memory: 2Gi } # for tables of the largest size
