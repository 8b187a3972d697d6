package importer

import (
	"maps"
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
)

// The most that one rule holds, so that it can be read.
const (
	maxAlternatives = 12
	maxTaintColumns = 100
)

type rule struct {
	primary string
	ir.Predicate
	items []*item
}

// groupRules gives the items with equal predicates one rule, and joins the tolerations of equal primaries.
func groupRules(items []*item, all primaries) (rules []*rule) {
	lastToleration := map[string]*rule{} // by primary
	for _, group := range xslices.GroupBy(items, func(it *item) ir.Predicate { return it.predicate }) {
		for _, r := range rulesFor(group, all) {
			if r.Relation == relation.Toleration {
				if last := lastToleration[r.primary]; last != nil && len(last.Rest)+len(r.Rest) < maxTaintColumns {
					last.Rest += ", " + r.Rest
					last.items = append(last.items, r.items...)
					continue
				}
				lastToleration[r.primary] = r
			}
			rules = append(rules, r)
		}
	}
	slices.SortStableFunc(rules, func(a, b *rule) int { return strings.Compare(a.primary, b.primary) })
	return rules
}

// rulesFor returns the rules for items that share a predicate, and skips those that no primary can select.
func rulesFor(items []*item, all primaries) (rules []*rule) {
	group := xslices.Map(items, func(it *item) *workload { return it.workload })
	chosen := all.choose(slices.Compact(group))
	byAlternative := map[string][]*item{}
	for _, it := range items {
		if alternative := chosen[it.workload]; alternative != "" {
			byAlternative[alternative] = append(byAlternative[alternative], it)
		} else if it.workload.IsPatch {
			it.skip("it is in a patch that no build has, and a rule for it would reach its resource too")
		} else {
			it.skip("no label, kind, name or namespace picks just the workloads that have it")
		}
	}
	for alternatives := range slices.Chunk(slices.Sorted(maps.Keys(byAlternative)), maxAlternatives) {
		r := &rule{primary: strings.Join(alternatives, ", "), Predicate: items[0].predicate}
		for _, alternative := range alternatives {
			r.items = append(r.items, byAlternative[alternative]...)
		}
		rules = append(rules, r)
	}
	return rules
}
