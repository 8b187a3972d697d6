package ir

import (
	"errors"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/ir/selector"
)

// IsConstant reports whether the rule is the same constraint on every workload.
func (r *Rule) IsConstant() bool {
	return r.Self == nil && len(r.MatchLabelKeys)+len(r.MismatchLabelKeys) == 0
}

// Bind returns the constraint that the rule puts on a workload, or nil after an error. Findings that are
// the same for many workloads have the same message, so that they are reported once.
func (r *Rule) Bind(w *Workload, found *diag.List) *Constraint {
	if r.IsConstant() {
		return &r.Constraint
	}
	report := func(d diag.Diagnostic) { found.Add(d.WithRelated(w.At, "applied to %s", w)) }
	if r.Self != nil && w.Self == nil {
		report(code.NoSelf.Error(r.TargetAt, "%s has neither a selector nor pod labels, so self would mean every pod", w).
			WithHelp("give its pods a label, or leave it out of the rule with \"and not name(%s)\"", w.Name))
		return nil
	}
	c, fault := r.With(w.Self)
	if fault != nil {
		report(*fault)
		return nil
	}
	if slices.Contains(c.MatchLabelKeys, Revision) || slices.Contains(c.MismatchLabelKeys, Revision) {
		if w.Kind.RevisionLabel == "" {
			report(code.NoRevision.Warning(r.At, "a workload that this rule applies to has no revision label, and gets the rule without it").
				WithHelp("only Deployments, StatefulSets, DaemonSets and Rollouts have revisions; narrow the rule with kind(…) if that matters"))
		} else if slices.Contains(c.MatchLabelKeys, Revision) && !c.Selector.Matches(w.Labels) {
			report(r.foreignRevision())
		}
		c.MatchLabelKeys, c.MismatchLabelKeys = withRevision(c.MatchLabelKeys, w.Kind.RevisionLabel), withRevision(c.MismatchLabelKeys, w.Kind.RevisionLabel)
	}
	if fault := r.dropPinnedKeys(c, w.Label); fault != nil {
		report(*fault)
		return nil
	}
	return c
}

// BindSymbolic is Bind for a pod of which only a term is known, and which is its own self. It returns nil
// where the rule cannot be worked out.
func (r *Rule) BindSymbolic(pod selector.Term, found *diag.List) *Constraint {
	if r.IsConstant() {
		return &r.Constraint
	}
	self := pod.OnLabels()
	if _, named := self.Anchor(); !named && r.Self != nil {
		return nil
	}
	c, fault := r.With(self)
	if fault != nil {
		found.Add(*fault)
		return nil
	}
	if slices.Contains(c.MatchLabelKeys, Revision) && !c.Selector.Meets(self) {
		found.Add(r.foreignRevision())
	}
	// A pod whose value for a key is unknown may well be the one that the selector pins.
	unknown := func(key string) bool { _, known := self.Get(key).Only(); return !known && pins(c.Selector, key) }
	if !slices.ContainsFunc(c.MatchLabelKeys, unknown) {
		if fault := r.dropPinnedKeys(c, self.Get); fault != nil {
			found.Add(*fault)
		}
	}
	return c
}

func (r *Rule) foreignRevision() diag.Diagnostic {
	return code.PointlessRevision.Warning(r.At, `"same revision" matches only pods with this workload's own hash, which another workload's pods never have`).
		WithHelp(`remove "same revision", or aim the rule at self`)
}

// With returns a copy of the rule's constraint in which self is the given term.
func (r *Rule) With(self selector.Term) (*Constraint, *diag.Diagnostic) {
	if r.Self == nil {
		return r.WithSelector(r.Selector), nil
	}
	pods, err := r.Self.resolve(selector.Set{self})
	if err != nil {
		return nil, new(Explain(err, r.TargetAt))
	}
	c := r.WithSelector(pods)
	return c, r.CheckExpressible(c)
}

func (s *SelfSplit) resolve(self selector.Set) (selector.Set, error) {
	own, err := self.And(s.Own)
	if err != nil || len(s.Others) == 0 {
		return own, err
	}
	if s.Others.Within(s.Own) {
		return selector.Or(own, s.Others)
	}
	others, err := self.Not()
	if err == nil {
		others, err = others.And(s.Others)
	}
	if err != nil {
		return nil, err
	}
	return selector.Or(own, others)
}

