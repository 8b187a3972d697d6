package importer

import (
	"iter"
	"slices"
	"sync"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

type workload struct {
	*ir.Workload
	items []*item
}

// item is one item of a placement list, or all the required node terms, which are one constraint.
type item struct {
	*ir.Constraint // nil only if it stays
	owner          *workload
	list           ir.List
	indexes        []int
	at             diag.Span
	end            int // of its last line, in the file

	pinned    bool // a rule may say it, but its text cannot make way for a marked copy
	predicate predicate
	comments  []string
	stays     string // why it gets no rule
}

// leave keeps the item out of the rules, for the first reason given.
func (it *item) leave(why string) {
	if it.stays == "" {
		it.stays = why
	}
}

// taken yields the items that get a rule.
func (w *workload) taken() iter.Seq[*item] {
	return func(yield func(*item) bool) {
		for _, it := range w.items {
			if it.stays == "" && !yield(it) {
				return
			}
		}
	}
}

// place finds a workload again when its file is read a second time.
type place struct {
	file, part string
	offset     int
}

func placeOf(w *ir.Workload) place { return place{w.At.File(), w.Part, w.At.Start} }

func (im *importer) read() diag.List {
	var mutex sync.Mutex
	items := map[*ir.Workload][]*item{}
	project := im.load(im.manifests, func(d *driver.Document) {
		for _, o := range d.Objects {
			for _, t := range o.Templates {
				read := readTemplate(d.Tree, t, manifest.MarkOf(im.opts.Owner))
				mutex.Lock()
				items[t.Workload] = read
				mutex.Unlock()
			}
		}
	})
	im.byPlace = map[place]*workload{}
	for _, loaded := range project.Workloads {
		w := &workload{loaded, items[loaded]}
		for _, it := range w.items {
			it.owner = w
		}
		im.workloads, im.byPlace[placeOf(loaded)] = append(im.workloads, w), w
	}
	return project.Found
}

// readTemplate takes what bears the mark too, since a compile of the new rules would drop it.
func readTemplate(doc *tree.Doc, t *manifest.Template, mark manifest.Mark) (items []*item) {
	foreign := func(given manifest.Item) bool { return given.Mark != "" && given.Mark != mark }
	for list := range ir.Lists {
		var terms []*item
		for i, given := range t.Items[list] {
			it := readItem(doc, t, list, given)
			it.indexes = []int{i}
			switch {
			case list == ir.RequiredNodeAffinity:
				if terms = append(terms, it); foreign(given) || slices.ContainsFunc(given.Expressions, foreign) {
					it.leave("another owner's rules have a share in these node terms")
				}
			case !foreign(given):
				items = append(items, it)
			}
		}
		if len(terms) > 0 {
			items = append(items, joinTerms(terms))
		}
	}
	return items
}

func readItem(doc *tree.Doc, t *manifest.Template, list ir.List, given manifest.Item) *item {
	field, rest := list.Path(t.Layout)
	parent := t.Spec.Get(field...).Get(rest...)
	n := given.Node
	_, end := n.Range()
	it := &item{Constraint: given.Constraint, list: list, at: n.Span(), end: doc.Span(end, tree.LineEnd(doc.Text, end)).End}
	it.pinned = doc.JSON || parent.IsFlow() || n.IsAlias() || slices.ContainsFunc(doc.Aliases(), func(alias tree.Node) bool {
		return alias.Target().Contains(n) || n.Contains(alias.Target())
	})
	switch faults := t.UnreadKeys(list, n); {
	case len(faults) > 0:
		it.leave(faults[0].Message)
	case n.Get("matchFields").Len()+n.Get("preference", "matchFields").Len() > 0:
		it.leave("sclang has no matchFields")
	case given.Constraint == nil:
		it.leave("Kubernetes would refuse it")
	}
	return it
}

// joinTerms makes one item of node terms: they are alternatives, so all go or none does.
func joinTerms(terms []*item) *item {
	all := &item{list: ir.RequiredNodeAffinity, at: terms[0].at, end: terms[len(terms)-1].end}
	var nodes selector.Set
	for i, term := range terms {
		all.indexes, all.pinned = append(all.indexes, i), all.pinned || term.pinned
		if all.leave(term.stays); all.stays == "" {
			nodes = append(nodes, term.Selector...)
		}
	}
	if all.stays == "" {
		all.Constraint = terms[0].WithSelector(nodes)
	}
	return all
}
