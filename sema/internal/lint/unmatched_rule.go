package lint

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
)

const unmatchedRule code.Code = "unmatched-rule"

var unmatchedRuleCheck = Check{Codes: []code.Code{unmatchedRule}, Compile: true, Project: func(p *project) {
	checkUnmatchedRules(p)
	checkUnmatchedNames(p)
}}

const (
	matchedByLabels = "the left of a rule is matched against the labels of the pod template"
	inOtherFiles    = `that is fine if the workloads are in other files; "sclc check" on all of them tells`
)

func checkUnmatchedRules(p *project) {
	unmatched := xslices.Filter(p.Program.Rules(), func(r *ir.Rule) bool { return !p.Matched[r.Number] })
	unmatched = xslices.UniqueBy(unmatched, func(r *ir.Rule) diag.Span { return r.PrimaryAt }) // one line may give several rules
	if len(unmatched) == 0 || len(p.MissingSelected()) > 0 {                                   // the missing workload is the cause, and a compile reports it
		return
	}
	slices.SortFunc(unmatched, func(a, b *ir.Rule) int { return a.Compare(b.Origin) })
	gaps := p.Gaps.Holding(slices.Concat(xslices.Map(unmatched, func(r *ir.Rule) selector.Set { return r.Primary })...))
	switch {
	case !p.compiling:
		for _, r := range unmatched {
			d := unmatchedRule.Warning(r.PrimaryAt, "this rule applies to nothing: no workload in the input matches %s", spell.Quote(p.Program.Spelling().Set(r.Primary)))
			near := p.nearest(r.Primary, (*ir.Workload).Identity)
			d = p.withOffer(d, func() diag.Fix { return p.correctPrimary(r, near) })
			p.log.Found.Add(gaps.Holding(r.Primary).Doubt(p.withBlock(near.withHelp(d, matchedByLabels), r.Primary, near)))
		}
	case !slices.Contains(p.Matched, true):
		d := unmatchedRule.Warning(unmatched[0].PrimaryAt, "no rule applies to any workload in the input")
		if len(p.Selected) > 0 {
			d.Message = "no rule applies to " + spell.List(p.Selected, "or")
		}
		near := p.nearest(unmatched[0].Primary, p.selectedIdentity)
		p.log.Found.Add(gaps.Doubt(p.withBlock(near.withHelp(d, matchedByLabels), unmatched[0].Primary, near)))
	case len(p.Selected) == 0:
		p.log.Found.Add(gaps.Doubt(p.withBlock(summarize(unmatched), unmatched[0].Primary, nearest{})))
	}
}

func summarize(unmatched []*ir.Rule) diag.Diagnostic {
	d := unmatchedRule.Note(unmatched[0].PrimaryAt, "this rule applies to no workload in the input")
	if len(unmatched) > 1 {
		lines := xslices.Map(unmatched, (*ir.Rule).Line)
		d.Message = spell.Count(len(unmatched), "rule") + " apply to no workload in the input, on lines " + spell.List(lines, "and")
	}
	return d.WithHelp(inOtherFiles)
}

// selectedIdentity is nil for a workload that the rules were not applied to.
func (p *project) selectedIdentity(w *ir.Workload) selector.Labels {
	if len(p.Selected) > 0 && !slices.ContainsFunc(p.Selected, w.IsNamed) {
		return nil
	}
	return w.Identity()
}

const unknownNamespace code.Code = "unknown-namespace"

var unknownNamespaceCheck = Check{Codes: []code.Code{unknownNamespace}, Compile: true, Project: checkUnknownNamespaces}

// checkUnknownNamespaces reports the rules whose match depends on a namespace that is not known.
func checkUnknownNamespaces(p *project) {
	byNamespace := xslices.Filter(p.Program.Rules(), func(r *ir.Rule) bool { return r.Primary.HasKey(selector.NamespaceField) })
	if len(byNamespace) == 0 {
		return
	}
	index := ir.IndexIdentities(p.Workloads, func(w *ir.Workload) bool { return w.Namespace == "" && !w.IsPatch && p.selectedIdentity(w) != nil })
	for _, r := range byNamespace {
		w := p.undecided(r.Primary, index)
		if w == nil {
			continue
		}
		outcome := "is not applied"
		if r.Primary.Matches(w.Identity()) {
			outcome = "is applied"
		}
		if p.once(unknownNamespace, r.PrimaryAt) {
			p.log.Found.Add(unknownNamespace.Note(r.PrimaryAt, "this rule picks by namespace, and that of %s is not known, so the rule %s to it", w, outcome).
				WithRelated(w.At, "names no namespace").WithHelp("give the namespace with -n, or write metadata.namespace"))
		}
	}
}

// undecided returns a workload that a primary matches in some namespaces but not in all, if there is one.
func (p *project) undecided(primary selector.Set, index *selector.LazyIndex) *ir.Workload {
	byNamespace, regardless := xslices.Partition(primary, func(t selector.Term) bool { return t.HasKey(selector.NamespaceField) })
	for _, t := range byNamespace {
		rest := t.Without(selector.NamespaceField)
		for _, i := range index.Candidates(rest) {
			if identity := p.Workloads[i].Identity(); rest.Matches(identity) && !regardless.Matches(identity) {
				return p.Workloads[i]
			}
		}
	}
	return nil
}
