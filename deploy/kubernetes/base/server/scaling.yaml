apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: tonearm
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: tonearm }
  minReplicas: 2
  maxReplicas: 30
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 80 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tonearm
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: tonearm }
