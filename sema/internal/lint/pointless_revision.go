package lint

import (
	"slices"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/kube"
)

var pointlessRevisionCheck = Check{Codes: []code.Code{code.PointlessRevision}, Compile: true, Constraint: checkPointlessRevision}

// checkPointlessRevision reports a limit for each revision that a hand-written term sets for all revisions anyway.
func checkPointlessRevision(c constraint) {
	if !c.perRevision() {
		return
	}
	w := c.owner
	most, repels := c.ReplicasPerDomain(w.AnyPod())
	isExtraKey := func(key string) bool { return key == w.Kind.RevisionLabel || !slices.Contains(c.MatchLabelKeys, key) }
	for _, other := range w.Constraints {
		if !repels || other.FromRule || !kube.Within(c.TopologyKey, other.TopologyKey) || slices.ContainsFunc(other.MatchLabelKeys, isExtraKey) {
			continue
		}
		if stricter, ok := other.ReplicasPerDomain(w.AnyPod()); ok && stricter <= most && c.once(code.PointlessRevision, c.At) {
			c.report(code.PointlessRevision.Warning(c.At, "%s makes no room for a rollout of %s: a hand-written term keeps its pods apart whatever their revision",
				c.wording(`"same revision"`, "matchLabelKeys"), w).
				WithRelated(other.At, "this holds across revisions").WithHelp("remove that term, or give it \"matchLabelKeys: [%s]\"", w.Kind.RevisionLabel))
		}
	}
}
