package lint

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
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
	m := &podMatcher{byOrigin: map[inBuild]*matches{}, hasMatch: map[query]bool{}}
	return Check{Codes: []code.Code{noMatchingPod, otherNamespace}, Compile: true, Constraint: m.match, Project: m.report}
}

type podMatcher struct {
	inOrder  []*matches
	byOrigin map[inBuild]*matches
	hasMatch map[query]bool
}

type inBuild struct {
	*ir.Origin
	overlay string
}

// matches sums up one rule or term over all the workloads of a build that carry it. A field with no owner is not set.
type matches struct {
	last      constraint // neighbours mostly share a constraint, and often a namespace
	lastID    string
	matched   constraint // one that selects a pod
	unmatched constraint // the first that selects none
}

func (m *podMatcher) match(c constraint) {
	ownPods := !c.hasBase(c.owner) && slices.ContainsFunc(c.Selector, func(t selector.Term) bool { return c.maySelect(t, c.owner) })
	if ownPods && !c.FromRule {
		return
	}
	s := m.byOrigin[inBuild{c.Origin, c.owner.Overlay}]
	if s == nil {
		s = &matches{}
		m.byOrigin[inBuild{c.Origin, c.owner.Overlay}] = s
		m.inOrder = append(m.inOrder, s)
	}
	if ownPods {
		s.matched = c
		return
	}
	if s.unmatched.owner != nil && s.matched.owner != nil || s.last.Constraint == c.Constraint && s.last.owner.Namespace == c.owner.Namespace {
		return
	}
	if s.last.Constraint != c.Constraint {
		s.lastID = c.ID()
	}
	s.last = c
	q := query{s.lastID, c.owner.Namespace}
	hasMatch, known := m.hasMatch[q]
	if !known {
		hasMatch = c.find(c.Selector) != nil
		m.hasMatch[q] = hasMatch
	}
	if hasMatch {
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
	seen := map[*ir.Names]bool{}
	for _, s := range m.inOrder {
		if c := s.matched; c.owner != nil && c.FromRule {
			reportUnmatchedNames(c, seen)
		}
	}
}

func reportUnmatched(c constraint) {
	if c.Selector.Matches(nil) { // it only excludes, and so is about the rest of the cluster
		return
	}
	if c.findAnywhere(c.Selector) != nil {
		beside := func(t selector.Term, w *ir.Workload) bool { return c.isDeployedWith(w) && mayMatch(t, w) }
		if elsewhere := c.search(c.Selector, c.index().byLabel.Candidates, beside); elsewhere != nil {
			reportOtherNamespace(c, elsewhere)
		}
		return
	}
	near := nearestPods(c, c.Selector)
	if c.compiling && !c.isTypo(near) {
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
	if c.once(noMatchingPod, c.At) {
		c.reportMissing(c.Selector, c.withOwner(c.noMatchingPod(c.targetSpan(), c.Selector, near, consequence)))
	}
}

// reportUnmatchedNames reports the dead names on the right of a rule, but for those that are reported on the left of one.
func reportUnmatchedNames(c constraint, seen map[*ir.Names]bool) {
	rule := c.rules[c.Origin]
	for name := range rule.TargetNames.Unseen(seen) {
		n := deadName{name, rule}
		if c.findAnywhere(n.set()) != nil || !c.compiling && c.reported[finding{unmatchedRule, n.At}] {
			continue
		}
		near := nearestPods(c, n.set())
		if (!c.compiling || c.isTypo(near) && !c.Selector.Matches(near.workload.Labels)) && c.project.once(noMatchingPod, n.At) {
			c.reportMissing(n.set(), n.withRule(c.noMatchingPod(n.At, n.set(), near.ifTypo(), ", so this part of the list does nothing")))
		}
	}
}

// reportMissing lets a plan withdraw the finding, if such a pod runs where the constraint looks.
func (c constraint) reportMissing(pods selector.Set, d diag.Diagnostic) {
	sought := c.In(c.owner.AnyPod())
	sought.Pods = pods
	c.log.Guess(ir.Guess{Kind: ir.MissingPods, Diagnostic: d, Sought: sought})
}

func (c constraint) noMatchingPod(at diag.Span, s selector.Set, near nearest, consequence string) diag.Diagnostic {
	d := noMatchingPod.Warning(at, "no pod in the input matches %s%s", c.quote(s), consequence)
	d = c.withOffer(d, func() diag.Fix { return c.correctPartner(near) })
	return c.Gaps.Holding(s).Doubt(near.withHelp(d, "correct the selector, or give the manifest of the pods that it means as well"))
}

// isTypo decides whether a compile reports a selector that matches nothing, and says so once if it can no longer tell.
func (c constraint) isTypo(near nearest) bool {
	if near.gaveUp && c.project.once(code.Budget, diag.Span{}) {
		c.log.Found.Add(code.Budget.Note(c.targetSpan(), "so many selectors match no pod in the input that this and further ones are not searched for typos").
			WithHelp(`"sclc check" on all the manifests reports each of them`))
	}
	return near.typo
}

// nearestPods leaves out, for a compile, the workloads that carry the rule: the one it means is often named much like them.
func nearestPods(c constraint, s selector.Set) nearest {
	if c.compiling && slices.Contains(c.Settings.Ignore, string(noMatchingPod)) { // the search is long, and nobody would see its result
		return nearest{}
	}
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
		d := otherNamespace.Warning(c.targetSpan(), "%s matches pods in namespace %s, but %s looks only in %s", c.quote(c.Selector), match.Namespace, c.owner, where).
			WithRelated(match.At, "%s is in %s", match, match.Namespace).WithHelp(help, match.Namespace)
		c.reportMissing(c.Selector, c.withOwner(c.Gaps.Holding(c.Selector).Doubt(d)))
	}
}
