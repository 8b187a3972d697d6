package lint

import (
	"slices"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

const broadAntiAffinity code.Code = "broad-anti-affinity"

func newBroadAntiAffinityCheck() Check {
	return Check{Codes: []code.Code{broadAntiAffinity}, Compile: true, Constraint: repelledCache{}.check}
}

type repelledCache map[query][]*ir.Workload

// check reports a required anti-affinity that is meant for a workload's own replicas, and repels others too.
func (cache repelledCache) check(c constraint) {
	if !c.Requires(relation.PodAntiAffinity) || c.perRevision() || !meantForSelf(c) {
		return
	}
	for _, other := range cache.repelledBy(c) {
		if !c.isDeployedWith(other) || slices.Equal(other.Labels, c.owner.Labels) { // no selector could tell them apart
			continue
		}
		if isMadeBy(other, c.owner) {
			continue
		}
		if selection := c.In(c.owner.AnyPod()); len(c.MatchLabelKeys) > 0 && selection.Selects(other.AnyPod()) != kube.Yes {
			continue
		}
		if c.once(broadAntiAffinity, c.At) {
			c.report(broadAntiAffinity.Warning(c.targetSpan(), "%s keeps the replicas of %s apart, but it also matches %s, which can then never share a %s with them",
				c.quote(c.Selector), c.owner, other, ir.DomainNoun(c.TopologyKey)).
				WithRelated(other.At, "%s is caught too", other).WithHelp("%s", narrowingHelp(c, other)))
		}
		return
	}
}

// isMadeBy reports whether a Pod or a ReplicaSet, as a dump has it, is one of a workload's own.
func isMadeBy(made, owner *ir.Workload) bool {
	return (made.Kind.Bare || made.Kind.Name == "ReplicaSet") && owner.Selects(made) &&
		slices.ContainsFunc(made.Labels, func(l selector.Label) bool { return owner.Kind.Adds(l.Key) })
}

// meantForSelf reports whether a constraint says "self", or repeats some of the workload's own selector and no more.
func meantForSelf(c constraint) bool {
	if c.FromRule {
		if self := c.rules[c.Origin].Self; self == nil || len(self.Others) > 0 {
			return false
		}
	}
	if _, repels := c.ReplicasPerDomain(c.owner.AnyPod()); !repels || len(c.Selector) != 1 || c.owner.Kind.Bare {
		return false
	}
	t := c.Selector[0]
	return c.FromRule || len(t) > 0 && c.owner.Self.SubsetOf(t) && !slices.ContainsFunc(t, func(r selector.Req) bool { _, one := r.SingleValue(); return !one })
}

// repelledBy leaves out the workloads that repel the same pods as c does: they are a group by design.
func (cache repelledCache) repelledBy(c constraint) []*ir.Workload {
	t := c.Selector[0]
	candidates := c.candidates(t)
	if len(candidates) < 2 {
		return nil
	}
	q := query{c.ID(), c.owner.Namespace}
	repelled, known := cache[q]
	if !known {
		selection := c.withoutLabelKeys()
		repelsSame := func(own *ir.Constraint) bool {
			return own.Relation == relation.PodAntiAffinity && own.Selector.Covers(t)
		}
		for _, i := range candidates {
			if w := c.Workloads[i]; selection.Selects(w.AnyPod()) == kube.Yes && !slices.ContainsFunc(w.Constraints, repelsSame) {
				repelled = append(repelled, w)
			}
		}
		cache[q] = repelled
	}
	return repelled
}

// narrowingHelp names a label that would leave the other workload out.
func narrowingHelp(c constraint, other *ir.Workload) string {
	for _, label := range slices.Concat(c.owner.Self.FixedLabels(), c.owner.Labels) { // those of the selector are the stable ones
		if value, has := other.Labels.Get(label.Key); !has || value != label.Value {
			return c.wording(`add "and `+label.Key+":"+label.Value+`" after self`, `add "`+label.Key+": "+label.Value+`" to the selector`)
		}
	}
	return "give the pods of " + c.owner.String() + " a label of their own, and select by that too"
}
