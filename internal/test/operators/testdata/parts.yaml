# Each kind with each of its parts. The real CRDs accept all of these but Elastic's, whose CRDs are not in the test data.
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata:
  name: city
spec:
  replicas: 2
  shards: 3
  podMetadata:
    labels: {team: obs, app.kubernetes.io/name: mine}
  resources:
    requests: {cpu: 200m}
  thanos:
    resources:
      requests: {cpu: 30m}
  containers:
  - name: proxy
    resources:
      limits: {cpu: 5m}
---
apiVersion: monitoring.coreos.com/v1alpha1
kind: PrometheusAgent
metadata:
  name: edge
spec:
  mode: DaemonSet
---
apiVersion: monitoring.coreos.com/v1alpha1
kind: PrometheusAgent
metadata:
  name: relay
spec:
  replicas: 2
---
apiVersion: monitoring.coreos.com/v1
kind: Alertmanager
metadata:
  name: pager
spec:
  resources:
    limits: {memory: 1Gi}
---
apiVersion: monitoring.coreos.com/v1
kind: ThanosRuler
metadata:
  name: rules
spec:
  replicas: 2
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: orders
spec:
  instances: 3
  inheritedMetadata:
    labels: {team: shop}
  affinity:
    podAntiAffinityType: required
    topologyKey: rack
  resources:
    requests: {cpu: "1"}
  storage: {size: 1Gi}
---
apiVersion: postgresql.cnpg.io/v1
kind: Pooler
metadata:
  name: orders-rw
spec:
  cluster: {name: orders}
  instances: 2
  pgbouncer: {}
---
apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata:
  name: bus
spec:
  kafka:
    listeners: [{name: plain, port: 9092, type: internal, tls: false}]
    rack: {topologyKey: rack}
  entityOperator:
    topicOperator:
      resources:
        requests: {cpu: 100m}
    userOperator:
      resources:
        requests: {cpu: 50m}
  cruiseControl: {}
  kafkaExporter: {}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata:
  name: brokers
  labels: {strimzi.io/cluster: bus, team: data, app.kubernetes.io/name: dropped}
spec:
  replicas: 4
  roles: [broker]
  resources:
    requests: {memory: 4Gi}
  storage: {type: ephemeral}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata:
  name: quorum
  labels: {strimzi.io/cluster: bus}
spec:
  replicas: 3
  roles: [controller]
  storage: {type: ephemeral}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaConnect
metadata:
  name: sinks
spec:
  replicas: 2
  bootstrapServers: bus-kafka-bootstrap:9092
  groupId: sinks
  configStorageTopic: c
  statusStorageTopic: s
  offsetStorageTopic: o
  build:
    output: {type: docker, image: sinks}
    plugins: []
---
apiVersion: elasticsearch.k8s.elastic.co/v1
kind: Elasticsearch
metadata:
  name: logs
spec:
  version: 9.0.0
  nodeSets:
  - name: hot
    count: 3
    zoneAwareness:
      zones: [a, b]
    resources:
      requests: {cpu: "2"}
  - name: cold
    count: 1
    podTemplate:
      spec:
        containers:
        - name: elasticsearch
          resources:
            requests: {cpu: 500m}
---
apiVersion: kibana.k8s.elastic.co/v1
kind: Kibana
metadata:
  name: logs
spec:
  version: 9.0.0
  count: 1
---
apiVersion: ceph.rook.io/v1
kind: CephCluster
metadata:
  name: ceph
spec:
  network: {provider: host}
  labels:
    all: {team: storage}
  resources:
    mon:
      requests: {cpu: 300m}
  mon:
    count: 5
    stretchCluster:
      zones: [{name: a, arbiter: true}, {name: b}, {name: c}]
  mgr: {count: 2}
  placement:
    all:
      tolerations:
      - {key: storage, operator: Exists}
    arbiter:
      tolerations:
      - {key: tiebreak, operator: Exists}
  storage:
    useAllNodes: true
    storageClassDeviceSets:
    - name: fast
      count: 6
      resources:
        requests: {memory: 4Gi}
      preparePlacement: {}
      volumeClaimTemplates: []
---
apiVersion: ceph.rook.io/v1
kind: CephObjectStore
metadata:
  name: s3
spec:
  gateway:
    port: 80
    instances: 2
---
apiVersion: rabbitmq.com/v1beta1
kind: RabbitmqCluster
metadata:
  name: queue
spec:
  replicas: 1
  override:
    statefulSet:
      spec:
        replicas: 3
---
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: train
spec:
  entrypoint: run
  submitterPodTemplate:
    spec:
      containers: [{name: submit, image: ray}]
  rayClusterSpec:
    headGroupSpec:
      template:
        spec:
          containers: [{name: head, image: ray}]
    workerGroupSpecs:
    - groupName: gpu
      replicas: 9
      minReplicas: 0
      maxReplicas: 3
      numOfHosts: 2
      template:
        metadata:
          labels: {app: trainer}
        spec:
          containers: [{name: worker, image: ray}]
---
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: serve
spec:
  rayClusterConfig:
    headGroupSpec:
      template:
        spec:
          containers: [{name: head, image: ray}]
