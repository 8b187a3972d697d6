package plan_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
)

func TestLossCasualties(t *testing.T) {
	three, six := plan.MakeUp(3, 1), plan.MakeUp(3, 2)
	const inA = "nodeSelector: {" + byZone + ": zone-a}"
	for _, c := range []struct {
		name, lose, rules, manifests string
		nodes                        []solver.Node
		want                         []string // of each finding, parts of its message and help, with … between them
	}{
		{"no constraints", byZone, "", stagedDeployment("w", 5), three, nil},
		{"a spare node", byHost, "required: w ^ w", stagedDeployment("w", 3), six, nil},
		{"no spare node", byHost, "required: w ^ w", stagedDeployment("w", 3), three,
			[]string{"the loss of node-1 leaves Deployment/w with 2 of its 3 replicas: node-1 is lost…The loss of node-2 or node-3 costs replicas too…keep a node to spare"}},
		{"one to a zone, a node lost", byHost, "required: w ^ w per zone", stagedDeployment("w", 3), six, nil},
		{"one to a zone, a zone lost", byZone, "required: w ^ w per zone", stagedDeployment("w", 3), six, []string{"the loss of zone-a leaves…2 of its 3…keep a zone to spare"}},
		{"a spread that counts lost nodes", byZone, "", stagedDeployment("w", 3, stagedSpread("w", byZone)), six, []string{`2 of its 3…add "nodeTaintsPolicy: Honor"`}},
		{"a spread with Honor", byZone, "", stagedDeployment("w", 3, stagedSpread("w", byZone, "nodeTaintsPolicy: Honor")), six, nil},
		{"Honor is no use below minDomains", byZone, "", stagedDeployment("w", 3, stagedSpread("w", byZone, "minDomains: 3")), six, []string{"2 of its 3…keep a zone to spare"}},
		{"a spread rule", byZone, "required: w spread per zone", stagedDeployment("w", 6), six, nil},
		{"with tainted", byZone, "required: w spread per zone with tainted", stagedDeployment("w", 6), six, []string{`4 of its 6…remove "with tainted"`}},
		{"a zone that keeps a node", byHost, "", stagedDeployment("w", 3, stagedSpread("w", byZone)), six, nil},
		{"partners move together", byHost, "required: w & db", stagedDeployment("w", 2) + stagedDeployment("db", 1), three, nil},
		{"a partner takes its dependants along", byZone, "required: w & db\nrequired: v & w", stagedDeployment("v", 1) + stagedDeployment("w", 2) + stagedDeployment("db", 1, inA), three,
			[]string{"Deployment/db with no pod…it can run only in zone-a", "Deployment/w with no pod: the pods that it must run beside are lost…see that its partner", "Deployment/v with no pod…see that its partner"}},
		{"a DaemonSet", byHost, "required: w & agent", stagedWorkload("DaemonSet", "agent", "") + stagedDeployment("w", 2), three, nil},
		{"a bare Pod", byHost, "", stagedPod("p"), three, []string{"Pod/p does not come back after the loss of its node: nothing creates a bare Pod again"}},
		{"a running pod", byHost, "", stagedPod("p", "nodeName: node-1"), three, []string{"Pod/p does not come back"}},
		{"a nodeName", byHost, "", stagedDeployment("w", 2, "nodeName: node-1"), three, []string{"its nodeName ties it"}},
		{"never evicted", byZone, "", stagedDeployment("w", 3, "tolerations: [{operator: Exists}]"), three, []string{"are not evicted…tolerationSeconds"}},
		{"evicted late", byZone, "", stagedDeployment("w", 3, "tolerations: [{operator: Exists, effect: NoExecute, tolerationSeconds: 60}]"), three, nil},
		{"no room", byHost, "", stagedDeployment("w", 4, stagedCPU(1)), coredNodes(2, 2), []string{"2 of its 4…short of cpu…keep room to spare"}},
		{"room for one of two", byHost, "", stagedDeployment("v", 2, stagedCPU(1), stagedSpread("v", byHost, "nodeTaintsPolicy: Honor")) +
			stagedDeployment("w", 2, stagedCPU(1), stagedSpread("w", byHost, "nodeTaintsPolicy: Honor")), coredNodes(3, 3), []string{"v and w unable to get all their replicas back"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := planOffline(t, c.rules, c.manifests, c.nodes, c.lose)
			found := findingsOf(a, code.LostReplicas)
			if a.Verdict != solver.Fits || len(found) != len(c.want) {
				t.Fatalf("%s: %v", a.Verdict, a.Found)
			}
			for _, want := range c.want {
				matches := 0
				for _, d := range found {
					if saysInOrder(d.Message+"\n"+d.Help, want) {
						t.Log(d.Message, "\n", d.Help)
						matches++
					}
				}
				if matches != 1 {
					t.Errorf("want %q in %v", want, found)
				}
			}
		})
	}
}

func saysInOrder(text, parts string) (says bool) {
	for part := range strings.SplitSeq(parts, "…") {
		if _, text, says = strings.Cut(text, part); !says {
			return false
		}
	}
	return true
}

func TestLossWithoutZones(t *testing.T) {
	a := planOffline(t, "", stagedDeployment("w", 1), []solver.Node{{Name: "only", Labels: selector.Labels{{Key: byHost, Value: "only"}}}}, byZone, byHost)
	if found := findingsOf(a, code.UnknownNodeLabel); len(found) != 1 || !strings.Contains(found[0].Message, "there is no zone to lose") {
		t.Errorf("got %v", a.Found)
	}
	if found := findingsOf(a, code.LostReplicas); len(found) != 1 || !strings.HasPrefix(found[0].Message, "the loss of node only leaves Deployment/w with no pod") {
		t.Errorf("got %v", a.Found)
	}
}

// Forty workloads of forty sizes fill two nodes, so every larger few of them are too much for one node too.
func TestALossThatLeavesTooLittleRoomIsOneFinding(t *testing.T) {
	manifests := repeated(40, func(i int, name string) string {
		return stagedWorkload("Deployment", name, "replicas: 2, strategy: {type: Recreate},", stagedCPU(10+i))
	})
	a := stagedChange{manifests: manifests, nodes: coredNodes(1250, 1250), lose: byZone}.plan(time.Minute)
	lost := xslices.Filter(a.Found, func(d diag.Diagnostic) bool { return d.Code == string(code.LostReplicas) })
	if len(lost) != 1 || !strings.Contains(lost[0].Message, "and 33 more request 1180 of cpu in all, and the 1 node that they may use has 70 free") {
		t.Errorf("got %v", lost)
	}
}
