package plan_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

const (
	byHost = corev1.LabelHostname
	byZone = corev1.LabelTopologyZone
)

// stagedSpec joins the fields of a pod spec, and adds a container if they have none.
func stagedSpec(fields []string) string {
	spec := strings.Join(fields, ", ")
	if !strings.Contains(spec, "containers:") {
		spec = strings.TrimSuffix("containers: [{name: c, image: c}], "+spec, ", ")
	}
	return "{" + spec + "}"
}

// stagedWorkload is a document whose fourth line holds the pod spec.
func stagedWorkload(kind, name, fields string, pod ...string) string {
	return fmt.Sprintf("apiVersion: apps/v1\nkind: %s\nmetadata: {name: %s}\nspec: {%s selector: {matchLabels: {app: %[2]s}},"+
		" template: {metadata: {labels: {app: %[2]s}}, spec: %[4]s}}\n---\n", kind, name, fields, stagedSpec(pod))
}

func stagedDeployment(name string, replicas int, pod ...string) string {
	return stagedWorkload("Deployment", name, fmt.Sprintf("replicas: %d,", replicas), pod...)
}

func stagedRolling(replicas int, bounds string, pod ...string) string {
	return stagedWorkload("Deployment", "w", fmt.Sprintf("replicas: %d, strategy: {rollingUpdate: {%s}},", replicas, bounds), pod...)
}

func stagedPod(name string, pod ...string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata: {name: %s, labels: {app: %[1]s}}\nspec: %s\n---\n", name, stagedSpec(pod))
}

func stagedTerm(app, key string, more []string) string {
	return "{" + strings.Join(append([]string{"labelSelector: {matchLabels: {app: " + app + "}}", "topologyKey: " + key}, more...), ", ") + "}"
}

func stagedApart(app, key string, more ...string) string {
	return "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [" + stagedTerm(app, key, more) + "]}}"
}

func stagedNear(app, key string, more ...string) string {
	return "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [" + stagedTerm(app, key, more) + "]}}"
}

func stagedSpread(app, key string, more ...string) string {
	return "topologySpreadConstraints: [" + stagedTerm(app, key, append(more, "maxSkew: 1", "whenUnsatisfiable: DoNotSchedule")) + "]"
}

func stagedCPU(amount int) string {
	return fmt.Sprintf("containers: [{name: c, image: c, resources: {requests: {cpu: %d}}}]", amount)
}

// coredNodes returns a node for each number of cores, each in a zone of its own.
func coredNodes(cores ...int64) []solver.Node {
	nodes := plan.MakeUp(len(cores), 1)
	for i := range nodes {
		nodes[i].Allocatable = solver.Resources{"cpu": cores[i] * 1000, "pods": 110}
	}
	return nodes
}

// analyzed returns no program for no rules.
func analyzed(t *testing.T, scfile string) (*sema.Program, diag.List) {
	t.Helper()
	if scfile == "" {
		return nil, nil
	}
	file, syntax := parser.Parse("SCFile", []byte(scfile+"\n"))
	program, found := sema.Analyze(file)
	if syntax.HasErrors() || found.HasErrors() {
		t.Fatal(syntax, found)
	}
	return program, found
}

func planOffline(t *testing.T, scfile, manifests string, nodes []solver.Node, lose ...string) plan.Answer {
	t.Helper()
	program, _ := analyzed(t, scfile)
	a := checkAndPlan(program, manifests, plan.Request{Options: solver.Options{Timeout: time.Minute, Lose: lose}, Nodes: nodes})
	if a.Verdict == solver.Unknown {
		t.Fatalf("no verdict: %v", a.Found)
	}
	return a
}

func findingsOf(a plan.Answer, c code.Code) (found diag.List) {
	for _, d := range a.Found {
		if d.Code == string(c) {
			found = append(found, d)
		}
	}
	return found
}

