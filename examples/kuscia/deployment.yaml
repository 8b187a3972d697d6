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
