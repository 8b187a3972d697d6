package lint

import (
	"fmt"
	"slices"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/yaml/tree"
)

const countsTaintedNodes code.Code = "counts-tainted-nodes"

var versionCheck = Check{Codes: []code.Code{code.NeedsNewer, countsTaintedNodes}, Compile: true, Rule: checkRuleVersion, Fields: checkFieldVersions}

func checkRuleVersion(r rule) {
	v := r.Target.Version
	if f, lacks := v.FirstLacking(r.Needs); lacks {
		what, instead := doWithout(r, f)
		r.log.Found.Add(code.NeedsNewer.Error(r.At, "%s", v.Shortfall(what, f)).WithHelp("%s", instead))
	} else if r.LostTaintsPolicy {
		r.log.Found.Add(countsTaintedNodes.Note(r.At, "this spread is written without nodeTaintsPolicy, which needs Kubernetes %s: on %s a tainted node counts as an empty one",
			kube.NodeTaintsPolicy.Works, v).WithHelp(`add "with tainted" to say that this is meant, or keep the pods off those nodes with "@", which takes them out of the count`))
	}
}

// doWithout returns the words of a rule that need a feature, and how to do without it.
func doWithout(r rule, f kube.Feature) (what, instead string) {
	switch {
	case f == kube.NamespaceSelector:
		return `picking namespaces by "in" with a label, "*" or "not"`, `list them by name, as in "in shop, lab"`
	case f == kube.TermMismatchLabelKeys:
		return `"other"`, `write a rule for each value of the label, with "not KEY:VALUE" on the right`
	case r.Relation == relation.Max:
		if r.MaxSkew == 1 && r.selectsOwnPods() && !refusedByPlugin(r.Target, r.TopologyKey) {
			partners := "self"
			if !r.SelectsSelf() {
				partners = r.TargetAt.Text()
			}
			return `"max"`, fmt.Sprintf(`write "required: %s ^ %s per %s"`, r.PrimaryAt.Text(), partners, selector.NodeKey(r.TopologyKey))
		}
		return `"max"`, `write "spread", which keeps the pods even but sets no cap`
	}
	if capped, ok := r.asCap(); ok {
		return `"same" after "^"`, "a cap can tell the pods apart there: write " + capped
	}
	if slices.Equal(r.MatchLabelKeys, []string{ir.Revision}) {
		instead = "remove the clause, so that old and new pods count together"
		if r.Requires(relation.PodAntiAffinity) {
			instead += fmt.Sprintf("; a rollout then needs a spare %s, or a maxUnavailable of 1", ir.DomainNoun(r.TopologyKey))
		}
		return `"same revision"`, instead
	}
	return `"same"`, "write a rule for each value of the label, with KEY:VALUE on both sides"
}

func checkFieldVersions(f *fields) {
	v := f.target.Version
	if v == 0 {
		return
	}
	for _, m := range slices.Concat(f.sound, f.unsound) {
		for _, feature := range kube.Features {
			if !f.targetLacks(m, feature) || m.Get(feature.Field).Kind() == tree.Null {
				continue
			}
			help := "remove it, or name the cluster's real version as the target"
			if m.generated {
				help = "compile the rules again, with this target"
			}
			f.log.Found.Add(code.NeedsNewer.Error(m.Key(feature.Field).Span(), "%s", v.Shortfall("this field", feature)).WithHelp("%s", help))
		}
	}
}

// targetLacks reports whether a feature is a field of the mapping that the target does not keep.
func (f *fields) targetLacks(m *mapping, feature kube.Feature) bool {
	return f.target.Version.Lacks(feature) && (feature.InSpread && m.shape == &spread || !feature.InSpread && m.shape == &podTerm)
}