func TestRolloutVerdicts(t *testing.T) {
	const stuck, hangs = "cannot finish", "can hang"
	const late = "; pods that run already keep their old anti-affinity, so the first helps only once they are replaced"
	const spare = "set maxUnavailable: 1 or add one more node like node-1"
	apart, three := stagedApart("w", byHost), plan.MakeUp(3, 1)
	for _, c := range []struct {
		name, rules, manifests string
		nodes                  []solver.Node
		want, help             string
	}{
		{"a term", "", stagedDeployment("w", 3, apart), three, stuck, `add "matchLabelKeys: [pod-template-hash]" to the term on line 4, ` + spare + late},
		{"a rule", "required: w ^ w", stagedDeployment("w", 3), three, stuck, `add "same revision" to the rule on line 1, ` + spare + late},
		{"a cap", "required: w max 1", stagedDeployment("w", 3), three, stuck, `add "same revision" to the rule on line 1, ` + spare},
		{"the rule mended", "required: w ^ w same revision", stagedDeployment("w", 3), three, "", ""},
		{"the cap mended", "required: w max 1 same revision", stagedDeployment("w", 3), three, "", ""},
		{"a rule and a term", "required: w max 1", stagedDeployment("w", 3, apart), three, stuck,
			`add "matchLabelKeys: [pod-template-hash]" to the term on line 4 and "same revision" to the rule on line 1, ` + spare + late},
		{"a spread that is not to blame", "required: w spread per zone", stagedDeployment("w", 3, stagedCPU(1)), coredNodes(1, 1, 1), stuck, spare},
		{"a term that holds against others too", "required: w ^ *", stagedDeployment("w", 2) + stagedPod("v"), three, stuck, spare},
		{"per zone", "required: w ^ w per zone", stagedDeployment("w", 3), plan.MakeUp(3, 2), stuck,
			`add "same revision" to the rule on line 1, set maxUnavailable: 1 or add a node in one more zone` + late},
		{"25% of 4 is 1", "", stagedDeployment("w", 4, apart), plan.MakeUp(4, 1), "", ""},
		{"33% of 3 is 0", "", stagedRolling(3, "maxUnavailable: 33%", apart), three, stuck, ""},
		{"34% of 3 is 1", "", stagedRolling(3, "maxUnavailable: 34%", apart), three, "", ""},
		{"a surge rounds up", "", stagedRolling(3, "maxSurge: 1%", apart), three, stuck, ""},
		{"no surge lets one go", "", stagedRolling(3, "maxSurge: 0", apart), three, "", ""},
		{"a surge need not all fit", "", stagedRolling(3, "maxSurge: 100%", apart), plan.MakeUp(4, 1), "", ""},
		{"many replicas", "", stagedRolling(200, "maxUnavailable: 0", apart), plan.MakeUp(2, 100), stuck, ""},
		{"Recreate", "", stagedWorkload("Deployment", "w", "replicas: 3, strategy: {type: Recreate},", apart), three, "", ""},
		{"a StatefulSet", "", stagedWorkload("StatefulSet", "w", "replicas: 3,", apart), three, "", ""},
		{"no replicas", "", stagedDeployment("w", 0, apart), three, "", ""},
		{"one replica", "", stagedDeployment("w", 1, "containers: [{name: c, image: c, ports: [{containerPort: 80, hostPort: 80}]}]"), plan.MakeUp(1, 1), stuck,
			"set maxUnavailable: 1 (its only pod then stops first) or add one more node like node-1"},
		{"room only if the others are packed", "", stagedDeployment("w", 1, stagedCPU(2)) + stagedWorkload("StatefulSet", "v", "replicas: 2,", stagedCPU(1)), coredNodes(2, 2, 2), hangs, ""},
		{"no room however they are packed", "", stagedDeployment("w", 1, stagedCPU(2)) + stagedWorkload("StatefulSet", "v", "replicas: 1,", stagedCPU(2)), coredNodes(3, 3), stuck, ""},
		{"stuck after the first step", "", stagedRolling(2, "maxUnavailable: 1", stagedApart("w", byZone, "mismatchLabelKeys: [pod-template-hash]")), plan.MakeUp(1, 2), stuck,
			"add a node in one more zone"},
		{"only Recreate helps", "", stagedRolling(2, "maxUnavailable: 1", stagedApart("w", corev1.LabelTopologyRegion, "mismatchLabelKeys: [pod-template-hash]")), three, stuck,
			"use strategy: {type: Recreate}, which stops every old pod first"},
		{"stuck only if its own pods are spread", "", stagedDeployment("w", 2, stagedApart("w", byHost, "mismatchLabelKeys: [pod-template-hash]")), plan.MakeUp(2, 1), hangs, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := planOffline(t, c.rules, c.manifests, c.nodes)
			found := findingsOf(a, code.StuckRollout)
			if a.Verdict != solver.Fits || len(found) != min(len(c.want), 1) {
				t.Fatalf("%s: %v", a.Verdict, a.Found)
			}
			for _, d := range found {
				if !strings.Contains(d.Message, c.want) || (d.Severity == diag.Error) != (c.want == stuck) || c.help != "" && d.Help != c.help {
					t.Errorf("got %v\nhelp: %s\nwant: %s", d, d.Help, c.help)
				}
			}
		})
	}
}

func TestRolloutBlamesWhatBlocks(t *testing.T) {
	a := planOffline(t, "required: w spread per zone", stagedDeployment("w", 3, stagedCPU(1)), coredNodes(1, 1, 1))
	if found := findingsOf(a, code.StuckRollout); len(found) != 1 || found[0].Span.Source.Name != "app.yaml" || found[0].Span.Line() != 4 || len(found[0].Related) > 0 {
		t.Errorf("want the requests alone, got %v", found)
	}
}
