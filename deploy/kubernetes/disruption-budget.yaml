apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: pointmsd
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: pointmsd
