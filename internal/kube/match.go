// Package kube says once what Kubernetes does: which kinds make pods and where they keep placement (kinds.go,
// site.go), which labels those pods get (replica.go), which pods a term selects (match.go), and what the
// well-known node labels mean (nodelabel.go).
package kube

import (
	"slices"

	"github.com/sclc/sclc/internal/ir/selector"
)

// Match answers "does this select that?" about something that is only partly known.
// The answers are ordered, so min is "and" and max is "or".
type Match uint8

const (
	No    Match = iota
	Maybe       // it depends on what is not known
	Yes
)

// Term is what selects pods, in a pod affinity term or a spread constraint.
type Term struct {
	Selector       selector.Set
	CrossNamespace bool // it looks in Namespaces, and not in its own pod's
	Namespaces     selector.Set

	MatchLabelKeys, MismatchLabelKeys []string // sorted
}

// Selection is a Term as it stands in one pod.
type Selection struct {
	// Pods is the term's selector, with the pod's values for the label keys merged in.
	Pods selector.Set
	// Exact is false if one of those values is unknown. Pods then holds more than the term selects.
	Exact bool

	term *Term
	from Namespace
}

// Affinity returns what an affinity or anti-affinity term selects in a pod. The API server merges the label keys into
// the selector when it creates the pod, and passes over a key that the pod lacks.
func (t *Term) Affinity(owner *Pod) Selection {
	s := Selection{Pods: t.Selector, Exact: true, term: t, from: owner.Namespace}
	for _, key := range t.MatchLabelKeys {
		s.merge(owner.Labels.Get(key), selector.In)
	}
	for _, key := range t.MismatchLabelKeys {
		s.merge(owner.Labels.Get(key), selector.NotIn)
	}
	return s
}

// Spread is Affinity for a spread constraint, in which an empty selector counts no pods.
func (t *Term) Spread(owner *Pod) Selection {
	s := t.Affinity(owner)
	if s.Exact && s.Pods.IsAll() {
		s.Pods = nil
	}
	return s
}

func (s *Selection) merge(own selector.Req, operator func(key string, values ...string) selector.Req) {
	value, known := own.SingleValue()
	if !known {
		s.Exact = s.Exact && own.SubsetOf(selector.Missing(own.Key))
		return
	}
	merged, err := s.Pods.And(selector.Of(operator(own.Key, value)))
	if err != nil {
		s.Exact = false
		return
	}
	s.Pods = merged
}

func (s *Selection) Selects(other *Pod) Match {
	match := s.LooksIn(other.Namespace)
	if match == No {
		return No
	}
	if !s.Exact {
		match = Maybe
	}
	return min(match, other.Labels.Match(s.Pods))
}

func (s *Selection) LooksIn(other Namespace) Match { return s.term.Reaches(s.from, other) }

// Reaches answers whether the term, in a pod of one namespace, looks in another.
func (t *Term) Reaches(from, other Namespace) Match {
	if !t.CrossNamespace {
		return from.is(other)
	}
	labels := other.Labels()
	return labels.Match(t.Namespaces)
}

// SelectsOwnReplicas reports whether the term surely selects every other pod of its own workload and revision.
// It says more than Selects can: two such pods agree on a label even where its value is unknown.
func (s *Selection) SelectsOwnReplicas(owner *Pod) bool {
	return len(s.term.MismatchLabelKeys) == 0 && !slices.ContainsFunc(s.term.MatchLabelKeys, owner.MayDifferByReplica) &&
		s.LooksIn(owner.Namespace) == Yes && owner.Labels.Match(s.Pods) == Yes
}
