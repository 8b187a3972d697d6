package plan_test

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
	"github.com/sclc/sclc/sema"
)

var smallCases = flag.Uint64("cases", 300, "how many small clusters to put before the brute force")

func planText(manifests string, nodes []solver.Node, opts solver.Options) plan.Answer {
	// The scheduler takes pointless terms too, and the planner must find each conflict without the prover.
	ignore := []string{"no-selector", "negative-affinity", string(code.Conflict)}
	return checkAndPlan(nil, manifests, plan.Request{Options: opts, Nodes: nodes, Policy: code.Policy{Ignore: ignore}})
}

// checkAndPlan does what "sclc plan" does.
func checkAndPlan(program *sema.Program, manifests string, r plan.Request) plan.Answer {
	reader, r := checked(program, manifests, r)
	a, _ := reader.Plan(context.Background(), r) // that context never ends
	return a
}

func checked(program *sema.Program, manifests string, r plan.Request) (*plan.Reader, plan.Request) {
	var reader plan.Reader
	project := sema.NewProject(program, []sema.Manifest{{Name: "app.yaml", Data: []byte(manifests)}}, sema.Options{Namespace: "default", Ignore: r.Policy.Ignore})
	unit := (*driver.Unit)(project)
	unit.Use(reader.Pass())
	report, _ := project.Check(context.Background())
	r.Project, r.Found = unit.Project(), append(r.Found, report.Diagnostics...)
	return &reader, r
}

func timesFound(a plan.Answer, c code.Code) (n int) {
	for _, d := range a.Found {
		if d.Code == string(c) {
			n++
		}
	}
	return n
}

func TestVerdictsAgreeWithBruteForce(t *testing.T) {
	verdicts := map[solver.Verdict]uint64{}
	for seed := range *smallCases {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { verdicts[newSmallCase(seed, false).compare(t)]++ })
	}
	if tried := verdicts[solver.Fits] + verdicts[solver.Impossible]; tried > 20 && min(verdicts[solver.Fits], verdicts[solver.Impossible]) < tried/5 {
		t.Errorf("the cases are one-sided: %v", verdicts)
	}
}

// A case counts only if its verdict would be wrong were all replicas like the first, or all created at once.
func TestNumberedReplicasAgreeWithBruteForce(t *testing.T) {
	decisive := map[string]uint64{}
	for seed := range 2 * *smallCases {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			verdict := newSmallCase(seed, true).compare(t)
			decisive["tried"]++
			alike, unordered := newSmallCase(seed, true), newSmallCase(seed, true)
			for i, pod := range alike.pending {
				if i > 0 && alike.pending[i-1].GenerateName == pod.GenerateName {
					pod.Labels = alike.pending[i-1].Labels
				}
			}
			if alike.verdict() != verdict {
				decisive[string(verdict)+" by labels"]++
			}
			clear(unordered.previous)
			if unordered.verdict() != verdict {
				decisive[string(verdict)+" by order"]++
			}
		})
	}
	// Few cases need the search to pass over a replica whose turn has not come.
	t.Run("4402", func(t *testing.T) { newSmallCase(4402, true).compare(t) })
	t.Log(decisive)
	for _, kind := range []string{"fits by labels", "impossible by labels", "impossible by order"} {
		if decisive[kind] < decisive["tried"]/100 {
			t.Errorf("too few cases are %s: %v", kind, decisive)
		}
	}
}

func (c *smallCase) verdict() solver.Verdict {
	if c.fits(c.pending, map[string]bool{}) {
		return solver.Fits
	}
	return solver.Impossible
}

// accepts reports whether each placement in turn can be that of some pending replica of its workload, and none is left.
func (c *smallCase) accepts(placements []solver.Placement, pending []*corev1.Pod) bool {
	if len(placements) == 0 {
		return len(pending) == 0
	}
	node := &c.nodes[slices.IndexFunc(c.nodes, func(n corev1.Node) bool { return n.Name == placements[0].Node.Name })]
	for i, pod := range pending {
		if pod.GenerateName != placements[0].Workload.Name || slices.Contains(pending, c.previous[pod]) || !c.admits(pod, node) {
			continue
		}
		c.placed = append(c.placed, seated{pod, node})
		if c.accepts(placements[1:], slices.Delete(slices.Clone(pending), i, i+1)) {
			return true
		}
		c.placed = c.placed[:len(c.placed)-1]
	}
	return false
}

func (c *smallCase) compare(t *testing.T) solver.Verdict {
	nodes, found := plan.ReadNodes("nodes.yaml", []byte(c.nodeList.String()))
	if len(found) > 0 {
		t.Fatal(found)
	}
	want := c.verdict()
	a := planText(c.manifests.String(), nodes, solver.Options{Timeout: time.Hour})
	fail := func(format string, args ...any) {
		for _, d := range a.Found {
			t.Log(d.Code, d.Message)
		}
		t.Fatalf("%s\n%s%s", fmt.Sprintf(format, args...), &c.manifests, &c.nodeList)
	}
	if a.Verdict != want || (want == solver.Impossible) != (timesFound(a, code.NoFit) > 0) {
		fail("the verdict is %s, want %s", a.Verdict, want)
	}
	if want == solver.Fits && !c.accepts(a.Placements, c.pending) {
		var steps []string
		for _, p := range a.Placements {
			steps = append(steps, p.Workload.Name+" on "+p.Node.Name)
		}
		fail("%q is no placement of the %d pods", steps, len(c.pending))
	}
	return want
}

