apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: tonearm
  annotations: # a job's limits: TONEARM_JOB_MAX_BYTES and TONEARM_JOB_DEADLINE_SECONDS
    nginx.ingress.kubernetes.io/proxy-body-size: 16000m
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3660"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "3660"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off" # so that a bad key is refused before the upload
spec:
  tls:
    - hosts: [tonearm.example.com]
      secretName: tonearm-tls
  rules:
    - host: tonearm.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: tonearm-gateway
                port: { name: http }
