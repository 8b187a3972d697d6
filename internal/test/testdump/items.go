package testdump

const (
	dumpedNode = `- apiVersion: v1
  kind: Node
  metadata:
    labels:
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: node-%d
      kubernetes.io/os: linux
      node.kubernetes.io/instance-type: m6i.2xlarge
      topology.kubernetes.io/region: region-1
      topology.kubernetes.io/zone: zone-%d
    name: node-%[1]d
  spec:
    taints: [%[3]s]
    unschedulable: %t
  status:
    allocatable:
      cpu: %dm
      memory: 32Gi
      pods: "110"
`
	dumpedPod = `- apiVersion: v1
  kind: Pod
  metadata:
    labels:
      app: %s
      pod-template-hash: 5f6b7c8d9
    name: %[1]s-5f6b7c8d9-%d
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: ReplicaSet
      name: %[1]s-5f6b7c8d9
%[3]s  spec:
%s`
	dumpedContainer = `    containers:
    - image: registry.example.com/shop/%s:1.2.3
      name: main
      resources:
        requests:
          cpu: %dm
          memory: 512Mi
`
	dumpedDeployment = `- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: %s
    namespace: shop
%s  spec:
    progressDeadlineSeconds: 600
    replicas: %d
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: %[1]s
    strategy:
      rollingUpdate:
        maxSurge: 25%%
        maxUnavailable: 25%%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: %[1]s
      spec:%[4]s
` + dumpedCounts
	dumpedReplicaSet = `- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: %s-5f6b7c8d9
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: Deployment
      name: %[1]s
%s  spec:
    replicas: %d
    selector:
      matchLabels:
        app: %[1]s
        pod-template-hash: 5f6b7c8d9
    template:
      metadata:
        labels:
          app: %[1]s
          pod-template-hash: 5f6b7c8d9
      spec:%[4]s
` + dumpedCounts
	dumpedCounts = `  status:
    availableReplicas: %[3]d
    observedGeneration: 1
    readyReplicas: %[3]d
    replicas: %[3]d
`
	dumpedApart = `    affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - labelSelector:
            matchLabels:
              app: %s
          topologyKey: kubernetes.io/hostname
`
	dumpedSpread = `    topologySpreadConstraints:
    - labelSelector:
        matchLabels:
          app: %s
      maxSkew: 1
      topologyKey: topology.kubernetes.io/zone
      whenUnsatisfiable: DoNotSchedule
`
	fullMetadata = `    annotations:
      kubectl.kubernetes.io/restartedAt: "2026-03-01T10:00:00Z"
      prometheus.io/scrape: "true"
    creationTimestamp: "2026-03-01T10:00:00Z"
    generation: 1
    resourceVersion: "123456789"
    uid: 0b7e5c1a-4f2d-4c3b-9a8e-%012d
`
	fullContainer = `      env:
      - name: LOG_LEVEL
        value: info
      - name: POD_NAME
        valueFrom:
          fieldRef:
            apiVersion: v1
            fieldPath: metadata.name
      imagePullPolicy: IfNotPresent
      ports:
      - containerPort: 8080
        name: http
        protocol: TCP
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
`
	fullTemplate = `    dnsPolicy: ClusterFirst
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
`
	fullSpec = `      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-%05d
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-%05[1]d
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
  status:
    conditions:
`
	fullCondition = `    - lastProbeTime: null
      lastTransitionTime: "2026-03-01T10:00:05Z"
      status: "True"
      type: %s
`
	fullStatus = `    containerStatuses:
    - containerID: containerd://%064d
      image: registry.example.com/shop/app:1.2.3
      imageID: registry.example.com/shop/app@sha256:%064[1]d
      lastState: {}
      name: main
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-03-01T10:00:04Z"
    hostIP: 10.0.0.1
    phase: Running
    podIP: 10.1.0.1
    qosClass: Burstable
    startTime: "2026-03-01T10:00:00Z"
`
)
