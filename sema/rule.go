package sema

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
)

var relations = map[ast.Op]struct {
	relation ir.Relation
	clauses  []ast.ClauseKind
}{
	ast.Near:      {ir.Near, []ast.ClauseKind{ast.Per, ast.In, ast.Same, ast.Other}},
	ast.Apart:     {ir.Apart, []ast.ClauseKind{ast.Per, ast.In, ast.Same, ast.Other}},
	ast.On:        {ir.On, nil},
	ast.Spread:    {ir.Spread, []ast.ClauseKind{ast.Per, ast.Same, ast.WithTainted}},
	ast.Max:       {ir.Spread, []ast.ClauseKind{ast.Per, ast.Same}},
	ast.Tolerates: {ir.Tolerate, nil},
}

// rule returns what a line says: one rule, one for each taint, or none after an error.
func (a *analyzer) rule(s *ast.Rule) []*ir.Rule {
	r := &ir.Rule{PrimaryAt: s.Primary.Where(), TargetAt: s.OpSpan}
	r.Origin, r.Relation, r.Preferred = &ir.Origin{At: s.Span, FromRule: true}, relations[s.Op].relation, s.Preferred
	r.At.Start = r.PrimaryAt.Start

	before := len(a.found)
	var primaryOK bool
	r.Primary, _, primaryOK = a.resolve(s.Primary, primaries)
	a.weight(s, r)
	clausesOK, targetOK := a.clauses(s, r), a.target(s, r)
	if extra := len(s.Taints) - 1; extra > 0 && primaryOK && !a.budget.Spend(extra*keepSteps*r.Primary.Size()) { // each is a rule
		a.found.Add(a.explain(selector.ErrBudget, r.At))
	}
	var tolerating []*ir.Rule
	for _, taint := range s.Taints {
		one := *r
		one.Toleration = a.toleration(taint)
		tolerating = append(tolerating, &one)
	}
	switch {
	case !primaryOK || !clausesOK || !targetOK || a.found[before:].HasErrors():
		return nil
	case s.Op == ast.Tolerates:
		return tolerating
	case r.Self == nil && !a.sayable(r):
		return nil
	}
	return []*ir.Rule{r}
}

func (a *analyzer) sayable(r *ir.Rule) bool {
	fault := r.CheckExpressible(&r.Constraint)
	if fault == nil && r.Preferred {
		if _, err := a.budget.Disjoint(r.Selector); err != nil {
			fault = new(a.explain(err, r.TargetAt))
		}
	}
	if fault != nil {
		a.found.Add(*fault)
	}
	return fault == nil
}

func (a *analyzer) weight(s *ast.Rule, r *ir.Rule) {
	keyword := s.Span.Source.Span(s.Span.Start, s.Span.Start+len("preferred"))
	switch {
	case !s.Preferred:
	case s.Op == ast.Max || s.Op == ast.Tolerates:
		help := `write "required:"`
		if s.Op == ast.Max {
			help += `, or "preferred: … spread" for a wish`
		}
		a.found.Add(code.InvalidRule.Error(keyword, "%q can only be required", s.Op).WithHelp("%s", help))
	case s.Op == ast.Spread && s.Weight != nil:
		a.found.Add(code.UnusedWeight.Warning(s.Weight.Span, "Kubernetes has no weight for a spread, so this one does nothing").WithHelp("remove the number"))
	case s.Op == ast.Spread:
	case s.Weight == nil:
		a.found.Add(code.InvalidNumber.Error(keyword, "a preferred %q needs a weight", s.Op).WithHelp("write one from 1 to 100 after the colon, as in preferred:50"))
	default:
		weight, _ := a.number(*s.Weight, "a weight", 1, 100)
		r.Weight = int32(weight)
	}
}

func (a *analyzer) target(s *ast.Rule, r *ir.Rule) (ok bool) {
	if r.Relation == ir.Spread {
		r.MaxSkew = 1
		if s.Count != nil {
			count, _ := a.number(*s.Count, "the number after "+string(s.Op), 1, math.MaxInt32)
			r.MaxSkew = int32(count)
		}
		if s.Op == ast.Max {
			r.MinDomains, r.IgnoreAffinity = ir.Cap, true
		}
		r.Self = &ir.SelfSplit{Own: selector.All()}
	}
	if s.Target == nil {
		return true
	}
	of := pods
	if s.Op == ast.On {
		of = nodes
	}
	r.TargetAt = s.Target.Where()
	r.Selector, r.Self, ok = a.resolve(s.Target, of)
	return ok
}

