apiVersion: v1
kind: Service
metadata:
  name: tonearm
spec:
  selector: { app.kubernetes.io/name: tonearm }
  ports:
    - { name: http, port: 8000, targetPort: http }
