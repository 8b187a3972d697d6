package lint

import (
	"slices"
	"strconv"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
)

func (l *linter) unmatchedRules() {
	var idle []*ir.Rule
	for _, r := range l.Program.Rules() {
		if !l.Matched[r.Number] && l.first(code.UnmatchedRule, r.PrimaryAt) { // one line may give several rules
			idle = append(idle, r)
		}
	}
	if len(idle) == 0 || len(l.MissingSelected()) > 0 { // a compile reports that, which is the cause
		return
	}
	slices.SortFunc(idle, func(a, b *ir.Rule) int { return a.At.Start - b.At.Start })
	const fix = "the left of a rule is matched against the labels of the pod template"
	switch {
	case !l.compiling:
		for _, r := range idle {
			d := code.UnmatchedRule.Warning(r.PrimaryAt, "this rule applies to nothing: no workload in the input matches %s", spell.Quote(l.Program.Spelling().Set(r.Primary)))
			l.log.Found.Add(l.nearest(r.Primary, (*ir.Workload).Identity).hint(d, fix))
		}
	case !slices.Contains(l.Matched, true):
		d := code.UnmatchedRule.Warning(idle[0].PrimaryAt, "no rule applies to any workload in the input")
		if len(l.Selected) > 0 {
			d.Message = "no rule applies to " + spell.List(l.Selected, "or")
		}
		l.log.Found.Add(l.nearest(idle[0].Primary, l.selectedIdentity).hint(d, fix))
	case len(l.Selected) == 0:
		l.sumUp(idle)
	}
}

func (l *linter) sumUp(idle []*ir.Rule) {
	d := code.UnmatchedRule.Note(idle[0].PrimaryAt, "this rule applies to no workload in the input")
	if len(idle) > 1 {
		lines := make([]string, len(idle))
		for i, r := range idle {
			lines[i] = strconv.Itoa(r.At.Line())
		}
		d.Message = spell.Count(len(idle), "rule") + " apply to no workload in the input, on lines " + spell.List(lines, "and")
	}
	l.log.Found.Add(d.WithHelp(`that is fine if the workloads are in other files; "sclc check" on all of them tells`))
}

// selectedIdentity is nil for a workload that the rules were not applied to.
func (l *linter) selectedIdentity(w *ir.Workload) selector.Labels {
	if len(l.Selected) > 0 && !slices.ContainsFunc(l.Selected, func(name string) bool { return w.IsNamed(name) }) {
		return nil
	}
	return w.Identity()
}

// unknownNamespaces reports the rules whose match hangs on a namespace that is not known.
func (l *linter) unknownNamespaces() {
	picking := slices.DeleteFunc(slices.Clone(l.Program.Rules()), func(r *ir.Rule) bool { return !r.Primary.Names(selector.NamespaceField) })
	if len(picking) == 0 {
		return
	}
	var homeless selector.Census
	identities := make([]selector.Labels, len(l.Workloads))
	for i, w := range l.Workloads {
		if w.Namespace == "" && !w.IsPatch {
			if identities[i] = l.selectedIdentity(w); identities[i] != nil {
				homeless.Add(i, identities[i])
			}
		}
	}
	for _, r := range picking {
		i := undecided(r.Primary, &homeless, identities)
		if i < 0 || !l.first(code.UnknownNamespace, r.PrimaryAt) {
			continue
		}
		w, outcome := l.Workloads[i], "is not applied"
		if r.Primary.Matches(identities[i]) {
			outcome = "is applied"
		}
		l.log.Found.Add(code.UnknownNamespace.Note(r.PrimaryAt, "this rule picks by namespace, and that of %s is not known, so the rule %s to it", w, outcome).
			WithRelated(w.At, "names no namespace").WithHelp("give the namespace with -n, or write metadata.namespace"))
	}
}

// undecided returns a workload that a primary matches in some namespaces but not in all, or -1.
func undecided(primary selector.Set, census *selector.Census, identities []selector.Labels) int {
	regardless := slices.DeleteFunc(slices.Clone(primary), func(t selector.Term) bool { return t.Names(selector.NamespaceField) })
	for _, t := range primary {
		if !t.Names(selector.NamespaceField) {
			continue
		}
		rest := t.Without(selector.NamespaceField)
		for _, i := range census.Candidates(rest) {
			if rest.Matches(identities[i]) && !regardless.Matches(identities[i]) {
				return i
			}
		}
	}
	return -1
}
