# Have your controller allow bodies of 16 GB and waits of an hour, and not buffer requests.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: tonearm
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
