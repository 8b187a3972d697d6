// Package relation is the one table of what a rule can ask for. The parser, the printer, the semantic pass and
// the language server all read it, so it imports nothing of Kubernetes.
package relation

import "strings"

// Kind names a relation, and so the variant of a constraint.
type Kind uint8

const (
	PodAffinity Kind = iota
	PodAntiAffinity
	NodeAffinity
	Spread
	Max // a spread constraint that caps the pods in each domain
	Toleration
)

// Operand is what follows a relation's keyword.
type Operand uint8

const (
	Pods          Operand = iota // a selector of pods
	Nodes                        // a selector of nodes
	Count                        // a number, and then optionally "of" and a selector of pods
	OptionalCount                // the same, but the number may be left out
	Taints
)

// Preference says whether a relation can be "preferred:".
type Preference uint8

const (
	RequiredOnly Preference = iota
	Unweighted
	Weighted
)

type Relation struct {
	Keyword    string
	Operand    Operand
	Preference Preference
	Clauses    []string // the keywords of the clauses that it takes
	Noun       string   // what a message calls a constraint of this kind
}

var table = [...]Relation{
	PodAffinity:     {"&", Pods, Weighted, []string{"per", "in", "same", "other"}, "affinity"},
	PodAntiAffinity: {"^", Pods, Weighted, []string{"per", "in", "same", "other"}, "anti-affinity"},
	NodeAffinity:    {"@", Nodes, Weighted, nil, "node affinity"},
	Spread:          {"spread", OptionalCount, Unweighted, []string{"per", "same", "with tainted"}, "spread"},
	Max:             {"max", Count, RequiredOnly, []string{"per", "same"}, "spread"},
	Toleration:      {"tolerates", Taints, RequiredOnly, nil, "toleration"},
}

// All returns every row, each at the index of its Kind. The caller must not change the result.
func All() []Relation { return table[:] }

// Named returns the relation that a keyword stands for, in any letter case.
func Named(keyword string) (Kind, bool) {
	for kind := range table {
		if strings.EqualFold(table[kind].Keyword, keyword) {
			return Kind(kind), true
		}
	}
	return 0, false
}

func (k Kind) Row() Relation { return table[k] }

// IsPodTerm reports whether the relation becomes a term of pod affinity or anti-affinity.
func (k Kind) IsPodTerm() bool { return table[k].Operand == Pods }

func (k Kind) IsSpread() bool { return table[k].Operand == Count || table[k].Operand == OptionalCount }

// SelectsPods reports whether the relation is about pods, and not about nodes or their taints.
func (k Kind) SelectsPods() bool { return k.IsPodTerm() || k.IsSpread() }
