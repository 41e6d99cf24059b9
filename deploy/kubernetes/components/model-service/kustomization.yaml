# A server that the gateway calls.
kind: Component
resources:
  - service.yaml
labels:
  - pairs: { tonearm/role: service }
    includeTemplates: true
