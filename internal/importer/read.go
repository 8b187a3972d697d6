package importer

import (
	"iter"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/load"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/placement"
	"github.com/sclc/sclc/internal/selector"
	"github.com/sclc/sclc/internal/yamltree"
)

type workload struct {
	*placement.Workload
	items []*item
}

// item is one item of a placement list, or all the required node terms, which are one constraint.
type item struct {
	*placement.Constraint // nil only if it stays
	owner                 *workload
	list                  placement.List
	indexes               []int
	at                    diag.Span
	end                   int // of its last line, in the file

	pinned   bool // a rule may say it, but its text cannot make way for a marked copy
	relation relation
	comments []string
	stays    string // why it gets no rule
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

func placeOf(w *placement.Workload) place { return place{w.At.File(), w.Part, w.At.Start} }

func (im *importer) read() diag.List {
	var mutex sync.Mutex
	items := map[*placement.Workload][]*item{}
	project := im.load(im.manifests, func(d *load.Document) {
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
func readTemplate(doc *yamltree.Doc, t *manifest.Template, mark manifest.Mark) (items []*item) {
	foreign := func(given manifest.Item) bool { return given.Mark != "" && given.Mark != mark }
	for list := range placement.Lists {
		var terms []*item
		for i, given := range t.Items[list] {
			it := readItem(doc, t.Spec.Get(list.Path()...), list, given)
			it.indexes = []int{i}
			switch {
			case list == placement.RequiredNodes:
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

func readItem(doc *yamltree.Doc, parent yamltree.Node, list placement.List, given manifest.Item) *item {
	n := given.Node
	_, end := n.Range()
	it := &item{Constraint: given.Constraint, list: list, at: n.Span(), end: doc.Span(end, yamltree.LineEnd(doc.Text, end)).End}
	it.pinned = doc.JSON || parent.IsFlow() || n.IsAlias() || slices.ContainsFunc(doc.Aliases(), func(alias yamltree.Node) bool {
		return alias.Target().Contains(n) || n.Contains(alias.Target())
	})
	switch faults := strayKeys(list, n); {
	case len(faults) > 0:
		it.leave(faults[0].Message)
	case n.Get("matchFields").Len()+n.Get("preference", "matchFields").Len() > 0:
		it.leave("sclang has no matchFields")
	case given.Constraint == nil:
		it.leave("Kubernetes would refuse it")
	}
	return it
}

// strayKeys reports what a constraint leaves out of an item, such as a misspelt key, which would be lost with it.
func strayKeys(list placement.List, n yamltree.Node) diag.List {
	d := &yamltree.Decoder{Strict: true}
	switch list {
	case placement.RequiredNodes:
		yamltree.Decode(d, n, "a node term", &corev1.NodeSelectorTerm{})
	case placement.PreferredNodes:
		yamltree.Decode(d, n, "a preferred node term", &corev1.PreferredSchedulingTerm{})
	case placement.Tolerations:
		yamltree.Decode(d, n, "a toleration", &corev1.Toleration{})
	case placement.Spreads:
		yamltree.Decode(d, n, "a spread constraint", &corev1.TopologySpreadConstraint{})
	case placement.RequiredNear, placement.RequiredApart:
		yamltree.Decode(d, n, "a pod term", &corev1.PodAffinityTerm{})
	default:
		yamltree.Decode(d, n, "a preferred pod term", &corev1.WeightedPodAffinityTerm{})
	}
	return d.Found
}

// joinTerms makes one item of node terms: they are alternatives, so all go or none does.
func joinTerms(terms []*item) *item {
	all := &item{list: placement.RequiredNodes, at: terms[0].at, end: terms[len(terms)-1].end}
	var nodes selector.Set
	for i, term := range terms {
		all.indexes, all.pinned = append(all.indexes, i), all.pinned || term.pinned
		if all.leave(term.stays); all.stays == "" {
			nodes = append(nodes, term.Select...)
		}
	}
	if all.stays == "" {
		all.Constraint = terms[0].Selecting(nodes)
	}
	return all
}
