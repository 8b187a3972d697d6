package plan_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
)

func TestNodesAnswerGuesses(t *testing.T) {
	const typo, retired = "topology.kubernetes.io/zoen", "failure-domain.beta.kubernetes.io/zone"
	w, odd := stagedDeployment("w", 1), plan.MakeUp(2, 1)
	odd[0].Labels = odd[0].Labels.With(typo, "x")
	excluding := func(zone string) string {
		return "{matchExpressions: [{key: " + byZone + ", operator: NotIn, values: [" + zone + "]}]}"
	}
	split := stagedDeployment("w", 1, "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: ["+
		excluding("zone-a")+", "+excluding("zone-b")+"]}}}")
	for _, c := range []struct {
		name, rules, manifests, ignore string
		nodes                          []solver.Node // made up if nil
		want                           []string      // the start of each finding's code and text
	}{
		{"a typo that nodes have", "required: w @ " + typo + ":x", w, "", odd, nil},
		{"a typo that they lack", "required: w ^ w per " + typo, w, "", odd[1:], []string{"unknown-node-label " + typo}},
		{"made-up nodes prove nothing", "required: w ^ w per " + typo, w, "", nil, []string{"suspect-node-label " + typo}},
		{"an ignored guess hides nothing", "required: w ^ w per " + typo, w, "suspect-node-label", nil, []string{"unknown-node-label " + typo}},
		{"a retired label", "required: w ^ w per " + retired, w, "", odd, []string{"unknown-node-label " + retired}},
		{"split exclusions", "", split, "", odd, []string{"split-exclusions {"}},
		{"split exclusions ignored", "", split, "split-exclusions", odd, []string{"excludes-no-node nodeSelectorTerms"}},
		{"a quoted nodeSelector", "", stagedDeployment("w", 1, `"nodeSelector": {`+byZone+": zone-a}"), "", odd[:1], nil},
		{"a spare node", "required: w ^ w", w, "", nil, nil},
		{"a value that the primary spells too", "required: w @ zone:w", w, "", odd, []string{"does-not-fit w\n", "unknown-node-label w\n"}},
		{"a conflict is said once", "required: w @ zone:zone-a\nrequired: w @ zone:zone-b", w, "", odd, []string{"conflict w @"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			program, found := analyzed(t, c.rules)
			r := plan.Request{Options: solver.Options{Timeout: time.Hour}, Found: found, Nodes: c.nodes, Real: c.nodes != nil, Policy: code.Policy{Ignore: []string{c.ignore}}}
			if !r.Real {
				r.Nodes = plan.MakeUp(2, 1)
			}
			a := checkAndPlan(program, c.manifests, r)
			var got []string
			for _, d := range a.Found {
				got = append(got, d.Code+" "+d.Span.Source.Text[d.Span.Start:])
			}
			if a.Verdict == solver.Unknown || !slices.EqualFunc(got, c.want, strings.HasPrefix) {
				t.Errorf("%s with %q, want %q", a.Verdict, got, c.want)
			}
		})
	}
}

func TestHelpIgnoresWordsInNodeNames(t *testing.T) {
	nodes := plan.MakeUp(2, 2)
	nodes[0].Name, nodes[0].Cordoned, nodes[1].Cordoned = "untainted", true, true
	found := findingsOf(planOffline(t, "", stagedDeployment("w", 2, stagedSpread("w", byZone)), nodes), code.NoFit)
	if len(found) != 1 || !strings.HasPrefix(found[0].Help, "make room in zone-a") {
		t.Errorf("got %#v", found)
	}
}

func TestPlanEndsWithItsContext(t *testing.T) {
	reader, r := checked(nil, hardToColour(), plan.Request{Options: solver.Options{Timeout: time.Hour}, Nodes: plan.MakeUp(1, 5)})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if a, err := reader.Plan(ctx, r); !errors.Is(err, context.Canceled) {
		t.Errorf("got %s and %v", a.Verdict, err)
	}
}

// A rollout that needs no backtracking is decided even once the time is up.
func TestPlainRolloutOutlastsTheTimeout(t *testing.T) {
	if a := planText(stagedDeployment("w", 5), plan.MakeUp(1, 2), solver.Options{Timeout: -1}); a.Verdict != solver.Fits || len(a.Found) > 0 {
		t.Errorf("got %s with %v", a.Verdict, a.Found)
	}
}
