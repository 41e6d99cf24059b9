nameSuffix: -genre
resources: [../server]
components: [../../components/model-service]
labels:
  - pairs: { app.kubernetes.io/component: genre }
    includeSelectors: true
images:
  - { name: tonearm, newName: tonearm-genre }
patches:
  - target: { kind: Deployment }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/resources
        value:
          requests: { cpu: 500m, memory: 384Mi }
          limits: { cpu: 2, memory: 1Gi }