func withRevision(keys []string, label string) []string {
	if !slices.Contains(keys, Revision) {
		return keys
	}
	keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return key == Revision })
	if label != "" {
		keys = SortedKeys(append(keys, label))
	}
	return keys
}

func pins(pods selector.Set, key string) bool {
	return !slices.ContainsFunc(pods, func(t selector.Term) bool { _, one := t.Get(key).Only(); return !one })
}

// dropPinnedKeys deals with a key after "same" that is also in the selector, which Kubernetes refuses on the pod.
func (r *Rule) dropPinnedKeys(c *Constraint, label func(string) selector.Req) *diag.Diagnostic {
	for _, key := range c.MatchLabelKeys {
		if slices.Contains(c.MismatchLabelKeys, key) {
			return new(code.KeyInSelector.Error(r.At, `no pod has both the same and another %s`, key).WithHelp(`keep "same" or "other"`))
		}
		if !c.Selector.Names(key) {
			continue
		}
		own := label(key)
		if _, known := own.Only(); !known || !c.Selector.Within(selector.Of(own)) {
			return new(code.KeyInSelector.Error(r.At, `%s is both in the selector and after "same", which Kubernetes refuses`, key).
				WithHelp(`take %s out of the selector: "same %s" already asks for the pod's own value`, key, key))
		}
		c.MatchLabelKeys = slices.DeleteFunc(slices.Clone(c.MatchLabelKeys), func(k string) bool { return k == key })
	}
	return nil
}

// CheckExpressible reports a constraint that Kubernetes has no words for.
func (r *Rule) CheckExpressible(c *Constraint) *diag.Diagnostic {
	oneTerm := c.Requires(Near) || c.Relation == Spread
	switch {
	case len(c.Selector) == 0:
		return new(Empty(r.TargetAt))
	case c.Relation == Spread && c.Selector.IsAll():
		return new(code.Inexpressible.Error(r.TargetAt, "Kubernetes counts no pods at all for a spread over every pod").
			WithHelp(`name a label that the pods share, as in "of app:*"`))
	case oneTerm && len(c.Selector) > 1:
		help := "give the pods a label that they share, and select by that"
		if c.Relation == Near {
			help += "; or make the rule preferred"
		}
		return new(code.Inexpressible.Error(r.TargetAt, `Kubernetes cannot say "or" between different labels here: the rule takes a single selector`).WithHelp("%s", help))
	case oneTerm && len(NamespacePieces(c.Namespaces)) > 1:
		return new(code.Inexpressible.Error(r.At, `Kubernetes cannot say "or" between different namespace labels in a required "&"`).
			WithHelp("list the namespaces by name, give them a label that they share, or make the rule preferred"))
	}
	return nil
}

// Empty reports a selector that nothing can match.
func Empty(at diag.Span) diag.Diagnostic {
	return code.EmptySelector.Error(at, "nothing can match this selector").
		WithHelp(`a label has one value, and "and" asks for all of its parts at once; write a comma for "or"`)
}

// TooMany reports that more rules apply to one workload than may, at one of them.
func TooMany(one *Rule) diag.Diagnostic {
	return code.Limit.Error(one.PrimaryAt, "more than %d rules apply to one workload, this among them", limit.WorkloadRules).
		WithHelp(`narrow the primaries, or join rules into one with a list, as in "a ^ b, c"; each tolerated taint counts as a rule`)
}

// Explain words a failure of the selector algebra.
func Explain(err error, at diag.Span) diag.Diagnostic {
	if errors.Is(err, selector.ErrNegation) {
		return code.Inexpressible.Error(at, `this needs the opposite of a comparison, and Kubernetes has none: a node without the label fails both ">" and "<"`).
			WithHelp(`write the comparison that you mean, as in "cores < 8, not cores:*"; give each preferred comparison a rule of its own`)
	}
	if errors.Is(err, selector.ErrTooWide) {
		return code.Limit.Error(at, "this asks about more than %d labels at once", limit.TermKeys).
			WithHelp("give the pods or nodes one label that says it all, and select by that")
	}
	if errors.Is(err, selector.ErrBudget) {
		return code.Limit.Error(at, "the selectors up to here take more than %d steps to multiply out", limit.SelectorSteps).
			WithHelp("use fewer and shorter lists of alternatives: give the pods or nodes a label that they share")
	}
	return code.Limit.Error(at, "this multiplies out to more than %d alternatives", limit.Terms).
		WithHelp("give the pods or nodes a label that they share, and select by that")
}
