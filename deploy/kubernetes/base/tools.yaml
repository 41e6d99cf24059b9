# A pod for training and backups, which runs only while you scale it to 1.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tonearm-tools
  labels: &labels
    app.kubernetes.io/name: tonearm
    app.kubernetes.io/component: tools
    tonearm/role: tools
    tonearm/database: client
spec:
  replicas: 0
  selector:
    matchLabels: { app.kubernetes.io/name: tonearm, app.kubernetes.io/component: tools }
  template:
    metadata:
      labels: *labels
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 1
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: tonearm
          image: tonearm-tools
          command: [sleep, infinity]
          env:
            - name: TONEARM_DATABASE_URL
              valueFrom:
                secretKeyRef: { name: tonearm, key: TONEARM_DATABASE_URL }
            - name: OMP_NUM_THREADS # training would otherwise start a thread for each of the node's cores
              valueFrom:
                resourceFieldRef: { resource: limits.cpu }
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { cpu: 4, memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /tmp }
            - { name: cache, mountPath: /var/cache/tonearm }
      volumes:
        - { name: data, emptyDir: {} }
        - { name: cache, emptyDir: {} }
