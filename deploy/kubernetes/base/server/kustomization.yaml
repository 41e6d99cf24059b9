# What all the servers have in common. Each adds its name, its image and its size.
resources:
  - deployment.yaml
  - scaling.yaml
labels:
  - pairs: { app.kubernetes.io/name: tonearm }
    includeSelectors: true
