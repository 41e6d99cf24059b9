nameSuffix: -identify
resources: [../server]
components: [../../components/model-service, ../../components/database-client]
labels:
  - pairs: { app.kubernetes.io/component: identify }
    includeSelectors: true
images:
  - { name: tonearm, newName: tonearm-identify }
patches:
  - target: { kind: Deployment }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/resources
        value:
          requests: { cpu: 500m, memory: 512Mi } # add the size of your index to both
          limits: { cpu: 2, memory: 2Gi }
