# A server with tables. A new pod migrates them before it starts, under a lock, while the old pods keep serving.
kind: Component
labels:
  - pairs: { tonearm/database: client }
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
            initContainers:
              - name: migrate
                image: tonearm
                command: [tonearm, migrate]
                env:
                  - name: TONEARM_DATABASE_URL
                    valueFrom:
                      secretKeyRef: { name: tonearm, key: TONEARM_DATABASE_URL }
                resources:
                  requests: { cpu: 100m, memory: 128Mi }
                  limits: { memory: 512Mi }
                securityContext:
                  allowPrivilegeEscalation: false
                  readOnlyRootFilesystem: true
                  capabilities: { drop: [ALL] }
            containers:
              - name: tonearm
                env:
                  - name: TONEARM_DATABASE_URL
                    valueFrom:
                      secretKeyRef: { name: tonearm, key: TONEARM_DATABASE_URL }
