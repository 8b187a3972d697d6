apiVersion: v1
kind: Pod
metadata:
  name: appa
  labels:
    app: appa
spec:
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector: # sclc:generated
          matchExpressions:
          - key: app
            operator: In
            values:
            - appb
        topologyKey: kubernetes.io/hostname
  containers:
  - name: nginx
    image: nginx
