package plan_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
)

func terseSpec(cpu, rules string) string {
	if cpu != "" {
		cpu = ", resources: {requests: {memory: 512Mi, cpu: " + cpu + "}}"
	}
	return fmt.Sprintf("{containers: [{name: main, image: app%s}], %s}", cpu, rules)
}

func terseDeployment(name string, replicas int, cpu, rules string) string {
	return fmt.Sprintf("---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {replicas: %d, selector: {matchLabels: {app: %[1]s}},"+
		" template: {metadata: {labels: {app: %[1]s, part-of: shop}}, spec: %[3]s}}}\n", name, replicas, terseSpec(cpu, rules))
}

func terseTerm(key, values, topology string) string {
	return fmt.Sprintf("{labelSelector: {matchExpressions: [{key: %s, operator: In, values: [%s]}]}, topologyKey: %s}", key, values, topology)
}

func terseRequired(kind, term string) string {
	return fmt.Sprintf("affinity: {%s: {requiredDuringSchedulingIgnoredDuringExecution: [%s]}}", kind, term)
}

func terseApart(key, values string) string {
	return terseRequired("podAntiAffinity", terseTerm(key, values, corev1.LabelHostname))
}

func repeated(n int, each func(i int, name string) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(each(i, fmt.Sprint("w", i)))
	}
	return text.String()
}

// variedWorkloads is 3,000 pods of 300 Deployments.
func variedWorkloads() string {
	return repeated(300, func(i int, name string) string {
		previous := fmt.Sprint("w", i-1)
		spread := func(key string) string {
			return "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, " + terseTerm("app", name, key)[1:] + "]"
		}
		rules := []string{
			terseApart("app", name),
			terseRequired("podAffinity", terseTerm("app", previous, corev1.LabelHostname)),
			spread(corev1.LabelTopologyZone),
			terseApart("app", name+", "+previous),
			spread(corev1.LabelHostname),
			"nodeSelector: {topology.kubernetes.io/zone: zone-b}, " + terseApart("app", name),
			terseRequired("podAffinity", terseTerm("app", previous, corev1.LabelTopologyZone)),
			"affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 9, podAffinityTerm: " + terseTerm("part-of", "shop", corev1.LabelHostname) + "}]}}",
			spread(corev1.LabelTopologyZone) + ", " + terseApart("app", name),
			"",
		}
		return terseDeployment(name, 5+i%3*5, fmt.Sprint(100+i%7*150, "m"), rules[i%len(rules)])
	})
}

func runningPods(perApp int) string {
	return repeated(5000, func(i int, name string) string {
		app := fmt.Sprint("old", i/perApp)
		return fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {app: %s}}, spec: %s}\n",
			name, app, terseSpec("100m", fmt.Sprintf("nodeName: node-%d, %s", 1+i%1000, terseApart("app", app))))
	})
}

func sizedNodes(zones, perZone int) []solver.Node {
	nodes := plan.MakeUp(zones, perZone)
	for i := range nodes {
		nodes[i].Allocatable = solver.Resources{"cpu": 8000 << (i % 2), "memory": 32 << 30, "pods": 110}
	}
	return nodes
}

func BenchmarkPlan(b *testing.B) {
	three := func(rules string) string {
		return repeated(3, func(i int, name string) string { return terseDeployment(name, 333+i/2, "", rules) })
	}
	stuck := repeated(300, func(_ int, name string) string {
		return terseDeployment(name, 3, "100m", terseRequired("podAntiAffinity", terseTerm("app", name, corev1.LabelTopologyZone)))
	})
	byIndex := func(keys string) string {
		return stagedSet("db", 1000, "", stagedApart("db", byHost, keys+": ["+podIndexLabel+"]"), stagedSpread("db", byZone))
	}
	for _, c := range []struct {
		name, manifests string
		nodes           []solver.Node
		lose            []string
		want            solver.Verdict
		stuck           int
	}{
		{"varied", variedWorkloads(), sizedNodes(4, 250), nil, solver.Fits, 0},
		{"one-to-a-node", terseDeployment("web", 1000, "", terseApart("app", "web")), sizedNodes(3, 333), nil, solver.Impossible, 0},
		{"three-foes", three(terseApart("app", "w0, w1, w2")), sizedNodes(3, 333), nil, solver.Impossible, 0},
		{"shared-label", three(terseApart("part-of", "shop")), sizedNodes(3, 333), nil, solver.Impossible, 0},
		{"stuck-rollouts", stuck, sizedNodes(3, 333), nil, solver.Fits, 300},
		{"lose-node", variedWorkloads(), sizedNodes(4, 250), []string{corev1.LabelHostname}, solver.Fits, 0},
		{"lose-zone", variedWorkloads(), sizedNodes(4, 250), []string{corev1.LabelTopologyZone}, solver.Fits, 0},
		{"same-index", byIndex("matchLabelKeys"), sizedNodes(4, 250), nil, solver.Fits, 0},
		{"other-index", byIndex("mismatchLabelKeys"), sizedNodes(4, 250), nil, solver.Fits, 0},
		{"running-pods", runningPods(20) + variedWorkloads(), sizedNodes(4, 250), nil, solver.Fits, 0},
		{"running-pods-alike", runningPods(5000) + terseDeployment("old0", 1, "", ""), sizedNodes(4, 251), nil, solver.Fits, 0},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				a := planText(c.manifests, c.nodes, solver.Options{Timeout: 10 * time.Second, Lose: c.lose})
				if late, stuck := timesFound(a, code.Budget), timesFound(a, code.StuckRollout); a.Verdict != c.want || late > 0 || stuck != c.stuck {
					b.Fatalf("%s, with %d stuck rollouts and %d questions unsettled", a.Verdict, stuck, late)
				}
			}
		})
	}
}

