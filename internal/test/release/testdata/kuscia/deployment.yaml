apiVersion: kuscia.secretflow/v1alpha1
kind: KusciaDeployment
metadata:
  name: lookup
  namespace: cross-domain
spec:
  initiator: alice
  inputConfig: "{}"
  parties:
    - domainID: alice
      role: client
      appImageRef: lookup
    - domainID: bob
      role: server
      appImageRef: lookup
      template:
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
