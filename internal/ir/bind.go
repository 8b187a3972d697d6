package ir

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// IsConstant reports whether the rule is the same constraint on every workload.
func (r *Rule) IsConstant() bool {
	return r.Self == nil && len(r.MatchLabelKeys)+len(r.MismatchLabelKeys) == 0
}

// Bind returns the constraint that the rule puts on a workload, or nil after an error. Findings that are
// the same for many workloads have the same message, so that they are reported once.
func (r *Rule) Bind(w *Workload, log *Log) *Constraint {
	if r.IsConstant() {
		return &r.Constraint
	}
	before := len(log.Found)
	c := r.bind(w, log)
	for i := before; i < len(log.Found); i++ {
		log.Found[i].Related = append(log.Found[i].Related, w.AppliedTo())
	}
	return c
}

func (r *Rule) bind(w *Workload, log *Log) *Constraint {
	if r.Self != nil && w.Self == nil {
		log.Found.Add(code.NoSelf.Error(r.TargetAt, "%s has neither a selector nor pod labels, so self would mean every pod", w).
			WithHelp("give its pods a label, or leave it out of the rule with \"and not name(%s)\"", w.Name))
		return nil
	}
	self := w.Self
	if r.PicksWhole(w) {
		self = w.Whole.Self
	}
	c := r.withSelf(self, log)
	if c == nil {
		return nil
	}
	if r.Self != nil && w.SelfByRevision && !slices.Contains(c.MatchLabelKeys, Revision) {
		c.MatchLabelKeys = append(slices.Clip(c.MatchLabelKeys), Revision)
	}
	sameRevision := slices.Contains(c.MatchLabelKeys, Revision)
	label, key := w.Kind.RevisionLabel, w.Kind.RevisionKey()
	lacksLabel := func(keys []string) bool {
		return slices.Contains(keys, Revision) && (label == "" || key != label && !slices.Contains(keys, label))
	}
	if lacksLabel(c.MatchLabelKeys) || lacksLabel(c.MismatchLabelKeys) {
		log.Found.Add(r.noRevision(w.Kind))
	} else if sameRevision && !c.Selector.Matches(w.Labels) {
		log.Found.Add(r.foreignRevision())
	}
	c.MatchLabelKeys = withRevision(c.MatchLabelKeys, key)
	c.MismatchLabelKeys = withRevision(c.MismatchLabelKeys, key)
	if !r.dropPinnedKeys(c, new(kube.Exactly(w.Labels)).Get, log) {
		return nil
	}
	return c
}

// BindSymbolic is Bind for a pod of which only a term is known. That term is then what self means.
// It returns nil where the constraint cannot be worked out.
func (r *Rule) BindSymbolic(pod selector.Term, log *Log) *Constraint {
	if r.IsConstant() {
		return &r.Constraint
	}
	self := pod.WithoutFields()
	if _, named := self.Anchor(); !named && r.Self != nil {
		return nil
	}
	c := r.withSelf(self, log)
	if c == nil {
		return nil
	}
	if slices.Contains(c.MatchLabelKeys, Revision) && !c.Selector.Intersects(self) {
		log.Found.Add(r.foreignRevision())
	}
	// A pod whose value for a key is unknown may well have the one that the selector pins.
	mayBePinned := func(key string) bool {
		_, known := self.Get(key).SingleValue()
		return !known && pins(c.Selector, key)
	}
	if !slices.ContainsFunc(c.MatchLabelKeys, mayBePinned) {
		r.dropPinnedKeys(c, self.Get, log)
	}
	return c
}

func (r *Rule) noRevision(kind *kube.Kind) diag.Diagnostic {
	if kind.Alone != nil {
		return code.NoRevision.Warning(r.At, `a %s runs a pod template that this rule applies to, and "revision" does not tell its pods apart`, kind.Link.Kind).
			WithHelp(`name its label too, as in "same %s"`, kind.RevisionLabel)
	}
	return code.NoRevision.Warning(r.At, "a workload that this rule applies to has no revision label, and gets the rule without it").
		WithHelp(`narrow the rule with kind(…) if that matters; or name the label that tells its revisions apart, as in "same pod-template-hash"`)
}

