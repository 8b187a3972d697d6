package plan

import (
	"fmt"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/plan/solver"
)

// This file words the answer of --grow.

func (a Addition) String() string { return spell.Count(a.Count, "node") + " like " + a.Like }

// explain takes the best trial, and the one with the most nodes.
func (g *grower) explain(answer *Answer, best, largest trial, isProved bool) {
	if best.total() > 0 {
		answer.Found.Add(g.explainAddition(answer.Add, best, isProved))
	} else if best.isClean() {
		answer.Assurances = append(answer.Assurances, "No node needs to be added.")
	}
	tried := "even with " + spell.Count(largest.total()/max(len(g.models), 1), "more node") + " of each kind"
	none := "no number of nodes like these"
	if g.isCapped {
		none += fmt.Sprintf(", up to the limit of %d,", limit.AddedNodes)
	}
	switch {
	case best.isClean():
	case len(g.models) == 0:
		answer.Found.Add(code.CannotGrow.Warning(diag.Span{}, "no node is healthy, so there is none to add more of").WithHelp("give the nodes as they should be, with --nodes"))
	case !largest.isDecided:
		answer.Found.Add(code.Budget.Warning(diag.Span{}, "the time ran out before it was settled what more nodes would mend").WithHelp("allow more time with --timeout"))
	case !best.fits:
		d := code.CannotGrow.Warning(diag.Span{}, "%s helps: the pods do not fit %s", none, tried)
		if errors := xslices.Filter(g.planInFull(largest.growth).Found, isError); len(errors) > 0 {
			d.Span, d.Related, d.Help, d.Message = errors[0].Span, errors[0].Related, errors[0].Help, d.Message+": "+errors[0].Message
		}
		answer.Found.Add(d)
	default:
		left := xslices.Map(xslices.GroupBy(best.faults, func(f solver.Fault) string { return f.Code }), func(same []solver.Fault) string {
			return same[0].Code + " for " + spell.List(xslices.Unique(xslices.Map(same, func(f solver.Fault) string { return f.Subject })), "and")
		})
		answer.Found.Add(code.CannotGrow.Warning(best.faults[0].Span, "%s mends everything: %s, there is still %s", none, tried, spell.List(left, "and")).
			WithHelp("change the rules, the budgets or the volumes, or add nodes of another kind or in another zone"))
	}
}

func isError(d diag.Diagnostic) bool { return d.Severity == diag.Error }

func (g *grower) explainAddition(add []Addition, best trial, isProved bool) diag.Diagnostic {
	gains := []string{"the pods fit"}
	gain := func(isAsked bool, text string, codes ...code.Code) {
		if isAsked && !slices.ContainsFunc(best.faults, func(f solver.Fault) bool { return slices.Contains(codes, code.Code(f.Code)) }) {
			gains = append(gains, text)
		}
	}
	full := g.planInFull(best.growth)
	remains := func(c code.Code) bool {
		return slices.ContainsFunc(full.Found, func(d diag.Diagnostic) bool { return d.Code == string(c) && d.Severity != diag.Note })
	}
	gain(!full.Undecided && !remains(code.StuckRollout) && slices.ContainsFunc(g.Workloads, func(w solver.Workload) bool { return w.Applied && w.RollingUpdate != nil }),
		"their updates can finish")
	for _, key := range g.request.Lose {
		gain(true, "they survive the loss of any "+ir.DomainNoun(key), code.LostReplicas, code.Outage)
	}
	gain(g.request.Drain, "each node can be drained", code.StuckDrain)
	gain(len(g.Surges) > 0, "every autoscaler can reach its maximum", code.CannotScale)

	d := code.NeedsNode.Note(diag.Span{}, "add %s: then %s", spell.List(xslices.Map(add, Addition.String), "and"), spell.List(gains, "and"))
	if len(best.faults) > 0 {
		d.Message += "; that mends all that more nodes can"
	}
	if !isProved {
		d.Message += "; that is not proved the fewest"
		d.Help = "allow more time with --timeout, or give fewer kinds of node"
	}
	for _, c := range []code.Code{code.DeadEnd, code.StuckRollout} {
		if remains(c) && !slices.ContainsFunc(best.faults, func(f solver.Fault) bool { return f.Code == string(c) }) {
			d.Message += "; a warning " + string(c) + " remains, which a spare node may mend"
		}
	}
	return d
}
