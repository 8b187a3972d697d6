package driver

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/lower"
	"github.com/sclc/sclc/internal/manifest"
)

// bindOperated is the part of bind that is for the workload of an operator.
func (l *loader) bindOperated(d *Document, t *Template, b binder) {
	inherits := t.Inherits(t.Rules, l.program)
	if !inherits {
		t.Rules = xslices.Filter(t.Rules, func(r *ir.Rule) bool { return !reportObstacle(d, t, r, b.log) })
	}
	bound := b.bindAll(t.Rules)
	for _, own := range bound {
		t.Constraints = slices.DeleteFunc(t.Constraints, func(c *ir.Constraint) bool { return noteReplaced(t, own.Constraint, c, b.log) })
	}
	if inherits {
		t.Outcome = l.merger.Merge(t.Template, nil, b.log)
		return
	}
	restated := xslices.Filter(t.Restated(t.Rules), func(c *ir.Constraint) bool {
		return !slices.ContainsFunc(bound, func(own lower.Bound) bool { return own.ID() == c.ID() })
	})
	t.Outcome = l.merger.Merge(t.Template, append(bound, xslices.Map(restated, lower.Restate)...), b.log)
	if t.LacksBase() {
		reportMissingBase(t, b.log)
	}
	if !t.Outcome.Changed() || t.HasStale() {
		return
	}
	if len(restated) > 0 {
		note := code.DisplacedDefault.Note(t.At, "the fields that the rules add to %s would replace constraints that it has by default, so those are written too", t.Workload)
		for _, c := range xslices.Filter(restated, func(c *ir.Constraint) bool { return c.Operator == "" }) {
			note = note.WithRelated(c.At, "a copy of this, which each compile brings up to date")
		}
		b.log.Found.Add(note.WithHelp("to do without them, write that field yourself, as {} if need be"))
	}
	if i := slices.IndexFunc(t.Rules, t.isSweptBy); i >= 0 {
		b.log.Found.Add(code.SweepsOperator.Note(t.Rules[i].PrimaryAt, "this rule also reaches %s/%s, whose operator will restart its pods", t.Kind.Name, t.Name).
			WithRelated(t.At, "defined here").WithHelp(`to leave such resources out, add "and not kind(%s)" to the primary`, t.Kind.Name))
	}
}

// isSweptBy reports whether a rule picks the workload for no more than its namespace.
func (t *Template) isSweptBy(r *ir.Rule) bool {
	return isSweeping(r) || r.Primary.Matches(selector.Labels{{Key: selector.NamespaceField, Value: t.Namespace}})
}

// reportObstacle reports whether a rule cannot be written. That is an error only if the rule is aimed at this workload:
// the release passed operators by, and a rule for a whole resource still holds for its other parts.
func reportObstacle(d *Document, t *Template, r *ir.Rule, log *ir.Log) bool {
	fault, found := t.Obstacle(r)
	if !found {
		return false
	}
	takesIt := func(other *Template) bool {
		if other.Object != t.Object || !slices.Contains(other.Rules, r) {
			return false
		}
		_, refuses := other.Obstacle(r)
		return !refuses
	}
	if t.isSweptBy(r) || fault.Code == string(code.UnsupportedField) && slices.ContainsFunc(d.Templates, takesIt) {
		fault.Severity = diag.Warning
		fault.Message += "; the rule is left out there"
	}
	log.Found.Add(fault)
	return true
}

// noteReplaced reports whether a rule's constraint takes the place of one that the operator adds, and warns if that loosens it.
func noteReplaced(t *Template, own, added *ir.Constraint, log *ir.Log) bool {
	if !manifest.ReplacesDefault(own, added) {
		return false
	}
	if !added.Preferred && (own.Preferred || own.MaxSkew > added.MaxSkew || !own.Selector.SubsetOf(added.Selector) && !own.Selector.Covers(t.Self)) {
		log.Found.Add(code.DisplacedDefault.Warning(own.At, "this replaces the required spread per %s that %s gives %s", ir.DomainNoun(own.TopologyKey), added.Operator, t.Workload).
			WithRelated(t.At, "defined here").WithHelp("make the rule a required spread of self, or leave the workload out of it"))
	}
	return true
}

func reportMissingBase(t *Template, log *ir.Log) {
	link := t.Kind.Link
	switch {
	case len(t.Outcome.Removed) > 0:
		log.Found.Add(code.DisplacedDefault.Error(t.Outcome.Removed[0].Node.Span(), "this would be removed, but may be a copy of what %s inherits from its %s, which is not among the inputs", t.Workload, link.Kind).
			WithHelp("name the file of the %s too", link.Kind))
	case t.Outcome.Changed():
		log.Found.Add(code.DisplacedDefault.Warning(t.At, "the placement written into %s replaces the whole pod template of its %s, which is not among the inputs", t.Workload, link.Kind).
			WithHelp("name the file of the %s too, and sclc keeps its constraints", link.Kind))
	}
}

// warnOfLostTerms tells of hand-written node terms that the operator drops.
func (b binder) warnOfLostTerms() {
	for _, c := range b.LostTerms {
		b.log.Found.Add(code.DisplacedDefault.Warning(c.At, "only the first of these terms counts for %s: %s "+manifest.FirstTermsOnly, b.Workload, b.Kind.Operator.Name).
			WithHelp(manifest.FirstTermsHelp))
	}
}
