package route

import (
	"slices"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/overlay"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Site is where rules can be written: a workload in a resource, or one list in a patch.
type Site struct {
	*overlay.Piece
	Place *overlay.Place // nil in a resource
	List  ir.List        // of a patch

	Selected bool
	Rules    []*ir.Rule

	workloads  []*Workload // that are made from it
	candidates []*ir.Rule  // that may be meant for one of them
	kept       []*ir.Rule  // those that its marked items say
	self       selector.Term
	relabels   selector.Labels // that the label transformer puts in its matchLabels
	fixed      bool            // self does not follow the transformer
}

type siteKey struct {
	node tree.Node
	part string // of a resource; in a patch, the keys from the node to the list
}

// Template returns the list of a patch as a workload that has only that list. The edit is the document's.
func (s *Site) Template(document *edit.Patch) *manifest.Template {
	first := s.workloads[0]
	w := *first.Workload
	w.Constraints, w.Overlay = nil, ""
	path, _ := s.Place.Holder.Path()
	t := &manifest.Template{
		Workload: &w, Object: &manifest.Object{Node: s.Node, Patch: document}, Spec: s.Place.Holder, Patch: document.At(path),
		Only: &manifest.ListPlace{List: s.List, Keys: s.Place.Keys, OneTerm: first.KeepsOneTerm()}, KeepsDefaults: first.KeepsDefaults,
	}
	t.Only.Restated = xslices.Filter(first.Restated(first.Matching), func(c *ir.Constraint) bool { return c.List() == s.List })
	// An operation needs its value. And without its list, a patch would let in the items that it has kept out so far.
	t.Patch.KeepIfEmpty()
	if s.Node.Kind() == tree.List && s.Place.Keys[0] == "value" {
		t.Patch.Key("value").KeepIfEmpty()
	}
	// keep takes a depth in the path from the placement to the list.
	keep := func(depth int) {
		if depth += len(s.Place.Keys) - len(slices.Concat(first.ListPath(s.List))); depth > 0 {
			t.Patch.Key(s.Place.Keys[:depth]...).KeepIfEmpty()
		}
	}
	if first.written == nil { // the patch makes this part
		keep(-len(first.Layout.Placement.Keys))
	}
	for _, slot := range first.Displacing {
		if path := slices.Concat(first.ListPath(s.List)); len(slot) <= len(path) && slices.Equal(slot, path[:len(slot)]) {
			keep(len(slot))
		}
	}
	hides := func(w *Workload) bool { return w.written != nil && len(w.written.Items[s.List]) > 0 }
	if s.Place.Effect == overlay.Replaces && s.List != ir.RequiredNodeAffinity && !first.KeepsDefaults[s.List] && slices.ContainsFunc(s.workloads, hides) {
		t.ListPatch(s.List).KeepIfEmpty()
	}
	return t
}

// Adapt has a template mean by self, and by matchLabels, what the builds will make of them.
func (s *Site) Adapt(t *manifest.Template) {
	t.IsPatch, t.Self, t.Relabels, t.FixedSelf = false, s.self, s.relabels, s.fixed
}

// survey finds the rules that may be meant for a site, and those of them that it has.
func (p *Plan) survey(s *Site) {
	s.Selected = !s.File.Excluded && slices.ContainsFunc(s.workloads, func(w *Workload) bool { return w.Selected })
	for _, w := range s.workloads {
		s.candidates = append(s.candidates, w.Matching...)
		if w.written != nil && w.Selected {
			s.candidates = append(s.candidates, p.Program.Matching(w.written.Workload)...)
		}
		if w.Selected && s.File.Unjudged {
			s.candidates = append(s.candidates, p.mayPick(w.Workload)...)
		}
	}
	s.candidates = xslices.Filter(xslices.Unique(s.candidates), func(r *ir.Rule) bool { return s.Place == nil || r.List() == s.List })
	slices.SortFunc(s.candidates, byNumber)
	p.settleSelf(s)
	if len(s.candidates) > 0 {
		s.kept = xslices.Filter(s.candidates, p.readSite(s).says)
	}
}

// assign gives a site its rules, once all are surveyed. It keeps those that it has: that is how it is deployed now, and
// to change it would restart pods. It gains none that would add nothing to any build.
func (s *Site) assign() {
	s.Rules = xslices.Filter(s.candidates, func(r *ir.Rule) bool {
		lacks := func(w *Workload) bool { return slices.Contains(w.Matching, r) && !w.keeps(r) }
		return slices.Contains(s.kept, r) || s.mayHold(r) && slices.ContainsFunc(s.workloads, lacks)
	})
}

// mayHold reports whether a rule picks all that would get it from the site. A patch whose items are merged with the
// others takes only what no site before it can.
func (s *Site) mayHold(r *ir.Rule) bool {
	reached := s.reached(r.List())
	if len(reached) == 0 && s.Place == nil { // for the overlays to come
		reached = s.workloads
	}
	if len(reached) == 0 || slices.ContainsFunc(reached, func(w *Workload) bool { return !slices.Contains(w.Matching, r) }) {
		return false
	}
	return s.Place == nil || s.Place.Effect == overlay.Replaces || slices.ContainsFunc(reached, func(w *Workload) bool {
		sources := w.sources[r.List()]
		return !slices.ContainsFunc(sources[slices.Index(sources, s)+1:], func(earlier *Site) bool { return earlier.mayHold(r) })
	})
}

// passedBy returns the workloads that would get a rule from the site, though it does not pick them.
func (s *Site) passedBy(r *ir.Rule) []*Workload {
	return xslices.Filter(s.reached(r.List()), func(w *Workload) bool { return !slices.Contains(w.Matching, r) })
}

// reached returns the workloads in whose builds no later patch replaces the site's list.
func (s *Site) reached(list ir.List) []*Workload {
	return xslices.Filter(s.workloads, func(w *Workload) bool { return slices.Contains(w.sources[list], s) })
}
