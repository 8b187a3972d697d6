// Package ir is the model that the compiler, the prover, the lints, the planner and the importer share:
// workloads, and one form for a constraint whether a rule or a manifest gave it.
package ir

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/ir/selector"
)

// Relation is what a constraint asks for.
type Relation uint8

// The relations.
const (
	On       Relation = iota // @, node affinity
	Near                     // &, pod affinity
	Apart                    // ^, pod anti-affinity
	Tolerate                 // a toleration
	Spread                   // spread and max, a topology spread constraint
)

// Cap is the minDomains that no cluster reaches. It makes the least count 0, and so the skew an absolute cap.
const Cap = math.MaxInt32

// Revision stands, after "same" or "other", for the label that tells a workload's revisions apart.
const Revision = "(revision)"

// Origin is where a constraint was written. Constraints that share one are one thing to the user.
type Origin struct {
	At       diag.Span
	FromRule bool // in an SCFile, not in a manifest
}

// Constraint is one demand of a pod. It is never changed once it is shared.
type Constraint struct {
	*Origin
	Relation         Relation
	Preferred        bool
	Weight           int32
	Selector         selector.Set // nodes for On, and otherwise pods
	TopologyKey      string
	ImplicitSelector bool // written with no selector, which Kuscia fills in with the pod's own

	CrossNamespace                    bool // looks in Namespaces, not in the pod's own
	Namespaces                        selector.Set
	MatchLabelKeys, MismatchLabelKeys []string // matchLabelKeys and mismatchLabelKeys, sorted

	MaxSkew, MinDomains int32
	HonorTaints         bool // tainted nodes do not count
	IgnoreAffinity      bool // nodes that the pod does not select count too

	Toleration *corev1.Toleration
}

// Requires reports whether c is a hard constraint of the relation.
func (c *Constraint) Requires(r Relation) bool { return c.Relation == r && !c.Preferred }

// WithSelector returns a copy of c that selects something else.
func (c *Constraint) WithSelector(s selector.Set) *Constraint {
	d := *c
	d.Selector = s
	return &d
}

// ID returns a text that only constraints with the same effect share.
func (c *Constraint) ID() string {
	return string(c.Selector.AppendID(c.appendScope(make([]byte, 0, 192))))
}

// Scope is ID for all but what c selects.
func (c *Constraint) Scope() string { return string(c.appendScope(make([]byte, 0, 96))) }

func (c *Constraint) appendScope(id []byte) []byte {
	id = append(append(id, c.TopologyKey...), 0, byte(c.Relation), byte(c.Weight))
	for _, flag := range []bool{c.Preferred, c.ImplicitSelector, c.CrossNamespace, c.HonorTaints, c.IgnoreAffinity} {
		id = strconv.AppendBool(id, flag)
	}
	id = strconv.AppendInt(append(strconv.AppendInt(id, int64(c.MaxSkew), 10), 0), int64(c.MinDomains), 10)
	for _, keys := range [][]string{c.MatchLabelKeys, c.MismatchLabelKeys} {
		for _, key := range keys {
			id = append(append(id, key...), 1)
		}
		id = append(id, 0)
	}
	if t := c.Toleration; t != nil {
		id = fmt.Appendf(id, "%s\x00%s\x00%s\x00%t", t.Key, t.Value, t.Effect, t.Operator == corev1.TolerationOpExists)
		if t.TolerationSeconds != nil {
			id = strconv.AppendInt(id, *t.TolerationSeconds, 10)
		}
	}
	return c.Namespaces.AppendID(id)
}

// LooksIn reports whether c, carried by a pod in one namespace, looks for pods in another. Of a namespace only the
// name is known, and "" is one whose name is not: sure says that the answer holds whatever is unknown,
// and maybe that it could.
func (c *Constraint) LooksIn(own, other string) (sure, maybe bool) {
	if !c.CrossNamespace {
		return own == other, own == other || own == "" || other == ""
	}
	term := NamespaceTerm(other)
	return c.Namespaces.Covers(term), c.Namespaces.Meets(term)
}

// NamespaceTerm returns what is known of the labels of a namespace.
func NamespaceTerm(name string) selector.Term {
	if name == "" {
		return nil
	}
	return selector.Term{selector.In(corev1.LabelMetadataName, name)}
}

// Within reports whether two pods that share a domain of one topology key must share one of the other.
func Within(inner, outer string) bool {
	return inner == outer || inner == corev1.LabelHostname || inner == corev1.LabelTopologyZone && outer == corev1.LabelTopologyRegion
}

// DomainNoun returns the noun for one domain of a topology key: "zone", or "rack domain".
func DomainNoun(key string) string {
	if word := selector.NodeKey(key); word != key && word[0] != '"' {
		return word
	}
	return key + " domain"
}

// SortedKeys returns label keys in order, once each.
func SortedKeys(keys []string) []string {
	if len(keys) < 2 {
		return keys
	}
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}
