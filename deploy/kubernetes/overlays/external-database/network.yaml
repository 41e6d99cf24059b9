apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: from-database-clients
spec:
  podSelector:
    matchLabels: { tonearm/database: client }
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 5432 }] # at any address; add `to: [{ ipBlock: { cidr: ... } }]` to name yours
