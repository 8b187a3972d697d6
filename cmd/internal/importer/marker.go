package importer

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// site is an item in its document's tree.
type site struct {
	*item
	template *manifest.Template
}

func (s site) written() []manifest.Item {
	return xslices.Map(s.indexes, func(i int) manifest.Item { return s.template.Items[s.list][i] })
}

// marker adds marks to one document, and changes none of its data.
type marker struct {
	*driver.Document
	mark  manifest.Mark
	sites []site

	comments []edit.Edit
	unfolded map[tree.Node]tree.Value // flow collections, to be written in block style with marks
}

func newMarker(d *driver.Document, owner string) *marker {
	return &marker{Document: d, mark: manifest.MarkOf(owner), unfolded: map[tree.Node]tree.Value{}}
}

func (m *marker) add(t *manifest.Template, items []*item) {
	for _, it := range items {
		m.sites = append(m.sites, site{it, t})
	}
}

// findComments gives each item the comments that would mark it, if that is all that the document needs and no two
// workloads share an item. Each of those comments then leaves the data alone, whichever of the others are made.
func (m *marker) findComments() {
	if len(m.sites) == 0 || len(m.Tree.Aliases()) > 0 || len(m.Templates) > 1 && m.sharesItems() {
		return
	}
	comments := make([][]edit.Edit, len(m.sites))
	for i, s := range m.sites {
		before := len(m.comments)
		if s.skipReason == "" && m.markItem(s) != "" || len(m.unfolded) > 0 {
			return
		}
		comments[i] = m.comments[before:]
	}
	if _, ok := m.verifiedEdits(); ok {
		for i, s := range m.sites {
			s.comments, s.needsOnlyComments = comments[i], true
		}
	}
}

func (m *marker) sharesItems() bool {
	all := slices.Concat(xslices.Map(m.sites, site.written)...)
	return len(xslices.UniqueBy(all, func(written manifest.Item) tree.Node { return written.Node })) < len(all)
}

// markAll adds to the document's edits.
func (m *marker) markAll() (unmarked diag.List) {
	ruleless := map[tree.Node]bool{} // through an alias, such an item may be another workload's too
	for _, s := range m.sites {
		for _, written := range s.written() {
			ruleless[written.Node] = ruleless[written.Node] || s.skipReason != ""
		}
	}
	var marked []site
	for _, s := range m.sites {
		if s.skipReason != "" {
			continue
		}
		why := "an alias shares it with a workload where it gets no rule"
		if !slices.ContainsFunc(s.written(), func(written manifest.Item) bool { return ruleless[written.Node] }) {
			why = m.markItem(s)
		}
		if why == "" {
			marked = append(marked, s)
		} else {
			unmarked.Add(s.unmarked(why))
		}
	}
	if edits, ok := m.verifiedEdits(); ok {
		m.Edits = append(m.Edits, edits...)
	} else {
		unmarked.Add(xslices.Map(marked, func(s site) diag.Diagnostic {
			return s.unmarked("its document is laid out in a way that sclc cannot edit safely")
		})...)
	}
	return unmarked
}

func (s site) unmarked(why string) diag.Diagnostic {
	return code.Unmarked.Warning(s.at, "this gets a rule but no mark in %s: %s", s.workload, why).
		WithHelp("when you change or delete the rule, delete this by hand; or write it in plain block YAML, and import again")
}

// markItem returns why the item can have no mark, or "".
func (m *marker) markItem(s site) string {
	if m.Tree.JSON {
		return "JSON has no comments"
	}
	field, rest := s.template.ListPath(s.list)
	n, keys := s.template.Spec, slices.Concat(field, rest)
	if n.Target().IsFlow() {
		return "the pod spec is in flow style"
	}
	for i, key := range keys {
		inherited, _ := n.MergedEntry(key)
		if n = n.Get(key); n.Target().IsFlow() {
			if inherited.Exists() || m.hasAliases(n) {
				return "it is in flow style, and has to do with an alias"
			}
			return m.unfold(s, n, keys[:i+1], keys[i+1:])
		}
	}
	for _, written := range s.written() {
		m.addMark(n, written)
		// A node term in which some expression has the mark owns only those that have.
		if slices.ContainsFunc(written.Expressions, func(e manifest.Item) bool { return e.MarkAt.Source != nil }) {
			for _, e := range written.Expressions {
				m.addMark(written.Node.Get("matchExpressions"), e)
			}
		}
	}
	return ""
}

func (m *marker) addMark(list tree.Node, written manifest.Item) {
	if written.MarkAt.Source == nil {
		at := list.CommentPlace(written.Node).Start
		m.comments = append(m.comments, edit.Edit{Start: at, End: at, Text: " # " + string(m.mark)})
	}
}

func (m *marker) hasAliases(n tree.Node) bool {
	return slices.ContainsFunc(m.Tree.Aliases(), func(alias tree.Node) bool {
		return n.Contains(alias) || n.Contains(alias.Target()) || alias.Target().Contains(n)
	})
}

// unfold has a collection in flow style, which has no room for marks, written in block style.
// Some keys lead to it from the pod spec, and others from it to the item's list.
func (m *marker) unfold(s site, flow tree.Node, above, below []string) string {
	for range m.Tree.Comments(flow.Extent()) {
		return "it is in flow style, with comments that would have to move"
	}
	v, known := m.unfolded[flow]
	if !known {
		v = flow.Value()
		m.unfolded[flow] = v
		s.template.Patch.Key(above...).Set(v)
	}
	for _, key := range below {
		v = v.Get(key)
	}
	for _, i := range s.indexes {
		v.Items[i].Comment = string(m.mark) // the patch shares these items
	}
	return ""
}

// verifiedEdits returns the edits, and reports whether the document then parses to the data that it had.
func (m *marker) verifiedEdits() ([]edit.Edit, bool) {
	edits := slices.Clone(m.comments)
	if len(m.unfolded) > 0 {
		if faults := m.Patch.Resolve(m.Tree.Root()); len(faults) > 0 {
			return nil, false
		}
		edits = append(edits, m.Patch.Splice(m.Tree).Edits...)
	}
	edits = inOrder(edits)
	return edits, len(edits) == 0 || new(edit.Patch).Verify(m.Tree, edits)
}

// inOrder sorts edits, and makes one of those of an item that is shared.
func inOrder(edits []edit.Edit) []edit.Edit {
	slices.SortStableFunc(edits, func(a, b edit.Edit) int { return a.Start - b.Start })
	return slices.Compact(edits)
}
