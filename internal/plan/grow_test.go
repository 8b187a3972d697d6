package plan_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
)

// someChoice reports whether a test passes for some choice of so many of the first n numbers, repeats allowed.
func someChoice(n, count int, chosen []int, test func([]int) bool) bool {
	if count <= 0 {
		return count == 0 && test(chosen)
	}
	return n > 0 && (someChoice(n, count-1, append(slices.Clip(chosen), n-1), test) || someChoice(n-1, count, chosen, test))
}

// copied returns the index of the original of each node that an answer adds.
func copied(a plan.Answer) (originals []int) {
	for _, add := range a.Add {
		originals = append(originals, slices.Repeat([]int{slices.IndexFunc(a.Cluster.Nodes, func(n solver.Node) bool { return n.Name == add.Like })}, add.Count)...)
	}
	return originals
}

func isProved(a plan.Answer) bool {
	return !slices.ContainsFunc(a.Found, func(d diag.Diagnostic) bool { return strings.Contains(d.Message, "not proved") })
}

func TestGrowthAgreesWithBruteForce(t *testing.T) {
	outcomes := map[int]int{} // by the nodes added; -1 where none help
	for seed := range *smallCases {
		c := newSmallCase(seed, false)
		manifests := c.manifests.String()
		if strings.Contains(manifests, "DaemonSet") || c.verdict() == solver.Fits { // the brute force has made a DaemonSet's pods already
			continue
		}
		fitsWith := func(originals []int) bool {
			b := c.bruteForce
			b.nodes, b.placed = slices.Clone(b.nodes), slices.Clone(b.placed)
			for i, original := range originals {
				n := *b.nodes[original].DeepCopy()
				if n.Name, n.Spec.Unschedulable = fmt.Sprint("new", i), false; n.Labels[byHost] != "" {
					n.Labels[byHost] = n.Name
				}
				b.nodes = append(b.nodes, n)
			}
			for i, s := range b.placed {
				b.placed[i].node = &b.nodes[slices.IndexFunc(b.nodes, func(n corev1.Node) bool { return n.Name == s.node.Name })]
			}
			return b.fits(c.pending, map[string]bool{})
		}
		nodes, _ := plan.ReadNodes("nodes.yaml", []byte(c.nodeList.String()))
		manifests = strings.ReplaceAll(manifests, `"spec":{"replicas"`, `"spec":{"strategy":{"type":"Recreate"},"replicas"`) // so that only the fit is asked
		a := checkAndPlan(nil, manifests, plan.Request{Options: solver.Options{Timeout: time.Hour}, Nodes: nodes, Grow: true,
			Policy: code.Policy{Ignore: []string{"no-selector", "negative-affinity", string(code.Conflict)}}})
		added := copied(a)
		switch {
		case len(added) == 0:
			if outcomes[-1]++; timesFound(a, code.CannotGrow) != 1 || someChoice(len(nodes), 1, nil, fitsWith) {
				t.Errorf("seed %d: nodes do help, or it is not said that they do not: %v\n%s%s", seed, a.Found, manifests, &c.nodeList)
			}
		case !fitsWith(added) || !isProved(a) || someChoice(len(nodes), len(added)-1, nil, fitsWith):
			t.Errorf("seed %d: %v is not the fewest that fit: %v\n%s%s", seed, a.Add, a.Found, manifests, &c.nodeList)
		default:
			outcomes[len(added)]++
		}
	}
	if t.Log(outcomes); outcomes[-1] == 0 || outcomes[1] == 0 || outcomes[2] == 0 {
		t.Errorf("the cases are one-sided: %v", outcomes)
	}
}

// Here the judge of each list of nodes is a whole plan, with no --grow.
func TestGrowthAnswersEveryQuestion(t *testing.T) {
	outcomes := map[int]int{}
	for seed := range *smallCases / 3 {
		c := newCrowdedCase(seed)
		asked := stagedChange{cluster: c.pods, nodes: c.nodes, lose: []string{"", byHost, byZone}[c.IntN(3)], drain: c.IntN(2) == 0, scale: c.IntN(2) == 0}
		for _, name := range slices.Sorted(maps.Keys(c.replicas)) {
			if c.replicas[name] > 0 {
				asked.cluster += recreated(name, c.replicas[name], c.specs[name]) + stagedScaler("Deployment", name, c.replicas[name]+c.IntN(3)) + stagedBudget(name, name, "maxUnavailable: 1")
			}
		}
		isGoodWith := func(originals []int) bool {
			grown := asked
			for i, original := range originals {
				n := c.nodes[original]
				n.Name = fmt.Sprint("x", i)
				n.Labels = n.Labels.With(corev1.LabelHostname, n.Name)
				grown.nodes = append(slices.Clip(grown.nodes), n)
			}
			return !slices.ContainsFunc(grown.plan(time.Hour).Found, func(d diag.Diagnostic) bool { return d.Severity != diag.Note })
		}
		growing := asked
		growing.grow = true
		a := growing.plan(time.Hour)
		switch added := copied(a); {
		case timesFound(a, code.CannotGrow) > 0:
			if outcomes[-1]++; someChoice(len(c.nodes), 2, nil, isGoodWith) {
				t.Errorf("seed %d: nodes do help: %v", seed, a.Found)
			}
		case !isGoodWith(added) || !isProved(a) || someChoice(len(c.nodes), len(added)-1, nil, isGoodWith):
			t.Errorf("seed %d: %v is not the fewest that answer every question: %v", seed, a.Add, a.Found)
		default:
			outcomes[len(added)]++
		}
	}
	if t.Log(outcomes); slices.ContainsFunc([]int{-1, 0, 1, 2}, func(added int) bool { return outcomes[added] == 0 }) {
		t.Errorf("the cases are one-sided: %v", outcomes)
	}
}

