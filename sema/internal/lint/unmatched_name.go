package lint

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
)

// deadName is an item of a list that matches nothing, which the other items would hide.
type deadName struct {
	ir.Name
	rule *ir.Rule // the first that has it
}

func (n deadName) set() selector.Set { return selector.Set{n.Term} }

// withRule has a finding show the rule, if the name is written in a variable.
func (n deadName) withRule(d diag.Diagnostic) diag.Diagnostic {
	if n.At.Source != n.rule.At.Source || n.At.Line() != n.rule.At.Line() {
		return d.WithRelated(n.rule.At, "used here")
	}
	return d
}

// checkUnmatchedNames reports the dead names on the left of the rules that do apply to something.
func checkUnmatchedNames(p *project) {
	if len(p.Selected) > 0 {
		return
	}
	dead := p.deadPrimaryNames()
	quote := func(n deadName) string { return spell.Quote(p.Program.Spelling().Set(n.set())) }
	if p.compiling && len(dead) > 0 {
		dead = xslices.UniqueBy(dead, quote)
		d := unmatchedRule.Note(dead[0].At, "no workload in the input matches %s", spell.List(xslices.Map(dead, quote), "or")).WithHelp(inOtherFiles)
		p.log.Found.Add(p.Gaps.Holding(xslices.Map(dead, func(n deadName) selector.Term { return n.Term })).Doubt(dead[0].withRule(d)))
		return
	}
	for _, n := range dead {
		d := unmatchedRule.Warning(n.At, "this part of the list does nothing: no workload in the input matches %s", quote(n))
		near := p.nearest(n.set(), (*ir.Workload).Identity).ifTypo()
		d = p.withBlock(near.withHelp(n.withRule(d), matchedByLabels), n.set(), near)
		d = p.withOffer(d, func() diag.Fix { return p.correctPrimary(n.rule, near) })
		p.log.Found.Add(p.Gaps.Holding(n.set()).Doubt(d))
	}
}

func (p *project) deadPrimaryNames() (dead []deadName) {
	if !slices.ContainsFunc(p.Program.Rules(), func(r *ir.Rule) bool { return r.PrimaryNames != nil }) {
		return nil
	}
	index := ir.IndexIdentities(p.Workloads, func(*ir.Workload) bool { return true })
	someWorkload := func(t selector.Term, suits func(*ir.Workload) bool) bool {
		return slices.ContainsFunc(index.Candidates(t), func(i int) bool { return suits(p.Workloads[i]) && p.Workloads[i].IsPickedBy(t) })
	}
	matches := func(t selector.Term) bool {
		return someWorkload(t, func(*ir.Workload) bool { return true }) ||
			t.HasKey(selector.NamespaceField) && someWorkload(t.Without(selector.NamespaceField), func(w *ir.Workload) bool { return w.Namespace == "" })
	}
	seen := map[*ir.Names]bool{}
	for _, r := range p.Program.InFileOrder() {
		if !p.Matched[r.Number] {
			continue
		}
		for name := range r.PrimaryNames.Unseen(seen) {
			if !matches(name.Term) && p.once(unmatchedRule, name.At) {
				dead = append(dead, deadName{name, r})
			}
		}
	}
	return dead
}
