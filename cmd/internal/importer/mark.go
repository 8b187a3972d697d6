package importer

import (
	"context"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
	"github.com/sclc/sclc/sema"
)

// location identifies a workload when its file is read a second time.
type location struct {
	file, part string
	offset     int
}

func locationOf(w *ir.Workload) location { return location{w.At.File(), w.Part, w.At.Start} }

// mark returns the manifests with a mark on each imported item, and a warning for each that cannot have one.
func (im *importer) mark(ctx context.Context) ([]sema.Manifest, diag.List, error) {
	workloads := map[location]*workload{}
	for _, w := range im.workloads {
		if w.Overlay == "" {
			workloads[locationOf(w.Workload)] = w
		}
	}
	var unmarked driver.Collector[diag.Diagnostic]
	project, err := im.load(ctx, driver.Pass{Edits: true, AfterBind: func(d *driver.Document) {
		m := marker{Document: d, mark: manifest.MarkOf(im.opts.Owner)}
		for _, t := range d.Templates {
			var items []*item
			if d.IsBuilt() {
				items = im.writtenItems(t.Template)
			} else if w := workloads[locationOf(t.Workload)]; w != nil { // or its file is passed over
				items = w.items
			}
			for _, it := range items {
				m.sites = append(m.sites, site{it, t.Template})
			}
		}
		unmarked.Add(d, m.markAll()...)
	}})
	if err != nil {
		return nil, nil, err
	}
	edited := map[string][]byte{}
	for _, f := range xslices.Filter(project.Files, func(f *driver.File) bool { return len(f.Edits) > 0 }) {
		edited[f.Name] = f.Edited()
	}
	marked := xslices.Map(im.manifests, func(m sema.Manifest) sema.Manifest {
		if data, ok := edited[m.Name]; ok {
			m.Data = data
		}
		return m
	})
	return marked, unmarked.All(project), nil
}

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

func (m *marker) markAll() (unmarked diag.List) {
	ruleless := map[tree.Node]bool{} // through an alias, such an item may be another workload's too
	for _, s := range m.sites {
		for _, written := range s.written() {
			ruleless[written.Node] = ruleless[written.Node] || s.skipReason != ""
		}
	}
	var marked []site
	m.unfolded = map[tree.Node]tree.Value{}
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
	if len(m.comments)+len(m.unfolded) > 0 && !m.write() {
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

// write makes the edits, if the document then parses to the data that it had.
func (m *marker) write() bool {
	edits := m.comments
	if len(m.unfolded) > 0 {
		if faults := m.Patch.Resolve(m.Tree.Root()); len(faults) > 0 {
			return false
		}
		edits = append(edits, m.Patch.Splice(m.Tree).Edits...)
	}
	slices.SortStableFunc(edits, func(a, b edit.Edit) int { return a.Start - b.Start })
	edits = slices.Compact(edits) // of an item that an alias shares
	if !new(edit.Patch).Verify(m.Tree, edits) {
		return false
	}
	m.Edits = append(m.Edits, edits...)
	return true
}
