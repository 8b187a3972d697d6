# Nine nodes in three zones and what runs on them, cut down to the fields that plan reads.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-a1
      labels: {kubernetes.io/hostname: node-a1, topology.kubernetes.io/zone: zone-a, pool: general}
    status: {allocatable: {cpu: 4, memory: 16Gi, pods: 30}}
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-a2
      labels: {kubernetes.io/hostname: node-a2, topology.kubernetes.io/zone: zone-a, pool: general}
    status: {allocatable: {cpu: 4, memory: 16Gi, pods: 30}}
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-a3
      labels: {kubernetes.io/hostname: node-a3, topology.kubernetes.io/zone: zone-a, pool: spot}
    spec: {taints: [{key: spot, effect: NoSchedule}]}
    status: {allocatable: {cpu: 4, memory: 8Gi, pods: 30}}
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-b1
      labels: {kubernetes.io/hostname: node-b1, topology.kubernetes.io/zone: zone-b, pool: general}
    status: {allocatable: {cpu: 4, memory: 16Gi, pods: 30}}
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-b2
      labels: {kubernetes.io/hostname: node-b2, topology.kubernetes.io/zone: zone-b, pool: general}
    status: {allocatable: {cpu: 4, memory: 16Gi, pods: 30}}
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-b3
      labels: {kubernetes.io/hostname: node-b3, topology.kubernetes.io/zone: zone-b, pool: spot}
    spec: {taints: [{key: spot, effect: NoSchedule}]}
    status: {allocatable: {cpu: 4, memory: 8Gi, pods: 30}}
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-c1
      labels: {kubernetes.io/hostname: node-c1, topology.kubernetes.io/zone: zone-c, pool: general}
    status: {allocatable: {cpu: 4, memory: 16Gi, pods: 30}}
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-c2
      labels: {kubernetes.io/hostname: node-c2, topology.kubernetes.io/zone: zone-c, pool: general}
    status: {allocatable: {cpu: 4, memory: 16Gi, pods: 30}}
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-c3
      labels: {kubernetes.io/hostname: node-c3, topology.kubernetes.io/zone: zone-c, pool: general}
    spec: {unschedulable: true}
    status: {allocatable: {cpu: 4, memory: 16Gi, pods: 30}}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: db-0
      labels: {app: db}
      ownerReferences: [{kind: StatefulSet, name: db, controller: true}]
    spec:
      nodeName: node-a1
      containers: [{name: db, image: db, resources: {requests: {cpu: 1, memory: 6Gi}}}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-0}}]
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data-db-0}
    spec: {accessModes: [ReadWriteOnce], volumeName: disk-0}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: disk-0}
    spec:
      accessModes: [ReadWriteOnce]
      claimRef: {namespace: default, name: data-db-0}
      nodeAffinity:
        required:
          nodeSelectorTerms:
            - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [zone-a]}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: db-1
      labels: {app: db}
      ownerReferences: [{kind: StatefulSet, name: db, controller: true}]
    spec:
      nodeName: node-b1
      containers: [{name: db, image: db, resources: {requests: {cpu: 1, memory: 6Gi}}}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-1}}]
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data-db-1}
    spec: {accessModes: [ReadWriteOnce], volumeName: disk-1}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: disk-1}
    spec:
      accessModes: [ReadWriteOnce]
      claimRef: {namespace: default, name: data-db-1}
      nodeAffinity:
        required:
          nodeSelectorTerms:
            - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [zone-b]}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: db-2
      labels: {app: db}
      ownerReferences: [{kind: StatefulSet, name: db, controller: true}]
    spec:
      nodeName: node-c1
      containers: [{name: db, image: db, resources: {requests: {cpu: 1, memory: 6Gi}}}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-2}}]
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data-db-2}
    spec: {accessModes: [ReadWriteOnce], volumeName: disk-2}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: disk-2}
    spec:
      accessModes: [ReadWriteOnce]
      claimRef: {namespace: default, name: data-db-2}
      nodeAffinity:
        required:
          nodeSelectorTerms:
            - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [zone-c]}]
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: db}
    spec: {minAvailable: 2, selector: {matchLabels: {app: db}}}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: search-7c9d5b-h4x2m
      labels: {app: search, pod-template-hash: 7c9d5b}
      ownerReferences: [{kind: ReplicaSet, name: search-7c9d5b, controller: true}]
    spec:
      nodeName: node-a2
      containers: [{name: search, image: search, resources: {requests: {cpu: 500m, memory: 4Gi}}}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: search-7c9d5b-q8wzt
      labels: {app: search, pod-template-hash: 7c9d5b}
      ownerReferences: [{kind: ReplicaSet, name: search-7c9d5b, controller: true}]
    spec:
      nodeName: node-c2
      containers: [{name: search, image: search, resources: {requests: {cpu: 500m, memory: 4Gi}}}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: metrics-5f8b6d-n2kcv
      labels: {app: metrics, pod-template-hash: 5f8b6d}
      ownerReferences: [{kind: ReplicaSet, name: metrics-5f8b6d, controller: true}]
    spec:
      nodeName: node-b2
      containers: [{name: metrics, image: metrics, resources: {requests: {cpu: 250m, memory: 3Gi}}}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: mail-84d7f9-r6jps
      labels: {app: mail, pod-template-hash: 84d7f9}
      ownerReferences: [{kind: ReplicaSet, name: mail-84d7f9, controller: true}]
    spec:
      nodeName: node-c3
      containers: [{name: mail, image: mail, resources: {requests: {cpu: 250m, memory: 512Mi}}}]
