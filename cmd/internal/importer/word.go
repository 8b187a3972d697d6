package importer

import (
	"context"
	"slices"
	"sync"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/parallel"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/lower"
)

// word gives each item its predicate, or the reason why it has none.
func (im *importer) word(ctx context.Context) error {
	words := &wording{label: im.label}
	parallel.Each(len(im.workloads), func(i int) {
		if ctx.Err() == nil {
			words.wordWorkload(im.workloads[i])
		}
	})
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, all := range im.twins {
		all.agree(words)
	}
	return nil
}

// wording is safe for concurrent use.
type wording struct {
	label string   // the rules' default label
	tried sync.Map // of *trial, by ir.Predicate
}

// trial is what the parser and the analysis make of a predicate alone.
type trial struct {
	parses bool
	rules  []*ir.Rule
	found  diag.List
}

func (words *wording) try(p ir.Predicate) *trial {
	t, known := words.tried.Load(p)
	if !known {
		d := parseDraft([]*rule{{primary: "*", Predicate: p}}, words.label)
		t = &trial{!d.syntax.HasErrors(), (*ir.Program)(d.program).Rules(), d.found}
		words.tried.Store(p, t)
	}
	return t.(*trial)
}

func (words *wording) wordWorkload(w *workload) {
	for _, it := range imported(w.items) {
		it.skip(it.WhyInexpressible())
		if it.skipReason == "" {
			words.wordItem(it, w.Workload)
		}
	}
	w.skipRepeatedPreferences()
	w.skipOrderedTolerations()
}

func (words *wording) wordItem(it *item, w *ir.Workload) {
	it.predicate = it.Predicate(w, selector.Spelling{NameKey: words.label})
	it.skip(words.checkRoundTrip(it))
}

// checkRoundTrip returns why a draft of the item's predicate alone does not give the item back, or "".
// Each is tried alone so that one bad item does not take others with it.
func (words *wording) checkRoundTrip(it *item) string {
	const badWord = "it holds a key or a value that no label may have"
	if !isPlain(it.predicate.Rest) {
		return badWord
	}
	t := words.try(it.predicate)
	if !t.parses {
		return badWord
	}
	log := ir.Log{Found: slices.Clone(t.found)}
	var bound []*ir.Constraint
	followsLabels := false
	for _, r := range t.rules {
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
