web: # sclc:pods app.kubernetes.io/name:web
  replicaCount: 2
cache: # sclc:pods app.kubernetes.io/name:cache
  replicaCount: 1
