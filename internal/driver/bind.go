package driver

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/lower"
	"github.com/sclc/sclc/internal/yaml/tree"
)

func (l *loader) selects(w *ir.Workload) bool {
	return l.program != ir.NoRules && !w.Layout.NoPods && (len(l.selected) == 0 || slices.ContainsFunc(l.selected, w.IsNamed))
}

// pick finds the rules of a workload.
func (l *loader) pick(d *Document, t *Template) {
	if d.IsBuilt() || d.IsOfBuild() {
		l.pickInOverlay(d, t)
		return
	}
	if t.Selected = l.selects(t.Workload); t.Selected {
		t.Rules = l.program.Matching(t.Workload)
	}
	if d.File.isLoosePatch() && !t.IsDeclared || t.IsPatch && l.overlays != nil && l.overlays.Blind {
		l.pickForPatch(d, t)
	} else {
		l.noteSeemingPatch(d, t)
	}
	if t.Selected && d.File.member != nil && d.File.member.Unjudged {
		t.Rules = l.overlays.WithKept(t.Template, t.Rules, &d.Found)
	}
	for _, r := range t.Rules {
		d.matched = append(d.matched, r.Number)
	}
}

// bind gives a workload the constraints of its rules, and lowers them into the document's patch.
func (l *loader) bind(d *Document, t *Template) {
	if len(t.Rules) > 0 { // a duplicate key is reported later, and only if it lies on the way to a change
		d.reject(t, slices.DeleteFunc(t.faults, func(f tree.Fault) bool { return f.Cause == tree.DuplicateKey }))
	}
	log := &d.Log
	if d.IsBuilt() { // advice comes from the builds, which know the labels
		log = &ir.Log{}
		defer func() {
			d.Found.Add(xslices.Filter(log.Found, func(f diag.Diagnostic) bool { return f.Severity == diag.Error })...)
		}()
	}
	b := binder{Template: t.Template, nameKey: l.program.Spelling().NameKey, log: log}
	b.adaptHandWritten()
	b.warnOfLostTerms()
	defer b.adaptToPlatform()
	if !t.Selected || t.rejected {
		return
	}
	t.Recreated = len(t.Rules) > 0 && t.IsLivePod()
	if t.Kind.Operator != nil {
		l.bindOperated(d, t, b)
	} else {
		t.Outcome = l.merger.Merge(t.Template, b.bindAll(t.Rules), log)
	}
}

func (b binder) bindAll(rules []*ir.Rule) []lower.Bound {
	bound := make([]lower.Bound, 0, len(rules))
	b.Constraints = slices.Grow(b.Constraints, len(rules))
	for _, r := range rules {
		if c := b.bind(r); c != nil {
			bound = lower.AppendBound(bound, r, c, b.Workload)
			b.Constraints = append(b.Constraints, c)
		}
		if b.Kind.OnePerNode && excludesNodes(r) && isSweeping(r) {
			b.log.Found.Add(code.ConfinedDaemonSet.Warning(r.PrimaryAt, "this rule also confines %s, which is meant to run on every node", b.Workload).
				WithRelated(b.At, "defined here").WithHelp(`write "not kind(%s)" in the primary, or name the %[1]s if this is meant`, b.Kind.Name))
		}
	}
	return bound
}

func excludesNodes(r *ir.Rule) bool {
	return r.Requires(relation.PodAffinity) || r.Requires(relation.Spread) || r.Requires(relation.NodeAffinity) && !r.Selector.IsAll()
}

// isSweeping reports whether a rule applies to a workload that has none of the labels in its primary.
func isSweeping(r *ir.Rule) bool { return r.Primary.Matches(nil) }
