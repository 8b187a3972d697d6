package lint

import (
	"slices"
	"strconv"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
)

const unmatchedRule code.Code = "unmatched-rule"

var unmatchedRuleCheck = Check{Codes: []code.Code{unmatchedRule}, Compile: true, Project: checkUnmatchedRules}

func checkUnmatchedRules(p *project) {
	var unmatched []*ir.Rule
	for _, r := range p.Program.Rules() {
		if !p.Matched[r.Number] && p.once(unmatchedRule, r.PrimaryAt) { // one line may give several rules
			unmatched = append(unmatched, r)
		}
	}
	if len(unmatched) == 0 || len(p.MissingSelected()) > 0 { // the missing workload is the cause, and a compile reports it
		return
	}
	slices.SortFunc(unmatched, func(a, b *ir.Rule) int { return a.At.Start - b.At.Start })
	const fix = "the left of a rule is matched against the labels of the pod template"
	switch {
	case !p.compiling:
		for _, r := range unmatched {
			d := unmatchedRule.Warning(r.PrimaryAt, "this rule applies to nothing: no workload in the input matches %s", spell.Quote(p.Program.Spelling().Set(r.Primary)))
			p.log.Found.Add(p.nearest(r.Primary, (*ir.Workload).Identity).withHelp(d, fix))
		}
	case !slices.Contains(p.Matched, true):
		d := unmatchedRule.Warning(unmatched[0].PrimaryAt, "no rule applies to any workload in the input")
		if len(p.Selected) > 0 {
			d.Message = "no rule applies to " + spell.List(p.Selected, "or")
		}
		p.log.Found.Add(p.nearest(unmatched[0].Primary, p.selectedIdentity).withHelp(d, fix))
	case len(p.Selected) == 0:
		p.log.Found.Add(summarize(unmatched))
	}
}

func summarize(unmatched []*ir.Rule) diag.Diagnostic {
	d := unmatchedRule.Note(unmatched[0].PrimaryAt, "this rule applies to no workload in the input")
	if len(unmatched) > 1 {
		lines := make([]string, len(unmatched))
		for i, r := range unmatched {
			lines[i] = strconv.Itoa(r.At.Line())
		}
		d.Message = spell.Count(len(unmatched), "rule") + " apply to no workload in the input, on lines " + spell.List(lines, "and")
	}
	return d.WithHelp(`that is fine if the workloads are in other files; "sclc check" on all of them tells`)
}

// selectedIdentity is nil for a workload that the rules were not applied to.
func (p *project) selectedIdentity(w *ir.Workload) selector.Labels {
	if len(p.Selected) > 0 && !slices.ContainsFunc(p.Selected, w.IsNamed) {
		return nil
	}
	return w.Identity()
}
