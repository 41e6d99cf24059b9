apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: from-database-clients
spec:
  podSelector:
    matchLabels: { tonearm/database: client }
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: postgres }
      ports: [{ port: 5432 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-postgres
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: postgres }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { tonearm/database: client }
      ports: [{ port: 5432 }]
