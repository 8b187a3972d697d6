apiVersion: v1
kind: ConfigMap
metadata:
  name: placement
  annotations:
    config.kubernetes.io/function: |
      exec:
        path: sclc
data:
  rules: |
    required:    web ^ self same revision
    preferred:80 web & cache per zone
