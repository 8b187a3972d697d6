apiVersion: v1
kind: Pod
metadata:
  name: appa
  labels:
    app: appa
spec:
  containers:
  - name: nginx
    image: nginx
