web:
  image: nginx
  replicaCount: 1
cache:
  image: redis
  replicaCount: 1
