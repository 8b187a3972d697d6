package lint

import (
	"slices"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// bystander reports a required anti-affinity that is meant for a workload's own replicas, and repels others too.
func (l *linter) bystander(u use) {
	if !u.Requires(relation.PodAntiAffinity) || u.perRevision() || !l.meantForSelf(u) {
		return
	}
	for _, other := range l.caughtBy(u) {
		if slices.Equal(other.Labels, u.owner.Labels) { // no selector could tell them apart
			continue
		}
		if selection := u.In(u.owner.AnyPod()); len(u.MatchLabelKeys) > 0 && selection.Selects(other.AnyPod()) != kube.Yes {
			continue
		}
		if l.first(code.Bystander, u.At) {
			l.add(u, code.Bystander.Warning(l.target(u), "%s keeps the replicas of %s apart, but it also matches %s, which can then never share a %s with them",
				spell.Quote(l.spelling(u).Set(u.Selector)), u.owner, other, ir.DomainNoun(u.TopologyKey)).
				WithRelated(other.At, "%s is caught too", other).WithHelp("%s", narrowing(u, other)))
		}
		return
	}
}

// meantForSelf reports whether a constraint says "self", or repeats some of the workload's own selector and no more.
func (l *linter) meantForSelf(u use) bool {
	if _, repels := u.ReplicasPerDomain(u.owner.AnyPod()); !repels || len(u.Selector) != 1 || u.owner.Kind.Bare {
		return false
	}
	if u.FromRule {
		self := l.rules[u.Origin].Self
		return self != nil && len(self.Others) == 0
	}
	t := u.Selector[0]
	return len(t) > 0 && u.owner.Self.Within(t) && !slices.ContainsFunc(t, func(r selector.Req) bool { _, one := r.Only(); return !one })
}

// caughtBy returns the workloads that a constraint repels, without those that repel the same pods: they are a group by design.
func (l *linter) caughtBy(u use) []*ir.Workload {
	t := u.Selector[0]
	candidates := l.pods.near(t, u)
	if len(candidates) < 2 {
		return nil
	}
	q := query{u.ID(), u.owner.Namespace}
	caught, known := l.caught[q]
	if known {
		return caught
	}
	unkeyed := u.withoutLabelKeys()
	joins := func(c *ir.Constraint) bool { return c.Relation == relation.PodAntiAffinity && c.Selector.Covers(t) }
	for _, i := range candidates {
		w := l.Workloads[i]
		if unkeyed.Selects(w.AnyPod()) == kube.Yes && !slices.ContainsFunc(w.Constraints, joins) {
			caught = append(caught, w)
		}
	}
	l.caught[q] = caught
	return caught
}

// narrowing names a label that would leave the bystander out.
func narrowing(u use, other *ir.Workload) string {
	labels := slices.Concat(u.owner.Self.Known(), u.owner.Labels) // those of the selector are the stable ones
	for _, label := range labels {
		if value, has := other.Labels.Get(label.Key); !has || value != label.Value {
			return u.either(`add "and `+label.Key+":"+label.Value+`" after self`, `add "`+label.Key+": "+label.Value+`" to the selector`)
		}
	}
	return "give the pods of " + u.owner.String() + " a label of their own, and select by that too"
}
