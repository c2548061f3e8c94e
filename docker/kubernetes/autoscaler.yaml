apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: rotordx
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: rotordx
  minReplicas: 2
  maxReplicas: 10
  metrics:
    # Diagnosis is bound by the CPU. The spare 30% takes a burst while new pods start.
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 70
