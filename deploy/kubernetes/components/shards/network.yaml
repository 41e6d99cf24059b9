apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: between-shards
spec:
  podSelector: &shards
    matchLabels: { app.kubernetes.io/component: identify }
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{ podSelector: *shards }]
      ports: [{ port: 8000 }]
  egress:
    - to: [{ podSelector: *shards }]
      ports: [{ port: 8000 }]
