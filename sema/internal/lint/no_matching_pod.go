package lint

import (
	"slices"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
)

const (
	noMatchingPod  code.Code = "no-matching-pod"
	otherNamespace code.Code = "other-namespace"
)

func newNoMatchingPodCheck() Check {
	m := &podMatcher{byOrigin: map[*ir.Origin]*matches{}, hasMatch: map[query]bool{}}
	return Check{Codes: []code.Code{noMatchingPod, otherNamespace}, Compile: true, Constraint: m.match, Project: m.report}
}

type podMatcher struct {
	inOrder  []*matches
	byOrigin map[*ir.Origin]*matches
	hasMatch map[query]bool
}

// matches sums up one rule or term over all the workloads that carry it. A field with no owner is not set.
type matches struct {
	last      constraint // neighbours mostly share a constraint and a namespace
	matched   constraint // one that selects a pod
	unmatched constraint // the first that selects none
}

func (m *podMatcher) match(c constraint) {
	ownPods := slices.ContainsFunc(c.Selector, func(t selector.Term) bool { return c.maySelect(t, c.owner) })
	if ownPods && !c.FromRule {
		return
	}
	s := m.byOrigin[c.Origin]
	if s == nil {
		s = &matches{}
		m.byOrigin[c.Origin] = s
		m.inOrder = append(m.inOrder, s)
	}
	if ownPods {
		s.matched = c
		return
	}
	if s.unmatched.owner != nil && s.matched.owner != nil || s.last.Constraint == c.Constraint && s.last.owner.Namespace == c.owner.Namespace {
		return
	}
	s.last = c
	q := query{c.ID(), c.owner.Namespace}
	if _, known := m.hasMatch[q]; !known {
		m.hasMatch[q] = c.find(c.Selector) != nil
	}
	if m.hasMatch[q] {
		s.matched = c
	} else if s.unmatched.owner == nil {
		s.unmatched = c
	}
}

func (m *podMatcher) report(p *project) {
	for _, s := range m.inOrder {
		// A rule for many workloads may well find nothing to avoid in some namespace, but required affinity needs a pod in each.
		if c := s.unmatched; c.owner != nil && (s.matched.owner == nil || c.Requires(relation.PodAffinity)) {
			reportUnmatched(c)
		}
	}
	for _, s := range m.inOrder {
		if c := s.matched; c.owner != nil && c.FromRule && p.rules[c.Origin].Self == nil {
			reportMisspelledAlternative(c)
		}
	}
}

func reportUnmatched(c constraint) {
	if c.Selector.Matches(nil) { // it only excludes, and so is about the rest of the cluster
		return
	}
	if elsewhere := c.findAnywhere(c.Selector); elsewhere != nil {
		reportOtherNamespace(c, elsewhere)
		return
	}
	near := nearestPods(c, c.Selector)
	if c.compiling && !near.typo {
		return
	}
	if c.Relation == relation.PodAffinity && near.workload == c.owner && !near.typo { // it is hardly the workload that was meant
		near = nearest{}
	}
	consequence := ", so nothing is counted"
	switch {
	case c.Requires(relation.PodAffinity):
		consequence = ", so " + c.owner.String() + " stays Pending unless one runs already"
	case c.Relation == relation.PodAffinity:
		consequence = ", so there is nothing to be near"
	case c.Relation == relation.PodAntiAffinity:
		consequence = ", so nothing is kept apart"
	}
	reportNoMatchingPod(c, c.Selector, near, consequence)
}

// reportMisspelledAlternative finds a typo in one name of a list, which the other names would hide.
func reportMisspelledAlternative(c constraint) {
	alternatives := c.Selector.Split()
	for _, t := range alternatives {
		if s := (selector.Set{t}); len(alternatives) > 1 && c.findAnywhere(s) == nil {
			if near := nearestPods(c, s); near.typo && !c.Selector.Matches(near.workload.Labels) {
				reportNoMatchingPod(c, s, near, "")
				return
			}
		}
	}
}

func reportNoMatchingPod(c constraint, s selector.Set, near nearest, consequence string) {
	if c.once(noMatchingPod, c.At) {
		d := noMatchingPod.Warning(c.targetSpan(), "no pod in the input matches %s%s", c.quote(s), consequence)
		c.report(near.withHelp(d, "correct the selector, or give the manifest of the pods that it means as well"))
	}
}

// nearestPods leaves out, for a compile, the workloads that carry the rule: the one it means is often named much like them.
func nearestPods(c constraint, s selector.Set) nearest {
	return c.nearest(s, func(w *ir.Workload) selector.Labels {
		if c.compiling && slices.ContainsFunc(w.Constraints, func(own *ir.Constraint) bool { return own.Origin == c.Origin }) {
			return nil
		}
		return w.Labels
	})
}

func reportOtherNamespace(c constraint, match *ir.Workload) {
	where := "its own namespace, " + c.owner.Namespace
	help := c.wording(`add "in %s" to the rule`, `add "namespaces: [%s]" to the term`)
	if c.CrossNamespace {
		where = "the namespaces that are named"
		help = "add %s to the namespaces"
	} else if c.Relation.IsSpread() {
		help = "a spread never counts pods in another namespace: move the workload to %s, or count other pods"
	}
	if c.once(otherNamespace, c.At) {
		c.report(otherNamespace.Warning(c.targetSpan(), "%s matches pods in namespace %s, but %s looks only in %s", c.quote(c.Selector), match.Namespace, c.owner, where).
			WithRelated(match.At, "%s is in %s", match, match.Namespace).WithHelp(help, match.Namespace))
	}
}
