package ir

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
)

// kustomize's label transformer puts its labels in every matchLabels that is there, and leaves matchExpressions alone.
// So under a transformer, self is written as the first and a partner as the second.

// IsRelabelled reports whether kustomize would change a selector of the workload that has these matchLabels.
func (w *Workload) IsRelabelled(matchLabels selector.Labels) bool {
	return slices.ContainsFunc(w.Relabels, func(l selector.Label) bool { return !slices.Contains(matchLabels, l) })
}

// Relabelled returns what to write for a constraint of the rule, so that self follows the label transformer.
func (r *Rule) Relabelled(c *Constraint, w *Workload) []*Constraint {
	if r.Self == nil || w.FixedSelf || !w.IsRelabelled(w.Self.FixedLabels()) {
		return []*Constraint{c}
	}
	own, err := selector.Set{w.Self}.And(r.Self.Own)
	if err != nil || len(own) == 0 {
		return []*Constraint{c}
	}
	self := c.WithSelector(own)
	self.Relabelled = true
	switch others := r.Self.Others; {
	case len(others) == 0:
		return []*Constraint{self}
	case c.Relation == relation.PodAntiAffinity && !c.Preferred && others.SubsetOf(r.Self.Own): // elsewhere, two terms say more than one
		return []*Constraint{self, c.WithSelector(others)}
	}
	return []*Constraint{c}
}

func (c *Constraint) labelSelector() *metav1.LabelSelector {
	term := c.Selector[0]
	if !c.Relabelled {
		return term.LabelSelector()
	}
	fixed := term.FixedLabels()
	s := xslices.Filter(term, func(r selector.Req) bool { _, isFixed := fixed.Get(r.Key); return !isFixed }).LabelSelector()
	s.MatchLabels = map[string]string{}
	for _, label := range fixed {
		s.MatchLabels[label.Key] = label.Value
	}
	return s
}
