# A Gateway API route in place of the Ingress.
kind: Component
resources:
  - route.yaml
patches:
  - patch: |
      $patch: delete
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata:
        name: tonearm
        namespace: tonearm
