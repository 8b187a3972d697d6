# What "kubectl get pods,pv,pvc,pdb -o yaml" prints, cut down to the fields that plan reads.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Pod
    metadata:
      name: web-6d8f7c9b5-k2x9d
      labels: {app: web, pod-template-hash: 6d8f7c9b5}
      ownerReferences: [{kind: ReplicaSet, name: web-6d8f7c9b5, controller: true}]
    spec:
      nodeName: node-1
      containers: [{name: web, image: nginx, resources: {requests: {cpu: 500m}}}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: web-6d8f7c9b5-p7vqm
      labels: {app: web, pod-template-hash: 6d8f7c9b5}
      ownerReferences: [{kind: ReplicaSet, name: web-6d8f7c9b5, controller: true}]
    spec:
      nodeName: node-2
      containers: [{name: web, image: nginx, resources: {requests: {cpu: 500m}}}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: web-6d8f7c9b5-t4wzc
      labels: {app: web, pod-template-hash: 6d8f7c9b5}
      ownerReferences: [{kind: ReplicaSet, name: web-6d8f7c9b5, controller: true}]
    spec:
      nodeName: node-3
      containers: [{name: web, image: nginx, resources: {requests: {cpu: 500m}}}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: db-0
      labels: {app: db}
      ownerReferences: [{kind: StatefulSet, name: db, controller: true}]
    spec:
      nodeName: node-1
      containers: [{name: db, image: postgres, resources: {requests: {cpu: 500m}}}]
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
      nodeName: node-1
      containers: [{name: db, image: postgres, resources: {requests: {cpu: 500m}}}]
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
            - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [zone-a]}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: db-2
      labels: {app: db}
      ownerReferences: [{kind: StatefulSet, name: db, controller: true}]
    spec:
      nodeName: node-2
      containers: [{name: db, image: postgres, resources: {requests: {cpu: 500m}}}]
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
            - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [zone-b]}]
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: quorum}
    spec:
      minAvailable: 2
      selector: {matchLabels: {app: db}}
