apiVersion: kuscia.secretflow/v1alpha1
kind: AppImage
metadata:
  name: lookup
spec:
  image:
    name: example.com/lookup
    tag: "1.0"
  configTemplates:
    client.conf: |
      domain = "{{.KUSCIA_DOMAIN_ID}}"
      server = "{{{.CLUSTER_DEFINE.parties[role=server].services[portName=query].endpoints[0]}}}"
    server.conf: |
      domain = "{{.KUSCIA_DOMAIN_ID}}"
      listen = {{{.ALLOCATED_PORTS.ports[name=query].port}}}
  deployTemplates:
    - name: client
      role: client
      replicas: 1
      spec:
        containers:
          - name: client
            workingDir: /work
            command: [lookup, ask]
            configVolumeMounts:
              - mountPath: /etc/lookup.conf
                subPath: client.conf
    - name: server
      role: server
      replicas: 2
      networkPolicy:
        ingresses:
          - from:
              roles: [client]
            ports:
              - port: query
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
                - matchExpressions: # sclc:generated
                    - key: disk
                      operator: In
                      values:
                        - ssd
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: kubernetes.io/hostname # sclc:generated
        containers:
          - name: server
            workingDir: /work
            command: [lookup, serve]
            configVolumeMounts:
              - mountPath: /etc/lookup.conf
                subPath: server.conf
            ports:
              - name: query
                protocol: GRPC
                scope: Cluster
