package manifest

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Obstacle returns, as an error, what keeps a rule from being written into an operator's workload.
func (t *Template) Obstacle(r *ir.Rule) (diag.Diagnostic, bool) {
	if t.Kind.Operator == nil || t.Layout.Unproven {
		return diag.Diagnostic{}, false
	}
	for _, find := range []func(*ir.Rule) diag.Diagnostic{t.missingField, t.missingSelf, t.lostDefault, t.lostTerms, t.narrowedSpread} {
		if d := find(r); d.Code != "" {
			d.Related = append(d.Related, t.AppliedTo())
			return d, true
		}
	}
	return diag.Diagnostic{}, false
}

func (t *Template) missingField(r *ir.Rule) (d diag.Diagnostic) {
	if t.Layout.Fields[r.List().Field()] != nil {
		return d
	}
	return code.UnsupportedField.Error(r.At, "%s has no field for %q", t.Workload, r.Relation.Row().Keyword).WithHelp("%s", t.Layout.Lacks)
}

func (t *Template) missingSelf(r *ir.Rule) (d diag.Diagnostic) {
	const giveLabel = "give its pods a label of their own, under metadata.labels in their template"
	switch keys := kube.MatchLabelKeys(r.Relation.IsSpread()); {
	case r.Self == nil:
	case t.Self == nil:
		return code.NoSelf.Error(r.TargetAt, "%s lacks a name that its pods' labels are made from, so self is not known", t.Workload).
			WithHelp("give it the name, or aim the rule at a label of your own")
	case t.SelfByRevision && len(r.Self.Others) > 0:
		return code.NoSelf.Error(r.TargetAt, "no label that is known in advance selects just the pods of %s, so self cannot be listed with others", t.Workload).
			WithHelp(giveLabel + "; or write a rule for self alone")
	case t.SelfByRevision && t.Target.Version.Lacks(keys):
		return code.NoSelf.Error(r.TargetAt, "%s", t.Target.Version.Shortfall("self in "+t.String(), keys)).WithHelp(giveLabel)
	}
	return d
}

// lostDefault finds what the rule would displace and sclc cannot restate.
func (t *Template) lostDefault(r *ir.Rule) (d diag.Diagnostic) {
	if !t.KeepsDefaults[r.List()] {
		return d
	}
	slot, _ := t.slot(r.List())
	own := strings.Join(slices.Concat(t.Layout.Placement.Keys[max(len(t.Layout.Placement.Keys)-2, 0):], slot), ".")
	fault := func(at diag.Span, what, why string) diag.Diagnostic {
		return code.DisplacedDefault.Error(r.At, "this rule needs a %s in %s, which would replace %s that it inherits", own, t.Workload, what).
			WithRelated(at, "%s", why).WithHelp("copy the inherited %s into it by hand, and sclc adds the rule to that", own)
	}
	if t.base != nil {
		if lost := xslices.Filter(otherKeys(t.base.Spec), func(key tree.Node) bool { return !t.Spec.Get(key.Text()).Exists() }); len(lost) > 0 {
			return fault(lost[0].Span(), "the "+spell.List(xslices.Map(lost, tree.Node.Text), "and"), "sclc restates only placement")
		}
	}
	for _, inherited := range t.Defaults {
		if inherited.flaw != "" && slices.Contains(t.slotMates(r.List()), inherited.List()) {
			return fault(inherited.At, "a constraint", "sclc cannot restate this: "+inherited.flaw)
		}
	}
	return d
}

// Why node terms are lost, and what to do about it.
const (
	FirstTermsOnly = `joins only the first required node term of "all" with the first of an OSD`
	FirstTermsHelp = "keep to one term on each side, or set storage.onlyApplyOSDPlacement"
)

func (t *Template) lostTerms(r *ir.Rule) (d diag.Diagnostic) {
	inherited := t.joinedTerms()
	if inherited == nil || r.List() != ir.RequiredNodeAffinity || len(r.Selector) <= 1 && len(inherited.Selector) <= 1 {
		return d
	}
	return code.DisplacedDefault.Error(r.At, "with this rule %s would lose some of its nodes: %s "+FirstTermsOnly, t.Workload, t.Kind.Operator.Name).
		WithRelated(inherited.At, "it inherits these").WithHelp(FirstTermsHelp)
}

func (t *Template) narrowedSpread(r *ir.Rule) (d diag.Diagnostic) {
	for _, row := range t.Layout.Defaults {
		c := t.operatorDefault(row)
		if c == nil || !row.Narrows || !ReplacesDefault(&r.Constraint, c) || r.Self != nil && len(r.Self.Others) == 0 || r.Self == nil && r.Selector.SubsetOf(c.Selector) {
			continue
		}
		return code.DisplacedDefault.Error(r.At, "%s merges a spread per %s with its own, so in %s this would count only the pods with %s",
			c.Operator, ir.DomainNoun(c.TopologyKey), t.Workload, selector.Spelling{}.Set(c.Selector)).WithHelp("count self, or turn the operator's spread off")
	}
	return d
}
