nameSuffix: -hits
resources: [../server]
components: [../../components/model-service]
labels:
  - pairs: { app.kubernetes.io/component: hits }
    includeSelectors: true
images:
  - { name: tonearm, newName: tonearm-hits }
patches:
  - target: { kind: Deployment }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/resources
        value:
          requests: { cpu: 250m, memory: 256Mi }
          limits: { cpu: 2, memory: 2Gi } # for tables of the largest size
