apiVersion: v1
kind: Pod
metadata:
  name: worker
  labels:
    app: worker
spec:
  affinity:
    podAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 50 # sclc:generated
        podAffinityTerm:
          labelSelector:
            matchExpressions:
            - key: app
              operator: In
              values:
              - queue
          topologyKey: topology.kubernetes.io/zone
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector: # sclc:generated
          matchExpressions:
          - key: app
            operator: In
            values:
            - worker
        topologyKey: kubernetes.io/hostname
  containers:
  - name: worker
    image: worker:1.0
