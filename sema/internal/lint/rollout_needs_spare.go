package lint

import (
	"cmp"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/kuscia"
)

const (
	rolloutNeedsSpare code.Code = "rollout-needs-spare"
	lopsidedSpread    code.Code = "lopsided-spread"
)

var rolloutCheck = Check{Codes: []code.Code{rolloutNeedsSpare, lopsidedSpread}, Constraint: checkRollout, Project: checkPartyRollouts}

// checkRollout reports what a required constraint does while it counts the pods of two revisions together.
func checkRollout(c constraint) {
	w := c.owner
	if !c.spansRevisions() {
		return
	}
	sameRevision := func() diag.Fix { return c.fixer().sameRevision(c) }
	if needsSpare(c) {
		if c.once(rolloutNeedsSpare, c.At) {
			help := "set the strategy's maxUnavailable to 1"
			if c.canMatchRevision() {
				help = revisionHelp(c) + ", or " + help
			}
			d := c.withOffer(spareNote(c).WithHelp("%s", help), sameRevision)
			d = c.withOffer(d, func() diag.Fix { return c.fixer().oneUnavailable(c) })
			c.log.Guess(ir.Guess{Kind: ir.NoSpareDomain, Diagnostic: c.withOwner(d)})
		}
	} else if c.Relation == relation.Spread && w.Replicas > 1 && c.Selector.Matches(w.Labels) {
		if c.once(lopsidedSpread, c.At) {
			help := "look at the spread after each rollout, or run the descheduler, which evens it out"
			if c.canMatchRevision() {
				help = revisionHelp(c)
			}
			d := lopsidedSpread.Note(c.At, "a rollout can leave %s unevenly spread: the old pods count while the new ones are placed, and then they go", w)
			c.report(c.withOffer(d.WithHelp("%s", help), sameRevision))
		}
	}
}

func (c constraint) spansRevisions() bool {
	return !c.Preferred && !c.perRevision() && c.owner.RollingUpdate != nil
}

func needsSpare(c constraint) bool {
	w := c.owner
	most, repels := c.ReplicasPerDomain(w.AnyPod())
	_, unavailable := w.RollingUpdate.Bounds(w.Replicas)
	return repels && w.Replicas >= most && unavailable <= 0
}

func spareNote(c constraint) diag.Diagnostic {
	return rolloutNeedsSpare.Note(c.At, "a rollout of %s needs a %s with room to spare: its maxUnavailable comes to 0, so a new pod must start before an old one stops, and the old ones count against it",
		c.owner, ir.DomainNoun(c.TopologyKey))
}

// checkPartyRollouts judges the Deployment that Kuscia makes for each party. Each gets a note, as it has a strategy of its own.
func checkPartyRollouts(p *project) {
	blank := &driver.AppImage{AppImageSpec: kuscia.AppImageSpec{DeployTemplates: []kuscia.DeployTemplate{{}}}}
	for _, party := range p.Parties {
		image := party.ImageAmong(p.AppImages)
		deployed, hasTemplate := party.Deploy(cmp.Or(image, blank))
		if !hasTemplate || party.IsIgnored() || deployed.Workload.RollingUpdate == nil {
			continue
		}
		w := deployed.Workload
		for _, own := range w.Constraints {
			c := constraint{own, w, p}
			if !needsSpare(c) {
				continue
			}
			if p.Overlays.Sight(w.Overlay, rolloutNeedsSpare, c.At); c.once(rolloutNeedsSpare, w.At) {
				d := spareNote(c).WithRelated(w.At, "the party").WithHelp("set rollingUpdate: {maxUnavailable: 1} in %s", w.Platform.Strategy)
				if image == nil && party.Template.Replicas == nil {
					d.Message += "; its AppImage is not among the inputs, and is taken to ask for 1 replica"
				}
				d = p.withOffer(d, func() diag.Fix { return p.fixer().oneUnavailableInParty(w) })
				p.log.Guess(ir.Guess{Kind: ir.NoSpareDomain, Diagnostic: d, Party: party.Site})
			}
		}
	}
}

func revisionHelp(c constraint) string {
	return c.wording(`add "same revision" to the rule`, `add "matchLabelKeys: [`+c.owner.Kind.RevisionLabel+`]" here`)
}

var pointlessRevisionCheck = Check{Codes: []code.Code{code.PointlessRevision}, Compile: true, Constraint: checkPointlessRevision}

// checkPointlessRevision reports a limit for each revision that a hand-written term sets for all revisions anyway.
func checkPointlessRevision(c constraint) {
	if !c.perRevision() || !c.canMatchRevision() {
		return
	}
	w := c.owner
	most, repels := c.ReplicasPerDomain(w.AnyPod())
	isExtraKey := func(key string) bool { return key == w.Kind.RevisionLabel || !slices.Contains(c.MatchLabelKeys, key) }
	for _, other := range w.Constraints {
		if !repels || other.FromRule || !kube.Within(c.TopologyKey, other.TopologyKey) || slices.ContainsFunc(other.MatchLabelKeys, isExtraKey) {
			continue
		}
		if otherMost, limited := other.ReplicasPerDomain(w.AnyPod()); !limited || otherMost > most {
			continue
		}
		if c.once(code.PointlessRevision, c.At) {
			help := "remove that term"
			if !c.Target.Version.Lacks(kube.MatchLabelKeys(other.Relation.IsSpread())) {
				help += `, or give it "matchLabelKeys: [` + w.Kind.RevisionLabel + `]"`
			}
			c.report(code.PointlessRevision.Warning(c.At, "%s makes no room for a rollout of %s: a hand-written term keeps its pods apart whatever their revision",
				c.wording(`"same revision"`, "matchLabelKeys"), w).
				WithRelated(other.At, "this holds across revisions").WithHelp("%s", help))
		}
	}
}
