package plan_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
)

// countdown ends once it has been asked so often. With a timeout that has passed, that cuts a plan off at a chosen step.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

func asStream(documents []json.RawMessage) string {
	return strings.Join(xslices.Map(documents, func(d json.RawMessage) string { return "---\n" + string(d) + "\n" }), "")
}

// Wherever the time runs out, the plan says nothing that it would not have said in full, and says that it is incomplete.
func TestAPlanThatIsCutOffSaysNothingFalse(t *testing.T) {
	said := func(a plan.Answer) []string {
		return xslices.Map(xslices.Filter(a.Found, func(d diag.Diagnostic) bool { return d.Code != string(code.Budget) }), func(d diag.Diagnostic) string {
			switch code.Code(d.Code) {
			case code.NoFit: // it may have another proof
				return d.Code
			case code.StuckRollout: // it may be less sure
				return fmt.Sprint(d.Code, d.Span.Start)
			default:
				return fmt.Sprint(d.Severity, d.Code, d.Span.Start)
			}
		})
	}
	outcomes := map[string]int{}
	for seed := range 20 * *bruteChanges {
		dice := &smallCase{Rand: rand.New(rand.NewPCG(seed, 17))}
		c := newBruteChange(dice, bruteTopics{updates: seed%2 == 0, volumes: seed%3 == 0, admission: seed%5 == 0, priority: seed%7 == 0})
		cluster, _ := plan.ReadCluster(t.Context(), []driver.Input{{Name: "cluster.yaml", Data: []byte(asStream(c.dump()))}}, driver.Settings{Namespace: "default"})
		reader, r := checked(nil, asStream(c.manifests())+"---\n"+stagedScaler(c.after.workloads[0].kind, c.after.workloads[0].name, 5), plan.Request{
			Options: solver.Options{Timeout: -1, Lose: []string{byHost, byZone}, Drain: seed%4 == 3}, Scale: true, Cluster: cluster,
			Policy: code.Policy{Ignore: []string{"no-selector", "negative-affinity", "conflict"}},
		})
		planFor := func(steps int) (plan.Answer, int) {
			ctx := &countdown{context.Background(), steps}
			a, _ := reader.Plan(ctx, r)
			return a, steps - ctx.left
		}
		whole, steps := planFor(math.MaxInt)
		for cut := 0; cut < steps; cut += 1 + steps/25 {
			a, _ := planFor(cut)
			extra := slices.DeleteFunc(said(a), func(finding string) bool { return slices.Contains(said(whole), finding) })
			isComplete := a.Verdict == whole.Verdict && slices.Equal(said(a), said(whole))
			if a.Verdict != whole.Verdict && a.Verdict != solver.Unknown || a.Verdict == whole.Verdict && len(extra) > 0 || !isComplete && timesFound(a, code.Budget) == 0 {
				t.Fatalf("seed %d, cut at %d of %d: %s with %v\nin full: %s with %v", seed, cut, steps, a.Verdict, a.Found, whole.Verdict, whole.Found)
			}
			outcomes[fmt.Sprint(a.Verdict, isComplete)]++
		}
	}
	if outcomes["fitsfalse"] == 0 || outcomes["unknownfalse"] == 0 {
		t.Errorf("the cuts are one-sided: %v", outcomes)
	}
}

func TestTheFirstPassOfALargeClusterHeedsTheTimeout(t *testing.T) {
	manifests, _ := largeCluster(600)
	for _, c := range []stagedChange{{manifests: manifests}, {before: manifests, manifests: stagedDeployment("w", 1)}} {
		c.nodes = sizedNodes(4, 150)
		if a := c.plan(-1); a.Verdict != solver.Unknown || len(a.Found) != 1 || timesFound(a, code.Budget) != 1 {
			t.Errorf("got %s with %v", a.Verdict, a.Found)
		}
	}
}