// BenchmarkTimeout should take little more than the 200 ms that it allows.
func BenchmarkTimeout(b *testing.B) {
	for b.Loop() {
		if a := planText(hardToColour(), plan.MakeUp(1, 5), solver.Options{Timeout: 200 * time.Millisecond}); a.Verdict != solver.Unknown {
			b.Fatal(a.Verdict)
		}
	}
}

// largeCluster is Deployments of 30 pods, one for each node, and those pods as they run. A third are one to a node, and
// a third are spread over the zones.
func largeCluster(nodes int) (manifests, pods string) {
	rules := func(i int, name string) string {
		return []string{terseApart("app", name), stagedSpread(name, byZone, "nodeTaintsPolicy: Honor", "matchLabelKeys: [pod-template-hash]"), ""}[i%3]
	}
	manifests = repeated(nodes, func(i int, name string) string { return terseDeployment(name, 30, "200m", rules(i, name)) })
	pods = repeated(nodes, func(i int, name string) string {
		return repeated(30, func(n int, _ string) string {
			spec := terseSpec("200m", strings.TrimSuffix(fmt.Sprintf("nodeName: node-%d, %s", 1+(i+n*(nodes/30+1))%nodes, rules(i, name)), ", "))
			return fmt.Sprintf("---\napiVersion: v1\nkind: Pod\nmetadata: {name: %s-5f6b-%d, labels: {app: %[1]s, part-of: shop, pod-template-hash: 5f6b},"+
				" ownerReferences: [{kind: ReplicaSet, name: %[1]s-5f6b, controller: true}]}\nspec: %[3]s\n", name, n, spec)
		})
	})
	return manifests, pods
}

func BenchmarkLargeCluster(b *testing.B) {
	for _, nodes := range []int{1000, 5000} {
		manifests, pods := largeCluster(nodes)
		updated := strings.ReplaceAll(manifests, "image: app", "image: next")
		for _, c := range []stagedChange{
			{name: "start", manifests: manifests},
			{name: "update-one", cluster: pods, manifests: updated[:strings.Index(updated, "\n---")]},
			{name: "update-all", cluster: pods, manifests: updated},
			{name: "lose-zone", cluster: pods, lose: byZone},
		} {
			b.Run(fmt.Sprint(nodes, "-nodes/", c.name), func(b *testing.B) {
				b.ReportAllocs()
				for c.nodes = sizedNodes(4, nodes/4); b.Loop(); {
					if a := c.plan(time.Hour); a.Verdict != solver.Fits || a.Found.HasErrors() {
						b.Fatal(a.Verdict, a.Found)
					}
				}
			})
		}
	}
}

// BenchmarkQuestions asks about 30,000 pods on 1,000 nodes, where each Deployment has a budget and one in ten an autoscaler.
func BenchmarkQuestions(b *testing.B) {
	manifests, pods := largeCluster(1000)
	dump := manifests + pods + "---\n" + repeated(1000, func(i int, name string) string {
		if i%10 > 0 {
			return stagedBudget(name, name, "maxUnavailable: 1")
		}
		return stagedBudget(name, name, "maxUnavailable: 1") + stagedScaler("Deployment", name, 80)
	})
	for _, full := range []int64{50, 90, 100} {
		nodes := sizedNodes(4, 250)
		for _, n := range nodes {
			n.Allocatable["cpu"] = 30 * 200 * 100 / full
		}
		for _, c := range []stagedChange{{name: "drain", drain: true}, {name: "scale", scale: true}, {name: "scale-grow", scale: true, grow: true}} {
			b.Run(fmt.Sprint(full, "-percent-full/", c.name), func(b *testing.B) {
				b.ReportAllocs()
				for c.cluster, c.nodes = dump, nodes; b.Loop(); {
					a := c.plan(10 * time.Second)
					if a.Verdict != solver.Fits || timesFound(a, code.Budget) > 0 || len(a.Assurances)+len(a.Faults) == 0 {
						b.Fatal(a.Verdict, a.Found)
					}
					b.ReportMetric(float64(len(a.Faults)), "faults")
					b.ReportMetric(float64(len(copied(a))), "added")
				}
			})
		}
	}
}
