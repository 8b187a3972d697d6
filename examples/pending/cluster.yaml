# What "kubectl get nodes,pods,deploy,pv,pvc,quota -A -o yaml" prints, cut down to the fields that why reads.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-1
      labels: {kubernetes.io/hostname: node-1, topology.kubernetes.io/zone: zone-a}
    status:
      allocatable: {cpu: "2", memory: 8Gi, pods: "110"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-2
      labels: {kubernetes.io/hostname: node-2, topology.kubernetes.io/zone: zone-a}
    spec: {unschedulable: true}
    status:
      allocatable: {cpu: "2", memory: 8Gi, pods: "110"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-3
      labels: {kubernetes.io/hostname: node-3, topology.kubernetes.io/zone: zone-b}
    status:
      allocatable: {cpu: "2", memory: 8Gi, pods: "110"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-4
      labels: {kubernetes.io/hostname: node-4, topology.kubernetes.io/zone: zone-b}
    status:
      allocatable: {cpu: "2", memory: 8Gi, pods: "110"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: gpu-1
      labels: {kubernetes.io/hostname: gpu-1, topology.kubernetes.io/zone: zone-b}
    spec:
      taints: [{key: dedicated, value: gpu, effect: NoSchedule}]
    status:
      allocatable: {cpu: "8", memory: 8Gi, pods: "110"}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: web-7c9d5b6f4-4xk2p
      namespace: shop
      labels: {app: web, pod-template-hash: 7c9d5b6f4}
      ownerReferences: [{kind: ReplicaSet, name: web-7c9d5b6f4, controller: true}]
    spec:
      nodeName: node-1
      containers: [{name: web, image: web, resources: {requests: {cpu: 250m}}}]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {labelSelector: {matchLabels: {app: web}}, topologyKey: kubernetes.io/hostname}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: web-7c9d5b6f4-9qv7d
      namespace: shop
      labels: {app: web, pod-template-hash: 7c9d5b6f4}
      ownerReferences: [{kind: ReplicaSet, name: web-7c9d5b6f4, controller: true}]
    spec:
      nodeName: node-3
      containers: [{name: web, image: web, resources: {requests: {cpu: 250m}}}]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {labelSelector: {matchLabels: {app: web}}, topologyKey: kubernetes.io/hostname}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: web-7c9d5b6f4-h8m5t
      namespace: shop
      labels: {app: web, pod-template-hash: 7c9d5b6f4}
      ownerReferences: [{kind: ReplicaSet, name: web-7c9d5b6f4, controller: true}]
    spec:
      nodeName: node-4
      containers: [{name: web, image: web, resources: {requests: {cpu: 250m}}}]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {labelSelector: {matchLabels: {app: web}}, topologyKey: kubernetes.io/hostname}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: web-7c9d5b6f4-r2w6z
      namespace: shop
      labels: {app: web, pod-template-hash: 7c9d5b6f4}
      ownerReferences: [{kind: ReplicaSet, name: web-7c9d5b6f4, controller: true}]
    spec:
      containers: [{name: web, image: web, resources: {requests: {cpu: 250m}}}]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {labelSelector: {matchLabels: {app: web}}, topologyKey: kubernetes.io/hostname}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: web-7c9d5b6f4-t7c4n
      namespace: shop
      labels: {app: web, pod-template-hash: 7c9d5b6f4}
      ownerReferences: [{kind: ReplicaSet, name: web-7c9d5b6f4, controller: true}]
    spec:
      containers: [{name: web, image: web, resources: {requests: {cpu: 250m}}}]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {labelSelector: {matchLabels: {app: web}}, topologyKey: kubernetes.io/hostname}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: report-5f8b7d9c6-j3l8s
      namespace: shop
      labels: {app: report, pod-template-hash: 5f8b7d9c6}
      ownerReferences: [{kind: ReplicaSet, name: report-5f8b7d9c6, controller: true}]
    spec:
      nodeName: node-1
      containers: [{name: report, image: report, resources: {requests: {cpu: "1"}}}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: db-0
      namespace: shop
      labels: {app: db}
      ownerReferences: [{kind: StatefulSet, name: db, controller: true}]
    spec:
      containers: [{name: db, image: db, resources: {requests: {cpu: "1"}}}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-0}}]
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: report, namespace: shop}
    spec:
      replicas: 2
      selector: {matchLabels: {app: report}}
      template:
        metadata: {labels: {app: report}}
        spec:
          containers: [{name: report, image: report, resources: {requests: {cpu: "1"}}}]
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data-db-0, namespace: shop}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}, volumeName: disk-1}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: disk-1}
    spec:
      accessModes: [ReadWriteOnce]
      capacity: {storage: 10Gi}
      claimRef: {namespace: shop, name: data-db-0}
      csi: {driver: disk.example.com, volumeHandle: disk-1}
      nodeAffinity:
        required:
          nodeSelectorTerms:
            - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [zone-a]}]
  - apiVersion: v1
    kind: ResourceQuota
    metadata: {name: compute, namespace: shop}
    spec: {hard: {requests.cpu: "4"}}
    status: {used: {requests.cpu: 3250m}}
