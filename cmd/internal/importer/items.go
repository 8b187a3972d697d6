package importer

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
	"github.com/sclc/sclc/sema"
)

type workload struct {
	*ir.Workload
	items      []*item
	candidates candidates
}

// item is one item of a placement list, or all the required node terms, which are one constraint.
type item struct {
	*ir.Constraint // nil only if it is skipped
	workload       *workload
	indexes        []int // in the list
	at             diag.Span
	end            int // of its last line, in the file

	keepText   bool // it may get a rule, but its text cannot be replaced by a marked copy
	predicate  ir.Predicate
	comments   []string // that move from the manifest to its rule
	skipReason string   // why it gets no rule, for the note; empty if it gets one
}

// skip keeps the item out of the rules, for the first reason given. The empty reason is none.
func (it *item) skip(why string) { it.skipReason = cmp.Or(it.skipReason, why) }

func imported(items []*item) []*item {
	return xslices.Filter(items, func(it *item) bool { return it.skipReason == "" })
}

func (im *importer) read(ctx context.Context) (diag.List, error) {
	var workloads driver.Collector[*workload]
	project, err := im.load(ctx, im.manifests, func(d *driver.Document) {
		for _, t := range d.Templates {
			workloads.Add(d, readWorkload(d.Tree, t.Template, manifest.MarkOf(im.opts.Owner)))
		}
	})
	if err != nil {
		return nil, err
	}
	im.workloads = workloads.All(project)
	im.manifests = xslices.Map(project.Files, func(f *driver.File) sema.Manifest { return sema.Manifest(f.Input) }) // without those passed over
	return project.Found, nil
}

// readWorkload includes the items that have this owner's mark, since a compile of the new rules would drop them.
func readWorkload(doc *tree.Doc, t *manifest.Template, mark manifest.Mark) *workload {
	w := &workload{Workload: t.Workload}
	foreign := func(given manifest.Item) bool { return given.Mark != "" && given.Mark != mark }
	for list := range ir.Lists {
		for i, given := range t.Items[list] {
			isNodeTerm := list == ir.RequiredNodeAffinity
			if foreign(given) && !isNodeTerm {
				continue
			}
			it := readItem(doc, t, list, i)
			it.workload = w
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

func readItem(doc *tree.Doc, t *manifest.Template, list ir.List, index int) *item {
	field, rest := list.Path(t.Layout)
	parent := t.Spec.Get(field...).Get(rest...)
	given := t.Items[list][index]
	n := given.Node
	_, end := n.Range()
	it := &item{Constraint: given.Constraint, indexes: []int{index}, at: n.Span(), end: doc.Span(end, tree.LineEnd(doc.Text, end)).End}
	it.keepText = doc.JSON || parent.IsFlow() || n.IsAlias() || slices.ContainsFunc(doc.Aliases(), func(alias tree.Node) bool {
		return alias.Target().Contains(n) || n.Contains(alias.Target())
	})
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
	it.end = term.end
	it.keepText = it.keepText || term.keepText
	it.skip(term.skipReason)
	if it.skipReason == "" {
		it.Constraint = it.WithSelector(slices.Concat(it.Selector, term.Selector))
	}
}

// location identifies a workload when its file is read a second time.
type location struct {
	file, part string
	offset     int
}

func locationOf(w *ir.Workload) location { return location{w.At.File(), w.Part, w.At.Start} }

// strip returns the manifests without the items that the rules are to generate.
func (im *importer) strip(ctx context.Context) ([]sema.Manifest, diag.List, error) {
	items := map[location][]*item{}
	for _, w := range im.workloads {
		items[locationOf(w.Workload)] = slices.DeleteFunc(imported(w.items), func(it *item) bool { return it.keepText })
	}
	project, err := im.load(ctx, im.manifests, func(d *driver.Document) { stripDocument(d, items) })
	if err != nil {
		return nil, nil, err
	}
	return xslices.Map(project.Files, func(f *driver.File) sema.Manifest { return sema.Manifest{Name: f.Name, Data: f.Edited()} }), project.Found, nil
}

func stripDocument(d *driver.Document, items map[location][]*item) {
	var dropped []*item
	for _, t := range d.Templates {
		for _, it := range items[locationOf(t.Workload)] {
			it.comments = nil // from an earlier attempt
			dropped = append(dropped, it)
			list := t.ListPatch(it.List()).KeepIfEmpty() // so that it is filled again where it stands
			for _, i := range it.indexes {
				list.Index(i).Drop()
			}
		}
	}
	if len(dropped) == 0 {
		return
	}
	if faults := d.Patch.Resolve(d.Tree.Root()); len(faults) == 0 {
		if edits := d.Patch.Splice(d.Tree).Edits; d.Patch.Verify(d.Tree, edits) {
			d.Edits = append(d.Edits, edits...)
			carryComments(d.File.Source.Text, edits, dropped)
			return
		}
	}
	const why = "its document is laid out in a way that sclc cannot edit safely"
	d.Found.Add(unproved(dropped[0].at, why))
	for _, it := range dropped {
		it.skip(why)
	}
}

// carryComments gives each comment that an edit deletes to the item that it stands in or before.
// Any "#" there starts a comment, since no imported item has one in a value.
func carryComments(text string, edits []edit.Edit, dropped []*item) {
	slices.SortFunc(dropped, func(a, b *item) int { return a.end - b.end })
	for _, edit := range edits {
		offset := edit.Start
		for line := range strings.Lines(text[edit.Start:edit.End]) {
			if comment := commentOf(line); comment != "" && !strings.Contains(edit.Text, comment) {
				it := dropped[sort.Search(len(dropped)-1, func(i int) bool { return dropped[i].end > offset })]
				it.comments = append(it.comments, comment)
			}
			offset += len(line)
		}
	}
}

// commentOf returns a line's comment, without a mark.
func commentOf(line string) string {
	if strings.Contains(line, "sclc:generated") {
		line = line[:max(strings.LastIndexByte(line, '#'), 0)]
	}
	if start := strings.IndexByte(line, '#'); start >= 0 {
		return strings.TrimSpace(line[start:])
	}
	return ""
}
