package ir

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// This file converts between constraints and the k8s.io/api types. The Read methods report false for what Kubernetes
// would refuse. The others need a constraint whose selector is one term, and whose namespaces are one piece.

// unreachableDomains is a minDomains that no cluster reaches. The scheduler then takes the least count for 0,
// which makes maxSkew a cap. That is how Max is written.
const unreachableDomains = math.MaxInt32

func (c *Constraint) ReadPodTerm(t *corev1.PodAffinityTerm) bool {
	pods, podsOK := selector.FromLabelSelector(t.LabelSelector)
	namespaces, namespacesOK := selector.FromLabelSelector(t.NamespaceSelector)
	if c.Relation == relation.PodAffinity && namespaces.Matches(nil) {
		namespaces = selector.All() // see namespaceSelector
	}
	for i, term := range namespaces {
		if name := term.Get(corev1.LabelMetadataName); name.Except { // every namespace has a name, so "exists" says nothing
			namespaces[i] = term.With(selector.NotIn(corev1.LabelMetadataName, name.Values...))
		}
	}
	if len(t.Namespaces) > 0 {
		namespaces, _ = selector.Or(namespaces, selector.Of(selector.In(corev1.LabelMetadataName, t.Namespaces...))) // two terms are never too many
	}
	c.TopologyKey = t.TopologyKey
	c.Term = kube.Term{
		Selector: pods, CrossNamespace: len(t.Namespaces) > 0 || t.NamespaceSelector != nil, Namespaces: namespaces,
		MatchLabelKeys: xslices.SortedUnique(t.MatchLabelKeys), MismatchLabelKeys: xslices.SortedUnique(t.MismatchLabelKeys),
	}
	return podsOK && namespacesOK && t.TopologyKey != ""
}

func (c *Constraint) PodTerm() corev1.PodAffinityTerm {
	t := corev1.PodAffinityTerm{TopologyKey: c.TopologyKey, MatchLabelKeys: c.MatchLabelKeys, MismatchLabelKeys: c.MismatchLabelKeys}
	if !c.ImplicitSelector {
		t.LabelSelector = c.labelSelector()
	}
	for _, term := range c.Namespaces {
		if isNames(term) {
			t.Namespaces = append(t.Namespaces, term[0].Values...)
		} else {
			t.NamespaceSelector = namespaceSelector(term)
		}
	}
	return t
}

// namespaceSelector makes a selector that only excludes ask for the name that every namespace has. The scheduler also
// tries a pod's own selector on no labels at all, and if that matches, it looks in every namespace.
func namespaceSelector(t selector.Term) *metav1.LabelSelector {
	if len(t) > 0 && t.Matches(nil) {
		if named, ok := t.And(selector.Term{selector.Exists(corev1.LabelMetadataName)}); ok {
			t = named
		}
	}
	return t.LabelSelector()
}

func isNames(t selector.Term) bool {
	return len(t) == 1 && t[0].Key == corev1.LabelMetadataName && t[0].IsIn()
}

// NamespacePieces cuts a set of namespaces into pieces that one term can hold: a list of names and one selector.
func NamespacePieces(s selector.Set) []selector.Set {
	var names selector.Set
	var pieces []selector.Set
	for _, t := range s {
		if isNames(t) {
			names = append(names, t)
		} else {
			pieces = append(pieces, selector.Set{t})
		}
	}
	if len(pieces) == 0 {
		return []selector.Set{names}
	}
	if joined, err := selector.Or(pieces[0], names); err == nil {
		pieces[0] = joined
	}
	return pieces
}

func (c *Constraint) ReadSpread(s *corev1.TopologySpreadConstraint) bool {
	pods, ok := selector.FromLabelSelector(s.LabelSelector)
	c.TopologyKey = s.TopologyKey
	c.Term = kube.Term{Selector: pods, MatchLabelKeys: xslices.SortedUnique(s.MatchLabelKeys)}
	c.Preferred = s.WhenUnsatisfiable == corev1.ScheduleAnyway
	c.MaxSkew = s.MaxSkew
	switch {
	case s.MinDomains == nil || *s.MinDomains == 1:
	case *s.MinDomains == unreachableDomains:
		c.Relation = relation.Max
	default:
		c.MinDomains = *s.MinDomains
	}
	c.HonorTaints = s.NodeTaintsPolicy != nil && *s.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor
	c.IgnoreAffinity = s.NodeAffinityPolicy != nil && *s.NodeAffinityPolicy == corev1.NodeInclusionPolicyIgnore
	return ok && s.TopologyKey != "" && s.MaxSkew > 0 && (c.Preferred || s.WhenUnsatisfiable == corev1.DoNotSchedule)
}

func (c *Constraint) SpreadConstraint() corev1.TopologySpreadConstraint {
	s := corev1.TopologySpreadConstraint{
		MaxSkew: c.MaxSkew, TopologyKey: c.TopologyKey, WhenUnsatisfiable: corev1.DoNotSchedule,
		LabelSelector: c.labelSelector(), MatchLabelKeys: c.MatchLabelKeys,
	}
	if c.Preferred {
		s.WhenUnsatisfiable = corev1.ScheduleAnyway
	}
	if c.HonorTaints {
		s.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor)
	}
	if c.IgnoreAffinity {
		s.NodeAffinityPolicy = new(corev1.NodeInclusionPolicyIgnore)
	}
	if c.MinDomains != 0 {
		s.MinDomains = new(c.MinDomains)
	}
	if c.Relation == relation.Max {
		s.MinDomains = new(int32(unreachableDomains))
		s.NodeAffinityPolicy, s.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyIgnore), new(corev1.NodeInclusionPolicyIgnore)
	}
	return s
}
