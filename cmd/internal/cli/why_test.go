package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
)

// dump writes a cluster as one List: terse, or with all that kubectl prints of a pod.
type dump struct {
	strings.Builder
	isFull bool
}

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
%s    containers:
    - image: registry.example.com/shop/%[1]s:1.2.3
      name: main
      resources:
        requests:
          cpu: %[5]dm
          memory: 512Mi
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
	fullSpec = `      env:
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
      volumeMounts:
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

func (d *dump) pod(app string, serial, milliCPU int, spec string) {
	metadata := ""
	if d.isFull {
		metadata = fmt.Sprintf(fullMetadata, serial)
	}
	fmt.Fprintf(&d.Builder, dumpedPod, app, serial, metadata, spec, milliCPU)
	if d.isFull {
		fmt.Fprintf(&d.Builder, fullSpec, serial)
		for _, condition := range []string{"PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled"} {
			fmt.Fprintf(&d.Builder, fullCondition, condition)
		}
		fmt.Fprintf(&d.Builder, fullStatus, serial)
	}
}

// crowdedCluster has as many Deployments as nodes, each of 30 pods. The first so many have a further pod, for which no node has room.
func crowdedCluster(nodes, pending int, isFull bool) string {
	d := dump{isFull: isFull}
	d.WriteString("apiVersion: v1\nitems:\n")
	for i := range nodes {
		taint := ""
		if i%10 == 0 {
			taint = fmt.Sprintf("{key: team, value: t%d, effect: NoSchedule}", i%200)
		}
		fmt.Fprintf(&d.Builder, dumpedNode, i, i%3, taint, i%47 == 0, 6500+i%9*50)
	}
	for i := range nodes {
		app, rules := fmt.Sprint("w", i), ""
		if i%3 < 2 {
			rules = fmt.Sprintf([]string{dumpedApart, dumpedSpread}[i%3], app)
		}
		for n := range 30 {
			d.pod(app, n, 200, fmt.Sprintf("%s    nodeName: node-%d\n", rules, (i+n*(nodes/30+1))%nodes))
		}
		if i < pending {
			d.pod(app, 30, 1000+i, rules)
		}
	}
	return d.String() + "kind: List\n"
}

func TestWhyFitsManyNodesOnAScreen(t *testing.T) {
	cluster := crowdedCluster(300, 1, false)
	var text, document strings.Builder
	Main([]string{"why", "--cluster", "-"}, strings.NewReader(cluster), &text, &text)
	for _, want := range []string{"and 500m to 900m is free", "for example, w0-5f6b7c8d9-", "counted by reason", "- move w"} {
		if !strings.Contains(text.String(), want) || strings.Count(text.String(), "\n") > 50 {
			t.Fatalf("want 50 lines at most, with %q:\n%s", want, &text)
		}
	}
	Main([]string{"why", "--cluster", "-", "--format", "json"}, strings.NewReader(cluster), &document, &document)
	var answer whyJSON
	if err := json.Unmarshal([]byte(document.String()), &answer); err != nil || len(answer.Pods) != 1 || len(answer.Pods[0].Nodes) != 300 {
		t.Errorf("the JSON lacks nodes: %v", err)
	}
}

// BenchmarkWhy reads 1,000 nodes and 30,000 pods, and explains Pending pods of which no two are alike.
func BenchmarkWhy(b *testing.B) {
	for _, form := range []string{"terse", "full"} {
		for _, pending := range []int{1, 100, 400} {
			b.Run(fmt.Sprint(form, "/", pending, "-pending"), func(b *testing.B) {
				cluster := crowdedCluster(1000, pending, form == "full")
				b.ReportAllocs()
				for b.Loop() {
					var complaints strings.Builder
					if exit := Main([]string{"why", "--cluster", "-"}, strings.NewReader(cluster), io.Discard, &complaints); exit != exitFound || complaints.Len() > 0 {
						b.Fatal(exit, &complaints)
					}
				}
				b.ReportMetric(float64(len(cluster))/1e6, "MB")
			})
		}
	}
}

// BenchmarkDrain takes the same dump, with a budget for each Deployment.
func BenchmarkDrain(b *testing.B) {
	var cluster strings.Builder
	cluster.WriteString(crowdedCluster(1000, 0, true))
	for i := range 1000 {
		fmt.Fprintf(&cluster, "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: w%d, namespace: shop}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: w%[1]d}}}}\n", i)
	}
	for b.Loop() {
		var out strings.Builder
		Main([]string{"plan", "--drain", "--cluster", "-"}, strings.NewReader(cluster.String()), &out, &out)
		isAnswered := strings.Contains(out.String(), "drained in turn.\n") || strings.Contains(out.String(), "[stuck-drain]")
		if !isAnswered || strings.Contains(out.String(), "[search-budget]") {
			b.Fatal(out.String()[:2000])
		}
		b.ReportMetric(float64(strings.Count(out.String(), "[stuck-drain]")), "stuck")
	}
}
