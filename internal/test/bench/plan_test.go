//go:build linux || darwin

package bench_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sclc/sclc/internal/test/testcluster"
	"github.com/sclc/sclc/internal/test/testenv"
)

// newFullCluster writes Deployments with 30 pods for each node, and nodes in three zones that those fill to 90% in both
// cpu and memory. A third of the Deployments are one to a node, and a third are spread over the zones.
func newFullCluster(b *testing.B, nodes, replicas int) *input {
	var apps, list bytes.Buffer
	dice, cpu, memory := rand.New(rand.NewPCG(1, 1)), 0, 0
	for i := range 30 * nodes / replicas {
		milli, mebi := 50+10*dice.IntN(95), 64+16*dice.IntN(124)
		rules := []string{oneToANode, spreadOverZones, "restartPolicy: Always"}[i%3]
		fmt.Fprintf(&apps, plannedDeployment, i, replicas, strings.ReplaceAll(rules, "APP", fmt.Sprint("w", i)), milli, mebi)
		cpu, memory = cpu+replicas*milli, memory+replicas*mebi
	}
	for i := range nodes {
		fmt.Fprintf(&list, plannedNode, i, i%3, cpu*10/9/nodes, memory*10/9/nodes)
	}
	in := &input{dir: b.TempDir()}
	must(b, os.WriteFile(filepath.Join(in.dir, "apps.yaml"), apps.Bytes(), 0o600))
	must(b, os.WriteFile(filepath.Join(in.dir, "nodes.yaml"), list.Bytes(), 0o600))
	return in
}

func (in *input) read(b *testing.B, name string) []byte {
	data, err := os.ReadFile(filepath.Join(in.dir, name))
	must(b, err)
	return data
}

// plan times a plan, and checks that it settles every question.
func (in *input) plan(b *testing.B, flags ...string) {
	in.time(b, 0, testenv.Command(b, "sclc"), append([]string{"plan", "apps.yaml", "--nodes", "nodes.yaml", "--format", "json"}, flags...)...)
	if output := in.read(b, "output"); !bytes.Contains(output, []byte(`"verdict": "fits"`)) || bytes.Contains(output, []byte(`"search-budget"`)) {
		b.Fatal("the plan is not settled")
	}
}

// BenchmarkFullCluster starts every pod, and tries a later update of each Deployment.
func BenchmarkFullCluster(b *testing.B) {
	for _, replicas := range []int{30, 5} {
		for _, nodes := range []int{100, 500, 1000, 5000} {
			b.Run(fmt.Sprint(replicas, "-replicas/", nodes, "-nodes"), func(b *testing.B) { newFullCluster(b, nodes, replicas).plan(b) })
		}
		for _, lost := range []string{"zone", "node"} {
			b.Run(fmt.Sprint(replicas, "-replicas/1000-nodes/lose-", lost), func(b *testing.B) { newFullCluster(b, 1000, replicas).plan(b, "--lose", lost) })
		}
	}
}

// BenchmarkControlPlane times the real programs, from the first Deployment until the last pod has a node.
func BenchmarkControlPlane(b *testing.B) {
	in := newFullCluster(b, 100, 30)
	c := testcluster.Get(b)
	c.StartControllers()
	for b.Loop() {
		b.StopTimer()
		c.Reset()
		must(b, c.Create(in.read(b, "nodes.yaml")))
		b.StartTimer()
		must(b, c.Create(in.read(b, "apps.yaml")))
		c.Await("every pod to have a node", func() bool {
			var all struct{ Metadata metav1.ListMeta }
			if c.Read("/api/v1/pods?limit=1", &all); all.Metadata.RemainingItemCount == nil || *all.Metadata.RemainingItemCount < 3000-1 {
				return false
			}
			var pending corev1.PodList
			c.Read("/api/v1/pods?limit=1&resourceVersion=0&fieldSelector=spec.nodeName=", &pending)
			return len(pending.Items) == 0
		})
	}
}

const (
	oneToANode = "affinity: {podAntiAffinity: {" + field + ": [{labelSelector: {matchLabels: {app: APP}}, topologyKey: kubernetes.io/hostname}]}}"

	spreadOverZones = "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: APP}}, topologyKey: topology.kubernetes.io/zone}]"

	// plannedDeployment takes its number, its replicas, its constraints, and its cpu and memory.
	plannedDeployment = `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: w%[1]d, namespace: default}
spec:
  replicas: %[2]d
  selector: {matchLabels: {app: w%[1]d}}
  template:
    metadata: {labels: {app: w%[1]d}}
    spec:
      %[3]s
      containers: [{name: main, image: app, resources: {requests: {cpu: %[4]dm, memory: %[5]dMi}}}]
`

	// plannedNode takes its number, its zone's, and its cpu and memory.
	plannedNode = `---
apiVersion: v1
kind: Node
metadata:
  name: node-%[1]d
  labels: {kubernetes.io/hostname: node-%[1]d, topology.kubernetes.io/zone: zone-%[2]d}
status:
  allocatable: {cpu: %[3]dm, memory: %[4]dMi, pods: 110}
`
)
