apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: tonearm-models
  namespace: tonearm
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 1Gi }
