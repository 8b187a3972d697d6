package importer

import (
	"cmp"
	"context"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/edit"
)

type workload struct {
	*ir.Workload
	items        []*item
	followsWhole bool // it has no placement of its own, so a rule for its whole adds nothing to it
}

// item is one item of a placement list, or all the required node terms, which are one constraint.
type item struct {
	*ir.Constraint // nil only if it is skipped
	workload       *workload
	list           ir.List
	indexes        []int // in the list
	at             diag.Span
	ignores        []string // the words of its "sclc:ignore" comments
	excluded       bool     // a build has it from a file that the user left out
	rewritten      bool     // a build has it otherwise than it is written, as after a label transformer

	needsOnlyComments bool // see marker.findComments
	comments          []edit.Edit

	predicate  ir.Predicate
	skipReason string // why it gets no rule, for the note; empty if it gets one
}

// skip keeps the item out of the rules, for the first reason given. The empty reason is none.
func (it *item) skip(why string) { it.skipReason = cmp.Or(it.skipReason, why) }

func imported(items []*item) []*item {
	return xslices.Filter(items, func(it *item) bool { return it.skipReason == "" })
}

func (it *item) constraints() []*ir.Constraint { return []*ir.Constraint{it.Constraint} }

func (im *importer) read(ctx context.Context) error {
	mark := manifest.MarkOf(im.opts.Owner)
	var workloads driver.Collector[*workload]
	var written driver.Collector[*item]
	project, err := im.load(ctx, driver.Pass{AfterBind: func(d *driver.Document) {
		m := newMarker(d, im.opts.Owner)
		for _, t := range d.Templates {
			w := readWorkload(t.Template, mark)
			workloads.Add(d, w)
			m.add(t.Template, w.items)
		}
		if !d.IsOfBuild() {
			m.findComments()
		}
	}}, driver.Pass{Edits: true, AfterBind: func(d *driver.Document) {
		if d.IsBuilt() {
			for _, t := range d.Templates {
				written.Add(d, readWorkload(t.Template, mark).items...)
			}
		}
	}})
	if err != nil {
		return err
	}
	im.files, im.workloads, im.remarks = project.Files, workloads.All(project), project.Settings.Policy().Apply(project.Found)
	for _, w := range im.workloads {
		for _, it := range w.items {
			it.excluded = project.Overlays.Excludes(it.at)
		}
		im.items = append(im.items, w.items...)
	}
	im.unbuilt = im.link(written.All(project))
	return nil
}

// readWorkload includes the items that have this owner's mark, since a compile of the new rules would drop them.
func readWorkload(t *manifest.Template, mark manifest.Mark) *workload {
	w := &workload{Workload: t.Workload, followsWhole: t.Whole != nil && !t.Spec.Exists()}
	foreign := func(given manifest.Item) bool { return given.Mark != "" && given.Mark != mark }
	for list := range ir.Lists {
		for i, given := range t.Items[list] {
			isNodeTerm := list == ir.RequiredNodeAffinity
			if foreign(given) && !isNodeTerm {
				continue
			}
			it := readItem(t, list, i)
			it.workload = w
			if t.Layout.NoPods {
				it.skip("rules go to each kind of pod, and this is not the placement of one that sclc knows")
			}
			if foreign(given) || isNodeTerm && slices.ContainsFunc(given.Expressions, foreign) {
				it.skip("another owner's rules have a share in these node terms")
			}
			if isNodeTerm && i > 0 {
				w.items[len(w.items)-1].join(it)
			} else {
				w.items = append(w.items, it)
			}
		}
	}
	return w
}

func readItem(t *manifest.Template, list ir.List, index int) *item {
	given := t.Items[list][index]
	n := given.Node
	it := &item{Constraint: given.Constraint, list: list, indexes: []int{index}, at: n.Span(), ignores: code.IgnoredIn(given.Text)}
	_, flaw := t.ReadExactly(list, n)
	it.skip(flaw)
	if n.Get("matchFields").Len()+n.Get("preference", "matchFields").Len() > 0 {
		it.skip("sclang has no matchFields")
	}
	return it
}

// join adds the next node term to the item. The terms are alternatives, so all are imported or none is.
func (it *item) join(term *item) {
	it.indexes = append(it.indexes, term.indexes...)
	it.ignores = append(it.ignores, term.ignores...)
	it.skip(term.skipReason)
	if it.skipReason == "" {
		it.Constraint = it.WithSelector(slices.Concat(it.Selector, term.Selector))
	}
}