func TestGrowth(t *testing.T) {
	core, apart, noFit := stagedCPU(1), stagedApart("w", byHost), "error does-not-fit"
	agents := ownedPod("agent-a", "agent", "DaemonSet", "agent", '1', []string{core})
	unreachable, tainted, pooled := coredNodes(1), coredNodes(2, 2), coredNodes(1)
	pooled[0].Labels = pooled[0].Labels.With("pool", "node-1")
	tainted[0].Taints = []corev1.Taint{{Key: "gpu", Effect: corev1.TaintEffectNoSchedule}}
	unreachable[0].Taints = []corev1.Taint{{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule}}
	changes := []stagedChange{
		{name: "a new node gets the DaemonSets' pods", cluster: agents, manifests: recreated("w", 3, []string{core}), nodes: coredNodes(2), verdict: solver.Impossible,
			want: []string{"note needs-new-node: add 2 nodes like node-1: then the pods fit", noFit}},
		{name: "the smallest kind that will do", manifests: recreated("w", 7, []string{core}), nodes: coredNodes(4, 2), verdict: solver.Impossible, want: []string{"note…add 1 node like node-2", noFit}},
		{name: "a larger one if that takes fewer", manifests: recreated("w", 10, []string{core}), nodes: coredNodes(4, 2), verdict: solver.Impossible, want: []string{"note…add 1 node like node-1", noFit}},
		{name: "an update needs one to spare", manifests: stagedDeployment("w", 3, apart), nodes: plan.MakeUp(1, 2), verdict: solver.Impossible,
			want: []string{"note…add 2 nodes like node-1: then the pods fit and their updates can finish", noFit}},
		{name: "beside a volume", cluster: stagedDisks("1"), manifests: recreated("w", 2, []string{stagedApart("w", byZone)}), nodes: plan.MakeUp(1, 1), verdict: solver.Impossible,
			want: []string{"warning cannot-grow: no number of nodes like these helps…a zone of its own", noFit}},
		{name: "each zone must hold them all", cluster: replicasOn("w", "1122", core), nodes: coredNodes(2, 2), lose: byZone, verdict: solver.Fits,
			want: []string{"note…add 1 node like node-1 and 1 node like node-2: then the pods fit and they survive the loss of any zone", "warning lost-replicas"}},
		{name: "what nodes cannot mend is said", cluster: replicasOn("w", "1122", core) + stagedDisks("1"), nodes: coredNodes(2, 2), lose: byHost, verdict: solver.Fits,
			want: []string{"note…add 1 node like node-1…mends all that more nodes can", "warning lost-replicas", "warning cannot-grow…lost-replicas for StatefulSet/db", "warning lost-replicas"}},
		{name: "nodes of every kind would hold the spread back", cluster: replicasOn("v", "1", "tolerations: [{operator: Exists}]"), nodes: tainted, verdict: solver.Impossible,
			manifests: recreated("v", 1, []string{"tolerations: [{operator: Exists}]"}) + recreated("w", 4, []string{core, strings.Replace(stagedSpread("w", byHost), "matchLabels: {app: w}", "matchExpressions: [{key: app, operator: Exists}]", 1)}),
			want:      []string{"note…add 1 node like node-2", noFit}},
		{name: "a label that is spelled like the node stays", manifests: recreated("w", 2, []string{core, "nodeSelector: {pool: node-1}"}), nodes: pooled, verdict: solver.Impossible,
			want: []string{"note…add 1 node like node-1", noFit}},
		{name: "no healthy node", manifests: recreated("w", 1, nil), nodes: unreachable, verdict: solver.Impossible, want: []string{"warning cannot-grow: no node is healthy", noFit}},
	}
	for i := range changes {
		changes[i].grow = true
	}
	runChanges(t, changes)
}

func TestGrowthAmongManyKindsIsNotProved(t *testing.T) {
	a := stagedChange{manifests: recreated("w", 24, []string{stagedApart("w", byHost)}), nodes: plan.MakeUp(12, 1), grow: true}.plan(time.Hour)
	if len(copied(a)) != 12 || isProved(a) {
		t.Errorf("got %v with %v", a.Add, a.Found)
	}
}

func TestGrowthPastItsLimitIsNotCalledHopeless(t *testing.T) {
	a := stagedChange{manifests: recreated("w", limit.AddedNodes+2, []string{stagedCPU(1)}), nodes: coredNodes(1), grow: true}.plan(time.Hour)
	if found := findingsOf(a, code.CannotGrow); len(a.Add) > 0 || len(found) != 1 || !strings.HasPrefix(found[0].Message, "no number of nodes like these, up to the limit of 5000, helps") {
		t.Errorf("got %v with %v", a.Add, a.Found)
	}
}
