# What "kubectl get nodes -o yaml" prints, cut down to the fields that plan reads.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-1
      labels:
        kubernetes.io/hostname: node-1
        topology.kubernetes.io/zone: zone-a
    status:
      allocatable:
        cpu: "2"
        memory: 8Gi
        pods: "110"
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-2
      labels:
        kubernetes.io/hostname: node-2
        topology.kubernetes.io/zone: zone-b
    status:
      allocatable:
        cpu: "2"
        memory: 8Gi
        pods: "110"
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-3
      labels:
        kubernetes.io/hostname: node-3
        topology.kubernetes.io/zone: zone-c
    status:
      allocatable:
        cpu: "2"
        memory: 8Gi
        pods: "110"
