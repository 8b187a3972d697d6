package lint

import (
	"slices"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
)

// bystander reports a required anti-affinity that is meant for a workload's own replicas, and repels others too.
func (l *linter) bystander(u use) {
	if !u.Requires(ir.Apart) || u.perRevision() || !l.meantForSelf(u) {
		return
	}
	for _, other := range l.caughtBy(u) {
		if slices.Equal(other.Labels, u.owner.Labels) { // no selector could tell them apart
			continue
		}
		if slices.ContainsFunc(u.MatchLabelKeys, func(key string) bool { return !u.owner.Label(key).Within(other.Label(key)) }) {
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
	if _, repels := u.owner.Repels(u.Constraint); !repels || len(u.Selector) != 1 || u.owner.Kind.Name == "Pod" {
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
	joins := func(c *ir.Constraint) bool { return c.Relation == ir.Apart && c.Selector.Covers(t) }
	for _, i := range candidates {
		w := l.Workloads[i]
		if !t.Matches(w.Labels) {
			continue
		}
		if sure, _ := u.LooksIn(u.owner.Namespace, w.Namespace); sure && !slices.ContainsFunc(w.Constraints, joins) {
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
