apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: from-database-clients
spec:
  podSelector:
    matchLabels: { tonearm/database: client }
  policyTypes: [Egress]
  egress:
    # PostgreSQL's port, PgBouncer's and Supabase's pooler's, at any address.
    # Add `to: [{ ipBlock: { cidr: ... } }]` to name yours.
    - ports: [{ port: 5432 }, { port: 6432 }, { port: 6543 }]
