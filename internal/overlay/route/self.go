package route

import (
	"slices"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/overlay"
)

// settleSelf decides what a site writes for self. Its builds may each give the workload another selector.
//
// Where the label transformer does that, and rewrites the workload's terms too, the site has the selector as it stands
// before the transformer. Otherwise it has what all the selectors share. But the resource's own selector stays
// wherever it picks the same pods as theirs and nothing would be gained by a change.
func (p *Plan) settleSelf(s *Site) {
	first := s.workloads[0]
	follows := overlay.RelabelsTerms(first.Object.Group(), first.Kind.Name)
	var written selector.Term
	if first.written != nil {
		written = first.written.Self
	}
	var before []selector.Term
	for _, w := range s.workloads {
		self := w.Self
		for _, label := range w.build.LabelsAfter(s.Piece) {
			if value, ok := w.Self.Get(label.Key).SingleValue(); follows && ok && value == label.Value {
				s.relabels = append(s.relabels, label)
				self = self.With(written.Get(label.Key))
			}
		}
		before = append(before, self)
	}
	s.relabels = xslices.Unique(s.relabels)
	if s.self = shared(before); len(s.self) == 0 {
		s.self = shared(xslices.Map(s.workloads, func(w *Workload) selector.Term { return w.Self }))
	}
	// What an operator's selectors share is no self: without the resource's name, it picks the pods of all that kind.
	if len(s.self) == 0 || first.Kind.Operator != nil {
		s.self = first.Self
	}
	rules := xslices.Filter(s.candidates, func(r *ir.Rule) bool { return r.Self != nil })
	if len(rules) == 0 || written == nil || slices.ContainsFunc(s.workloads, func(w *Workload) bool { return !picksAlike(written, w, p.neighbors[w.Namespace]) }) {
		return
	}
	plain := *s
	plain.self, plain.fixed = written, true
	if !follows || slices.ContainsFunc(rules, p.readSite(&plain).says) {
		s.self, s.fixed = written, true
	}
}

// shared returns what all the terms ask alike.
func shared(terms []selector.Term) selector.Term {
	return xslices.Filter(terms[0], func(r selector.Req) bool {
		return !slices.ContainsFunc(terms[1:], func(t selector.Term) bool { return !t.Get(r.Key).SubsetOf(r) })
	})
}

// picksAlike reports whether a selector picks, among some workloads, just what one's own does.
func picksAlike(other selector.Term, w *Workload, among []*Workload) bool {
	return other.ID() == w.Self.ID() || !slices.ContainsFunc(among, func(n *Workload) bool {
		return n.Namespace == w.Namespace && other.Matches(n.Labels) != w.Self.Matches(n.Labels)
	})
}
