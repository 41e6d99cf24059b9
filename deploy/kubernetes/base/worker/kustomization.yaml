# Gateways that take jobs from the queue and get no requests.
nameSuffix: -worker
resources: [../server]
components: [../../components/gateway-role, ../../components/database-client]
labels:
  - pairs: { app.kubernetes.io/component: worker }
    includeSelectors: true
images:
  - { name: tonearm, newName: tonearm-gateway }
patches:
  - target: { kind: Deployment }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/resources
        value:
          requests: { cpu: 250m, memory: 384Mi }
          limits: { cpu: 2, memory: 1Gi }
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: { name: TONEARM_JOB_WORKERS, value: "2" }
