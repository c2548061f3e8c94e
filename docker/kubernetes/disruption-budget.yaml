apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: rotordx
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: rotordx
