apiVersion: v1
kind: Service
metadata:
  name: tonearm-postgres
spec:
  selector: { app.kubernetes.io/name: postgres }
  ports:
    - { name: postgres, port: 5432 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: tonearm-postgres
spec:
  serviceName: tonearm-postgres
  selector:
    matchLabels: { app.kubernetes.io/name: postgres }
  template:
    metadata:
      labels: { app.kubernetes.io/name: postgres }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: postgres
          image: pgvector/pgvector:pg16-bookworm # the volume holds to this major version and C library
          args: [-c, max_connections=200]
          ports:
            - { name: postgres, containerPort: 5432 }
          env:
            - { name: POSTGRES_USER, value: tonearm }
            - { name: PGDATA, value: /data/pgdata } # a volume's top folder is root's
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: { name: tonearm, key: POSTGRES_PASSWORD }
          startupProbe:
            exec: &ready { command: [pg_isready, --host=127.0.0.1, --username=tonearm] }
            periodSeconds: 3
            timeoutSeconds: 5
            failureThreshold: 600 # recovery after a crash must not be cut short
          readinessProbe:
            exec: *ready
            timeoutSeconds: 5
          livenessProbe:
            exec: *ready
            timeoutSeconds: 10
            failureThreshold: 30
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data } # a path that every version's image accepts
            - { name: sockets, mountPath: /var/run/postgresql }
            - { name: tmp, mountPath: /tmp }
            - { name: shm, mountPath: /dev/shm }
      volumes:
        - { name: sockets, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
        - { name: shm, emptyDir: { medium: Memory, sizeLimit: 256Mi } }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 50Gi } # a job's upload waits here until it is done
