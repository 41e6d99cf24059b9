nameSuffix: -library
resources: [../server]
components: [../../components/model-service, ../../components/database-client]
labels:
  - pairs: { app.kubernetes.io/component: library }
    includeSelectors: true
images:
  - { name: tonearm, newName: tonearm-library }
patches:
  - target: { kind: Deployment }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/resources
        value:
          requests: { cpu: 250m, memory: 384Mi }
          limits: { cpu: 2, memory: 2Gi }
