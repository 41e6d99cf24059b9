# A server that runs the gateway's image, for requests or for jobs.
kind: Component
labels:
  - pairs: { tonearm/role: gateway }
    includeTemplates: true
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: tonearm
      spec:
        template:
          spec:
            containers:
              - name: tonearm
                env:
                  - name: TONEARM_API_KEYS
                    valueFrom:
                      secretKeyRef: { name: tonearm, key: TONEARM_API_KEYS }
                  - name: TONEARM_READ_KEYS
                    valueFrom:
                      secretKeyRef: { name: tonearm, key: TONEARM_READ_KEYS, optional: true }
                readinessProbe:
                  httpGet: { path: /healthz } # /readyz fails with any one service, while the others still answer
