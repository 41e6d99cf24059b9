apiVersion: v1
kind: Service
metadata:
  name: tonearm
spec:
  clusterIP: None # the name resolves to every ready pod, and the gateway picks one for each call
  selector: { app.kubernetes.io/name: tonearm }
  ports:
    - { name: http, port: 8000, targetPort: http }
