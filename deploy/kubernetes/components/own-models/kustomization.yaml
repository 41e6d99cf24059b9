# A volume that the tools pod trains into and every service reads. Its storage class must offer ReadWriteMany.
kind: Component
resources:
  - volume.yaml
patches:
  - target: { kind: Deployment|StatefulSet, labelSelector: "tonearm/role in (service, tools)" }
    patch: |
      - op: add
        path: /spec/template/spec/volumes/-
        value: { name: models, persistentVolumeClaim: { claimName: tonearm-models } }
  - target: { kind: Deployment|StatefulSet, labelSelector: tonearm/role=service }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: { name: models, mountPath: /models, readOnly: true }
  - target: { kind: Deployment, labelSelector: tonearm/role=tools }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: { name: models, mountPath: /models }
