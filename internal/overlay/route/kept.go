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

// generated is isGenerated for a site.
func (p *Plan) generated(s *Site) func(*ir.Rule) bool {
	var t *manifest.Template
	if s.Place != nil {
		t = s.Template(&edit.Patch{})
	} else {
		t = blank(s.workloads[0].written)
	}
	s.Adapt(t)
	return p.isGenerated(t)
}

// blank returns a copy whose fields have not been read.
func blank(t *manifest.Template) *manifest.Template {
	t = new(*t)
	t.Workload = new(*t.Workload)
	t.Constraints = nil
	return t
}

// isGenerated returns a test of whether the marked items of a template say a rule, and its other items do not.
func (p *Plan) isGenerated(t *manifest.Template) func(*ir.Rule) bool {
	all, others := blank(t), blank(t)
	all.ReadFields("")
	others.ReadFields(p.Mark)
	return func(r *ir.Rule) bool {
		bound := r.Bind(all.Workload, &ir.Log{})
		if bound == nil {
			return false
		}
		parts := r.Relabelled(bound, all.Workload)
		return !slices.ContainsFunc(parts, func(c *ir.Constraint) bool { return !lower.Implies(all.Constraints, c) }) &&
			slices.ContainsFunc(parts, func(c *ir.Constraint) bool { return !lower.Implies(others.Constraints, c) })
	}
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
	if !p.wouldLose(t, picked) { // which spares most workloads a search through all the rules
		return picked
	}
	said := bindAll(picked, t.Workload)
	for _, r := range xslices.Filter(p.mayPick(t.Workload), p.isGenerated(t)) {
		if addsTo(said, r, t.Workload) {
			found.Add(keptUnjudged(r, t.Workload))
			picked = append(slices.Clip(picked), r)
		}
	}
	return slices.SortedFunc(slices.Values(picked), byNumber)
}

// wouldLose reports whether the marked items of a template say more than some rules do.
func (p *Plan) wouldLose(t *manifest.Template, rules []*ir.Rule) bool {
	others := blank(t)
	others.ReadFields(p.Mark)
	if !others.HasStale() {
		return false
	}
	all := blank(t)
	all.ReadFields("")
	left := append(others.Constraints, bindAll(rules, t.Workload)...)
	return slices.ContainsFunc(all.Constraints, func(c *ir.Constraint) bool { return !lower.Implies(left, c) })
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
