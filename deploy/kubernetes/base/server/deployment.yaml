apiVersion: apps/v1
kind: Deployment
metadata:
  name: tonearm
spec: # no `replicas`, or each apply would undo the autoscaler's work
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 25% }
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # their variables would start with TONEARM_, as settings do
      terminationGracePeriodSeconds: 345 # the pause before stopping, then a request's deadline
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: tonearm }
      containers:
        - name: tonearm
          image: tonearm
          ports:
            - { name: http, containerPort: 8000 }
          envFrom:
            - configMapRef: { name: tonearm }
          env:
            - name: TONEARM_SERVICE_TOKEN
              valueFrom:
                secretKeyRef: { name: tonearm, key: TONEARM_SERVICE_TOKEN }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 10
            failureThreshold: 6
          lifecycle:
            preStop:
              sleep: { seconds: 35 } # cluster DNS may name this pod for 30 s more, and a gateway looks every 5 s
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: spool, mountPath: /tmp }
            - { name: cache, mountPath: /var/cache/tonearm }
      volumes:
        - { name: spool, emptyDir: {} }
        - { name: cache, emptyDir: {} }
