package lint

import (
	"slices"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/kube"
)

// revisions reports what a constraint does while two revisions of a workload run side by side.
func (l *linter) revisions(u use) {
	switch {
	case u.perRevision():
		l.pointlessRevision(u)
	case !l.compiling && !u.Preferred && u.owner.RollingUpdate != nil:
		l.spareNode(u)
		l.lopsidedSpread(u)
	}
}

func (l *linter) pointlessRevision(u use) {
	w := u.owner
	most, repels := u.ReplicasPerDomain(w.AnyPod())
	if !repels {
		return
	}
	for _, c := range w.Constraints {
		if c.FromRule || !kube.Within(u.TopologyKey, c.TopologyKey) || (use{c, w}).perRevision() ||
			slices.ContainsFunc(c.MatchLabelKeys, func(key string) bool { return !slices.Contains(u.MatchLabelKeys, key) }) {
			continue
		}
		if stricter, ok := c.ReplicasPerDomain(w.AnyPod()); ok && stricter <= most && l.first(code.PointlessRevision, u.At) {
			l.add(u, code.PointlessRevision.Warning(u.At, "%s makes no room for a rollout of %s: a hand-written term keeps its pods apart whatever their revision",
				u.either(`"same revision"`, "matchLabelKeys"), w).
				WithRelated(c.At, "this holds across revisions").WithHelp("remove that term, or give it \"matchLabelKeys: [%s]\"", w.Kind.RevisionLabel))
		}
	}
}

func (l *linter) spareNode(u use) {
	w := u.owner
	if most, repels := u.ReplicasPerDomain(w.AnyPod()); !repels || w.Replicas < most {
		return
	}
	if _, unavailable := w.RollingUpdate.Bounds(w.Replicas); unavailable > 0 || !l.first(code.SpareNode, u.At) {
		return
	}
	domain := ir.DomainNoun(u.TopologyKey)
	l.log.Guess(ir.Guess{Kind: ir.NoSpareDomain, Diagnostic: u.about(code.SpareNode.Note(u.At, "a rollout of %s needs a %s with room to spare: its maxUnavailable comes to 0, so a new pod must start before an old one stops, and the old ones count against it", w, domain).
		WithHelp("%s, or set the strategy's maxUnavailable to 1", u.revisionFix()))})
}

func (l *linter) lopsidedSpread(u use) {
	if u.Relation != relation.Spread || u.owner.Replicas < 2 || !u.Selector.Matches(u.owner.Labels) {
		return
	}
	if l.first(code.LopsidedSpread, u.At) {
		l.add(u, code.LopsidedSpread.Note(u.At, "a rollout can leave %s unevenly spread: the old pods count while the new ones are placed, and then they go", u.owner).
			WithHelp("%s", u.revisionFix()))
	}
}

func (u use) revisionFix() string {
	return u.either(`add "same revision" to the rule`, `add "matchLabelKeys: [`+u.owner.Kind.RevisionLabel+`]" here`)
}
