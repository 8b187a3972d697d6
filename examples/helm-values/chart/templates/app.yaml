{{- range $name := list "web" "cache" }}
{{- $values := index $.Values $name }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
spec:
  replicas: {{ $values.replicaCount }}
  selector:
    matchLabels:
      app.kubernetes.io/name: {{ $name }}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: {{ $name }}
    spec:
      {{- with pick $values "affinity" "tolerations" "topologySpreadConstraints" }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
      containers:
      - name: {{ $name }}
        image: {{ $values.image }}
{{- end }}
