package route

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/lower"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/edit"
)

// marked is a template read twice, which tells what an earlier compile has written into it.
type marked struct{ all, unmarked *manifest.Template }

// reread returns a copy of a template, with the constraints of all its items but those that have the mark.
func reread(t *manifest.Template, mark manifest.Mark) *manifest.Template {
	t = new(*t)
	t.Workload = new(*t.Workload)
	t.Constraints = nil
	t.ReadFields(mark)
	return t
}

func (p *Plan) readSite(s *Site) marked {
	var t *manifest.Template
	if s.Place != nil {
		t = s.Template(&edit.Patch{})
	} else {
		t = new(*s.workloads[0].written)
		t.Workload = new(*t.Workload)
	}
	s.Adapt(t)
	return marked{reread(t, ""), reread(t, p.Mark)}
}

// says reports whether the marked items say a rule, and the others do not.
func (m marked) says(r *ir.Rule) bool {
	bound := r.Bind(m.all.Workload, &ir.Log{})
	if bound == nil {
		return false
	}
	parts := r.Relabelled(bound, m.all.Workload)
	return impliesAll(m.all.Constraints, parts) && !impliesAll(m.unmarked.Constraints, parts)
}

func impliesAll(given, wanted []*ir.Constraint) bool {
	return !slices.ContainsFunc(wanted, func(c *ir.Constraint) bool { return !lower.Implies(given, c) })
}

// mayPick returns the rules that could pick a workload in a kustomization that is not built, which may give it
// a namespace, a longer name and more labels.
func (p *Plan) mayPick(w *ir.Workload) []*ir.Rule {
	isSettled := func(r selector.Req) bool {
		_, hasLabel := w.Labels.Get(r.Key)
		switch r.Key {
		case selector.KindField:
			return true
		case selector.NameField:
			return !slices.ContainsFunc(r.Values, func(name string) bool { return strings.Contains(name, w.Name) })
		}
		return hasLabel && !slices.ContainsFunc(p.tree.UnjudgedLabels, func(l selector.Label) bool { return l.Key == r.Key })
	}
	identity := w.Identity()
	return xslices.Filter(p.Program.Rules(), func(r *ir.Rule) bool {
		return slices.ContainsFunc(r.Primary, func(t selector.Term) bool { return ir.PickedBy(xslices.Filter(t, isSettled), identity) })
	})
}

// WithKept is for a workload of a file that is read by itself, though a kustomization may deploy it. To the rules that
// pick it, it adds those that it has from an earlier compile and that may pick it there.
func (p *Plan) WithKept(t *manifest.Template, picked []*ir.Rule, found *diag.List) []*ir.Rule {
	unmarked := reread(t, p.Mark)
	if !unmarked.HasStale() {
		return picked
	}
	m, said := marked{reread(t, ""), unmarked}, bindAll(picked, t.Workload)
	if impliesAll(slices.Concat(unmarked.Constraints, said), m.all.Constraints) { // which spares most workloads a search through all the rules
		return picked
	}
	for _, r := range xslices.Filter(p.mayPick(t.Workload), m.says) {
		if addsTo(said, r, t.Workload) {
			found.Add(keptUnjudged(r, t.Workload))
			picked = append(slices.Clip(picked), r)
		}
	}
	return slices.SortedFunc(slices.Values(picked), byNumber)
}

func bindAll(rules []*ir.Rule, w *ir.Workload) []*ir.Constraint {
	bound := xslices.Map(rules, func(r *ir.Rule) *ir.Constraint { return r.Bind(w, &ir.Log{}) })
	return xslices.Filter(bound, func(c *ir.Constraint) bool { return c != nil })
}

// addsTo reports whether a rule asks more of a workload than some constraints do. One that cannot be bound asks nothing.
func addsTo(said []*ir.Constraint, r *ir.Rule, w *ir.Workload) bool {
	c := r.Bind(w, &ir.Log{})
	return c != nil && !lower.Implies(said, c)
}

func byNumber(a, b *ir.Rule) int { return a.Number - b.Number }

func keptUnjudged(r *ir.Rule, w *ir.Workload) diag.Diagnostic {
	return code.PartialRule.Note(r.PrimaryAt, "this rule stays in %s, where an earlier compile wrote it: it may pick %s in a kustomization that is not built", w.At.File(), w).
		WithRelated(w.At, "defined here").WithHelp("if it is not meant for that workload, delete its marked item there")
}
