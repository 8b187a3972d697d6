apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  replicas: 6
  template:
    spec:
      nodeSelector:
        kubernetes.io/acrh: arm64
      tolerations:
      - key: dedicated
        value: shop
        effect: NoSchedule