func (a *analyzer) clauses(s *ast.Rule, r *ir.Rule) bool {
	allowed, ok := relations[s.Op].clauses, true
	if allowed != nil {
		r.TopologyKey = a.per
	}
	r.HonorTaints = s.Op == ast.Spread
	if len(s.Clauses) > limit.TermKeys {
		a.found.Add(code.Limit.Error(s.Clauses[limit.TermKeys].Span, "the rule has more than %d clauses", limit.TermKeys).
			WithHelp("give the pods one label that says it all"))
		return false
	}
	for i, c := range s.Clauses {
		first := slices.IndexFunc(s.Clauses, func(other ast.Clause) bool { return other.Kind == c.Kind })
		switch {
		case !slices.Contains(allowed, c.Kind):
			a.found.Add(strayClause(s.Op, c))
		case first < i && (c.Kind == ast.Per || c.Kind == ast.In):
			a.found.Add(code.Redefined.Error(c.Span, "a rule takes one %q", c.Kind).WithRelated(s.Clauses[first].Span, "first given here").
				WithHelp(`write a rule for each key, or list namespaces as "in a, b"`))
		case c.Kind == ast.In:
			r.CrossNamespace = true
			r.Namespaces, _, ok = a.resolve(c.Namespaces, namespaces)
		case c.Kind == ast.WithTainted:
			r.HonorTaints = false
		case !a.validKey(c.Key):
		case c.Kind == ast.Per:
			r.TopologyKey = a.nodeKey(c.Key)
		case c.Kind == ast.Same:
			r.MatchLabelKeys = append(r.MatchLabelKeys, podKey(c.Key))
		default:
			r.MismatchLabelKeys = append(r.MismatchLabelKeys, podKey(c.Key))
		}
	}
	r.MatchLabelKeys, r.MismatchLabelKeys = ir.SortedKeys(r.MatchLabelKeys), ir.SortedKeys(r.MismatchLabelKeys)
	return ok
}

func podKey(w ast.Word) string {
	if w.Text == "revision" && !w.Quoted {
		return ir.Revision
	}
	return w.Text
}

func strayClause(op ast.Op, c ast.Clause) diag.Diagnostic {
	var takers []string
	for _, other := range []ast.Op{ast.Near, ast.Apart, ast.Spread, ast.Max} {
		if slices.Contains(relations[other].clauses, c.Kind) {
			takers = append(takers, `"`+string(other)+`"`)
		}
	}
	return code.InvalidRule.Error(c.Span, "%q takes no %q", op, c.Kind).WithHelp("remove it; it goes with %s", spell.List(takers, "and"))
}

func (a *analyzer) toleration(t ast.Taint) *corev1.Toleration {
	out := &corev1.Toleration{Operator: corev1.TolerationOpExists}
	if t.Key != nil && a.validKey(*t.Key) {
		out.Key = t.Key.Text
	}
	if t.Value != nil && a.validValue(*t.Value) {
		out.Operator, out.Value = corev1.TolerationOpEqual, t.Value.Text
	}
	if t.Effect != nil {
		effect, _ := spell.Within(3, t.Effect.Text, "NoSchedule", "PreferNoSchedule", "NoExecute")
		if out.Effect = corev1.TaintEffect(effect); spell.Distance(effect, t.Effect.Text) > 0 {
			fault := code.InvalidRule.Error(t.Effect.Span, "%s is not an effect of a taint", spell.Quote(t.Effect.Text)).WithHelp("did you mean %s?", effect)
			if effect == "" {
				fault = fault.WithHelp(`the effects are NoSchedule, PreferNoSchedule and NoExecute; a value follows "=", as in dedicated=db:NoSchedule`)
			}
			a.found.Add(fault)
			return out
		}
	}
	if t.Seconds != nil {
		seconds, _ := a.number(*t.Seconds, "the number of seconds", 0, math.MaxInt64)
		if out.TolerationSeconds = &seconds; out.Effect != corev1.TaintEffectNoExecute {
			a.found.Add(code.InvalidRule.Error(t.Span, `"for" says how long a pod may stay, which only a NoExecute taint limits`).
				WithHelp(`give the effect :NoExecute, or remove "for"`))
		}
	}
	return out
}
