package plan_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/yaml"

	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
)

// plantedCase is a cluster whose nodes were cut to the measure of one placement, with three pods to a node.
type plantedCase struct {
	bruteForce
	manifests string
	pods      map[string]*corev1.Pod // by Deployment
}

// plant makes Deployments of one to four pods. They are one to a node, spread over the zones, beside a partner, or free.
func plant(t testing.TB, seed uint64, nodes, percent int) *plantedCase {
	dice, c := rand.New(rand.NewPCG(seed, uint64(nodes*percent))), &plantedCase{pods: map[string]*corev1.Pod{}}
	cpu, memory, pods := make([]int, nodes), make([]int, nodes), make([]int, nodes)
	var previous []int // the nodes of the last Deployment
	for left := 3 * nodes; left > 0; left -= len(previous) {
		name, kind, firstZone := fmt.Sprint("w", len(c.pods)), len(c.pods)%4, dice.IntN(3)
		rules := []string{stagedApart(name, byHost), stagedSpread(name, byZone, "minDomains: 1", "nodeAffinityPolicy: Honor", "nodeTaintsPolicy: Ignore"),
			stagedNear(fmt.Sprint("w", len(c.pods)-1), byZone), ""}[kind]
		milli, mebi := 100+10*dice.IntN(190), 128+32*dice.IntN(124)
		var own []int
		for n := range min(1+dice.IntN(4), left) {
			allowed := slices.DeleteFunc(dice.Perm(nodes), func(node int) bool {
				return kind == 0 && slices.Contains(own, node) || kind == 1 && node%3 != (firstZone+n)%3 ||
					kind == 2 && !slices.ContainsFunc(previous, func(partner int) bool { return partner%3 == node%3 })
			})
			node := slices.MinFunc(allowed, func(a, b int) int { return pods[a] - pods[b] })
			own, pods[node], cpu[node], memory[node] = append(own, node), pods[node]+1, cpu[node]+milli, memory[node]+mebi
		}
		manifest := stagedWorkload("Deployment", name, fmt.Sprintf("replicas: %d, strategy: {type: Recreate},", len(own)),
			fmt.Sprintf("containers: [{name: c, image: c, resources: {requests: {cpu: %dm, memory: %dMi}}}]", milli, mebi), rules)
		var d appsv1.Deployment // the brute force wants every part of an affinity to be there
		d.Spec.Template.Namespace = "default"
		d.Spec.Template.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{}, PodAffinity: &corev1.PodAffinity{}, PodAntiAffinity: &corev1.PodAntiAffinity{}}
		if err := yaml.Unmarshal([]byte(manifest), &d); err != nil {
			t.Fatal(err)
		}
		c.manifests, previous = c.manifests+manifest, own
		c.pods[name] = &corev1.Pod{ObjectMeta: d.Spec.Template.ObjectMeta, Spec: d.Spec.Template.Spec}
	}
	for i := range nodes {
		var n corev1.Node
		n.APIVersion, n.Kind, n.Name = "v1", "Node", fmt.Sprint("node-", i)
		n.Labels = map[string]string{byHost: n.Name, byZone: fmt.Sprint("zone-", i%3)}
		n.Status.Allocatable = corev1.ResourceList{
			"cpu":    *resource.NewMilliQuantity(int64(cpu[i]*100/percent), resource.DecimalSI),
			"memory": *resource.NewQuantity(int64(memory[i]*100/percent)<<20, resource.BinarySI), "pods": resource.MustParse("110"),
		}
		c.nodes = append(c.nodes, n)
	}
	return c
}

// solved reports whether the plan finds a placement, which the brute force must accept pod by pod.
func (c *plantedCase) solved(t testing.TB, timeout time.Duration) bool {
	var list strings.Builder
	for _, n := range c.nodes {
		fmt.Fprintf(&list, "---\n%s\n", asJSON(n))
	}
	nodes, found := plan.ReadNodes("nodes.yaml", []byte(list.String()))
	a := planText(c.manifests, nodes, solver.Options{Timeout: timeout})
	if len(found) > 0 || a.Verdict == solver.Impossible || a.Verdict == solver.Fits && len(a.Placements) != 3*len(nodes) {
		t.Fatal(a.Verdict, len(a.Placements), found, a.Found)
	}
	for _, p := range a.Placements {
		pod, node := c.pods[p.Workload.Name], &c.nodes[slices.IndexFunc(c.nodes, func(n corev1.Node) bool { return n.Name == p.Node.Name })]
		if !c.admits(pod, node) {
			t.Fatalf("%s cannot go to %s", p.Workload, node.Name)
		}
		c.placed = append(c.placed, seated{pod, node})
	}
	return a.Verdict == solver.Fits
}

// The searches count steps, so the timeout is reached only if they fail.
func TestTightClustersAreSolved(t *testing.T) {
	for _, c := range []struct{ nodes, percent int }{{12, 98}, {24, 90}, {24, 94}, {36, 96}, {72, 92}, {72, 95}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			if !plant(t, 1, c.nodes, c.percent).solved(t, 2*time.Minute) {
				t.Error("no placement was found")
			}
		})
	}
}

// BenchmarkTight reports how many of ten planted cases are solved within the default timeout.
func BenchmarkTight(b *testing.B) {
	for _, nodes := range []int{20, 100, 500} {
		for _, percent := range []int{90, 94, 98} {
			b.Run(fmt.Sprint(nodes, "-nodes/", percent, "-percent-full"), func(b *testing.B) {
				solved := 0.0
				for b.Loop() {
					for seed := range uint64(10) {
						if plant(b, seed, nodes, percent).solved(b, 10*time.Second) {
							solved++
						}
					}
				}
				b.ReportMetric(solved/float64(b.N), "of-10-solved")
			})
		}
	}
}
