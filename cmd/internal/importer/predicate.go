package importer

import (
	"slices"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/lower"
)

func (im *importer) translate(w *workload) {
	for _, it := range imported(w.items) {
		it.skip(it.WhyInexpressible())
		if it.skipReason == "" {
			it.predicate = it.Predicate(w.Workload, selector.Spelling{NameKey: im.label})
			it.skip(im.checkRoundTrip(it))
		}
	}
	w.skipRepeatedPreferences()
	w.skipOrderedTolerations()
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
