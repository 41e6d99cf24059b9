nameSuffix: -segments
resources: [../server]
components: [../../components/model-service]
labels:
  - pairs: { app.kubernetes.io/component: segments }
    includeSelectors: true
images:
  - { name: tonearm, newName: tonearm-segments }
patches:
  - target: { kind: Deployment }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/resources
        value:
          requests: { cpu: 1, memory: 640Mi }
          limits: { cpu: 2, memory: 2Gi }
