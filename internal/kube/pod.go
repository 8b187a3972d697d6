package kube

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/ir/selector"
)

// Pod is what is known of a pod, for matching.
type Pod struct {
	Labels    Labels
	Namespace Namespace
}

// MayDifferByReplica reports whether two pods of one workload and revision may have different values for a label.
func (p *Pod) MayDifferByReplica(key string) bool {
	if !p.Labels.Get(key).Except { // its value is known, or is one of a few that were asked for
		return false
	}
	if kind := p.Labels.controller; kind != nil {
		return key != kind.RevisionLabel
	}
	return slices.ContainsFunc(Kinds, func(k *Kind) bool { return k.DiffersByOrdinal(key) })
}

// Labels is what is known of the labels of a pod or a namespace.
type Labels struct {
	known      selector.Labels
	controller *Kind         // which adds labels whose values are unknown
	open       bool          // any other label may be there
	bounds     selector.Term // that all the labels satisfy
}

func Exactly(labels selector.Labels) Labels { return Labels{known: labels} }

// Satisfying returns labels of which nothing is known but that a term matches them.
func Satisfying(term selector.Term) Labels {
	return Labels{known: term.FixedLabels(), open: true, bounds: term}
}

// FromTemplate returns the labels of any pod that a kind's controller makes from a template. If the template is
// partial, it lists only some of its labels.
func FromTemplate(kind *Kind, template selector.Labels, partial bool) Labels {
	overwritten := func(l selector.Label) bool { return l.Key == kind.RevisionLabel || kind.DiffersByOrdinal(l.Key) }
	if slices.ContainsFunc(template, overwritten) {
		template = slices.DeleteFunc(slices.Clone(template), overwritten)
	}
	return Labels{known: template, controller: kind, open: kind.MayAddAnyLabel() || partial}
}

// Known returns the labels that are surely there.
func (l *Labels) Known() selector.Labels { return l.known }

// Get returns the values that a key may have: one, none, or several if it is unknown.
func (l *Labels) Get(key string) selector.Req {
	if value, ok := l.known.Get(key); ok {
		return selector.In(key, value)
	}
	if l.mayHave(key) {
		return l.bounds.Get(key)
	}
	return selector.Missing(key)
}

func (l *Labels) mayHave(key string) bool {
	return l.open || l.controller != nil && l.controller.MayAdd(key)
}

func (l *Labels) Match(s selector.Set) Match {
	best := No
	for _, alternative := range s {
		best = max(best, l.MatchTerm(alternative))
		if best == Yes {
			return Yes
		}
	}
	if best == Maybe && len(s) > 1 && l.open && s.Covers(l.Term()) { // one or another matches, whatever the labels are
		return Yes
	}
	return best
}

func (l *Labels) MatchTerm(t selector.Term) Match {
	match := Yes
	for _, wanted := range t {
		value, known := l.known.Get(wanted.Key)
		if known || !l.mayHave(wanted.Key) {
			if known && !wanted.Allows(value) || !known && !wanted.Absent {
				return No
			}
			continue
		}
		possible := l.bounds.Get(wanted.Key)
		if !possible.Intersects(wanted) {
			return No
		}
		if !possible.SubsetOf(wanted) {
			match = Maybe
		}
	}
	return match
}

// Term returns a term that the labels surely satisfy.
func (l *Labels) Term() selector.Term {
	if l.bounds != nil {
		return l.bounds
	}
	return l.known.Term()
}

// Namespace is what is known of a namespace. The objects that name none share one, whose Name is empty.
type Namespace struct {
	Name   string
	labels *Labels // nil if only the name is known
}

// anonymous is the Name of a namespace that is known only by its labels, and so is never surely the same as another.
const anonymous = "?"

// NamespaceWith returns a namespace whose labels are known in full. The API server adds one for its name.
func NamespaceWith(name string, labels selector.Labels) Namespace {
	return Namespace{name, new(Exactly(labels.With(corev1.LabelMetadataName, name)))}
}

// NamespaceSatisfying returns some namespace that a term matches.
func NamespaceSatisfying(term selector.Term) Namespace {
	name, named := term.Get(corev1.LabelMetadataName).SingleValue()
	if !named {
		name = anonymous
	}
	return Namespace{name, new(Satisfying(term))}
}

func (n Namespace) IsNamed() bool { return n.Name != "" && n.Name != anonymous }

func (n Namespace) Labels() Labels {
	switch {
	case n.labels != nil:
		return *n.labels
	case n.Name == "":
		return Labels{open: true}
	}
	return Labels{known: selector.Labels{{Key: corev1.LabelMetadataName, Value: n.Name}}, open: true}
}

func (n Namespace) is(other Namespace) Match {
	if n.IsNamed() && other.IsNamed() && n.Name != other.Name || n.rulesOut(other) || other.rulesOut(n) {
		return No
	}
	if n.Name == other.Name && n.Name != anonymous {
		return Yes
	}
	return Maybe
}

// rulesOut reports whether the other namespace fails the term that n is known to satisfy.
func (n Namespace) rulesOut(other Namespace) bool {
	if n.labels == nil || n.labels.bounds == nil {
		return false
	}
	labels := other.Labels()
	return labels.MatchTerm(n.labels.bounds) == No
}
