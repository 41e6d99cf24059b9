nameSuffix: -gateway
resources: [../server, service.yaml]
components: [../../components/gateway-role, ../../components/database-client]
labels:
  - pairs: { app.kubernetes.io/component: gateway }
    includeSelectors: true
images:
  - { name: tonearm, newName: tonearm-gateway }
patches:
  - target: { kind: Deployment }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/resources
        value:
          requests: { cpu: 1, memory: 384Mi }
          limits: { cpu: 2, memory: 1Gi }
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: { name: TONEARM_JOB_WORKERS, value: "0" }