func TestPlacementLeansTowardPreferences(t *testing.T) {
	prefer := func(kind, app, key string) string {
		return fmt.Sprintf("affinity: {%s: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 50, podAffinityTerm: %s}]}}", kind, terseTerm("app", app, key))
	}
	a := planText(terseDeployment("web", 2, "", prefer("podAffinity", "db", corev1.LabelHostname))+
		terseDeployment("cache", 3, "", prefer("podAntiAffinity", "cache", corev1.LabelTopologyZone))+
		terseDeployment("db", 1, "", "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: "+
			"[{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-8]}]}}]}}"),
		plan.MakeUp(3, 3), solver.Options{Timeout: time.Hour})
	zones := map[string]bool{}
	for _, p := range a.Placements {
		if zone, _ := p.Node.Labels.Get(corev1.LabelTopologyZone); p.Workload.Name == "cache" {
			zones[zone] = true
		} else if p.Node.Name != "node-8" {
			t.Errorf("%s is on %s, want node-8", p.Workload, p.Node.Name)
		}
	}
	if len(a.Placements) != 6 || len(zones) != 3 {
		t.Errorf("%d pods are placed, and cache is in %v", len(a.Placements), zones)
	}
}

func TestDeadEndsAreToldOnlyWhereReal(t *testing.T) {
	pinned := terseDeployment("db", 1, "", "nodeSelector: {kubernetes.io/hostname: node-1}")
	for name, c := range map[string]struct {
		manifests string
		want      int
	}{
		"takes the only node of another": {terseDeployment("web", 1, "", terseApart("app", "db")) + pinned, 1},
		"covers every node":              {terseDeployment("web", 3, "", "") + terseDeployment("db", 1, "", terseApart("app", "web")), 1},
		"one to a node":                  {terseDeployment("web", 3, "", terseApart("app", "web")) + pinned, 0},
		"room for both":                  {terseDeployment("web", 2, "", "") + terseDeployment("db", 1, "", terseApart("app", "web")), 0},
		"waits for its partner":          {terseDeployment("web", 2, "", terseRequired("podAffinity", terseTerm("app", "db", corev1.LabelHostname))) + pinned, 0},
	} {
		a := planText(c.manifests, plan.MakeUp(1, 3), solver.Options{Timeout: time.Hour})
		if got := timesFound(a, code.DeadEnd); a.Verdict != solver.Fits || got != c.want {
			t.Errorf("%s: %s with %d dead ends, want fits with %d", name, a.Verdict, got, c.want)
		}
	}
}

// hardToColour is the Mycielski graph of 47 workloads: it needs six nodes, though no three of them all avoid each other.
func hardToColour() string {
	foes := [][]int{{1}, {0}}
	for range 4 {
		n := len(foes)
		var shadows []int
		for v := range n {
			foes, shadows = append(foes, nil), append(shadows, n+v)
		}
		for v := range n {
			for _, foe := range foes[v] {
				foes[n+v], foes[n+foe] = append(foes[n+v], foe), append(foes[n+foe], v)
			}
		}
		foes = append(foes, shadows)
	}
	var text strings.Builder
	for v, list := range foes {
		apps := "none"
		for _, foe := range list {
			apps += fmt.Sprint(", w", foe)
		}
		text.WriteString(terseDeployment(fmt.Sprint("w", v), 1, "", terseApart("app", apps)))
	}
	return text.String()
}

func TestTimeoutGivesUnknown(t *testing.T) {
	a := planText(hardToColour(), plan.MakeUp(1, 5), solver.Options{Timeout: time.Millisecond})
	if a.Verdict != solver.Unknown || timesFound(a, code.Budget) != 1 || len(a.Placements) > 0 {
		t.Errorf("got %s with %v", a.Verdict, a.Found)
	}
}

// A DaemonSet's pod selects one node, so minDomains above 1 is never met and its spread is a cap.
func TestDaemonSetSpreadCountsItsOwnNode(t *testing.T) {
	running := "{apiVersion: v1, kind: Pod, metadata: {name: old, labels: {part-of: shop}}, spec: " + terseSpec("", "nodeName: node-1") + "}\n"
	for domains, want := range map[int]solver.Verdict{1: solver.Fits, 2: solver.Impossible} {
		spread := fmt.Sprintf("topologySpreadConstraints: [{maxSkew: 1, minDomains: %d, whenUnsatisfiable: DoNotSchedule, %s]",
			domains, terseTerm("part-of", "shop", corev1.LabelHostname)[1:])
		agent := strings.NewReplacer("Deployment", "DaemonSet", "replicas: 1, ", "").Replace(terseDeployment("agent", 1, "", spread))
		if a := planText(running+agent, plan.MakeUp(1, 2), solver.Options{Timeout: time.Hour}); a.Verdict != want {
			t.Errorf("minDomains %d: %s, want %s", domains, a.Verdict, want)
		}
	}
}