func (r *Rule) foreignRevision() diag.Diagnostic {
	return code.PointlessRevision.Warning(r.At, `"same revision" matches only pods with this workload's own hash, which another workload's pods never have`).
		WithHelp(`remove "same revision", or aim the rule at self`)
}

// withSelf returns a copy of the rule's constraint in which self is the given term, or nil after an error.
func (r *Rule) withSelf(self selector.Term, log *Log) *Constraint {
	if r.Self == nil {
		return r.WithSelector(r.Selector)
	}
	pods, err := r.Self.resolve(selector.Set{self})
	if err != nil {
		log.SelectorError(err, r.TargetAt)
		return nil
	}
	c := r.WithSelector(pods)
	if !r.CheckExpressible(c, log) {
		return nil
	}
	return c
}

func (s *SelfSplit) resolve(self selector.Set) (selector.Set, error) {
	own, err := self.And(s.Own)
	if err != nil || len(s.Others) == 0 {
		return own, err
	}
	if s.Others.SubsetOf(s.Own) {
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
	keys = xslices.Filter(keys, func(key string) bool { return key != Revision })
	if label != "" {
		keys = xslices.SortedUnique(append(keys, label))
	}
	return keys
}

func pins(pods selector.Set, key string) bool {
	return !slices.ContainsFunc(pods, func(t selector.Term) bool { _, one := t.Get(key).SingleValue(); return !one })
}

// dropPinnedKeys handles a key that is both after "same" and in the selector, which Kubernetes refuses on the pod.
// If the selector already asks for the pod's own value, the key is dropped. Otherwise it is an error, and the result false.
func (r *Rule) dropPinnedKeys(c *Constraint, label func(string) selector.Req, log *Log) bool {
	for _, key := range c.MatchLabelKeys {
		if slices.Contains(c.MismatchLabelKeys, key) {
			log.Found.Add(code.KeyInSelector.Error(r.At, `no pod has both the same and another %s`, key).WithHelp(`keep "same" or "other"`))
			return false
		}
		if !c.Selector.HasKey(key) {
			continue
		}
		own := label(key)
		if _, known := own.SingleValue(); !known || !c.Selector.SubsetOf(selector.Of(own)) {
			log.Found.Add(code.KeyInSelector.Error(r.At, `%s is both in the selector and after "same", which Kubernetes refuses`, key).
				WithHelp(`take %s out of the selector: "same %s" already asks for the pod's own value`, key, key))
			return false
		}
		c.MatchLabelKeys = xslices.Filter(c.MatchLabelKeys, func(k string) bool { return k != key })
	}
	return true
}

// CheckExpressible reports whether Kubernetes' fields can say a constraint of the rule, and logs why not.
func (r *Rule) CheckExpressible(c *Constraint, log *Log) bool {
	oneTerm := c.Requires(relation.PodAffinity) || c.Relation.IsSpread()
	switch {
	case len(c.Selector) == 0:
		log.EmptySelector(r.TargetAt)
	case c.Relation.IsSpread() && c.Selector.IsAll():
		log.Found.Add(code.Inexpressible.Error(r.TargetAt, "Kubernetes counts no pods at all for a spread over every pod").
			WithHelp(`name a label that the pods share, as in "of app:*"`))
	case oneTerm && len(c.Selector) > 1:
		help := "give the pods a label that they share, and select by that"
		if c.Relation == relation.PodAffinity {
			help += "; or make the rule preferred"
		}
		log.Found.Add(code.Inexpressible.Error(r.TargetAt, `Kubernetes cannot say "or" between different labels here: the rule takes a single selector`).WithHelp("%s", help))
	case oneTerm && len(NamespacePieces(c.Namespaces)) > 1:
		log.Found.Add(code.Inexpressible.Error(r.At, `Kubernetes cannot say "or" between different namespace labels in a required "&"`).
			WithHelp("list the namespaces by name, give them a label that they share, or make the rule preferred"))
	default:
		return true
	}
	return false
}
