apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: tonearm
  namespace: tonearm
spec:
  parentRefs: # your Gateway's HTTPS listener, which must allow routes from this namespace
    - { name: public, namespace: gateway-system, sectionName: https }
  hostnames: [tonearm.example.com]
  rules:
    - backendRefs:
        - { name: tonearm-gateway, port: 8000 }
      timeouts:
        request: 3660s # more than TONEARM_JOB_DEADLINE_SECONDS, which a scan may take
