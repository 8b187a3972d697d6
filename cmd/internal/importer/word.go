package importer

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/lower"
)

// word gives each item of a workload its predicate, or the reason why it has none.
func (im *importer) word(w *workload) {
	for _, it := range imported(w.items) {
		it.skip(it.WhyInexpressible())
		if it.skipReason == "" {
			im.wordItem(it, w.Workload)
		}
	}
	w.skipRepeatedPreferences()
	w.skipOrderedTolerations()
}

func (im *importer) wordItem(it *item, w *ir.Workload) {
	it.predicate = it.Predicate(w, selector.Spelling{NameKey: im.label})
	it.skip(im.checkRoundTrip(it))
}

// checkRoundTrip returns why a draft of the item's predicate alone does not give the item back, or "".
// Each is tried alone so that one bad item does not take others with it.
func (im *importer) checkRoundTrip(it *item) string {
	const badWord = "it holds a key or a value that no label may have"
	if !isPlain(it.predicate.Rest) {
		return badWord
	}
	d := im.drafts[it.predicate]
	if d == nil {
		d = parseDraft([]*rule{{primary: "*", Predicate: it.predicate}}, im.label)
		im.drafts[it.predicate] = d
	}
	if d.syntax.HasErrors() {
		return badWord
	}
	log := ir.Log{Found: slices.Clone(d.found)}
	var bound []*ir.Constraint
	followsLabels := false
	for _, r := range (*ir.Program)(d.program).Rules() {
		if c := r.Bind(it.workload.Workload, &log); c != nil {
			bound, followsLabels = append(bound, c), r.Self != nil
		}
	}
	switch i := slices.IndexFunc(log.Found, func(f diag.Diagnostic) bool { return f.Severity == diag.Error }); {
	case i >= 0:
		return "its rule would be an error: " + log.Found[i].Message
	case len(bound) != 1 || !lower.Equivalent(it.List(), bound, it.constraints()):
		return "no rule says just this"
	case it.rewritten && !followsLabels:
		return "kustomize changes it, as a label transformer does matchLabels, and only self follows such a change"
	case it.Relation == relation.NodeAffinity && selector.All().SubsetOf(bound[0].Selector):
		return "it tells no node from another"
	}
	return ""
}

// skipRepeatedPreferences skips those that are written twice: they score twice, and a rule written twice counts once.
func (w *workload) skipRepeatedPreferences() {
	for _, same := range xslices.GroupBy(imported(w.items), func(it *item) ir.Predicate { return it.predicate }) {
		for _, it := range same {
			if it.Preferred && len(same) > 1 {
				it.skip("the same wish is there twice, and a rule would count once")
			}
		}
	}
}

// skipOrderedTolerations skips those whose order matters: the first to match a taint says how long the pod may stay.
func (w *workload) skipOrderedTolerations() {
	tolerations := xslices.Filter(w.items, func(it *item) bool { return it.Constraint != nil && it.Toleration != nil })
	for _, it := range tolerations {
		if slices.ContainsFunc(tolerations, func(other *item) bool { return lower.OrderMatters(it.Constraint, other.Constraint) }) {
			it.skip("the order of two tolerations decides how long the pod may stay, and rules have no order")
		}
	}
}
