package kube

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/ir/relation"
)

// The types here say what a controller does besides copying a pod template. Package operator has the rows.

// Operator builds pods from the fields of a custom resource.
type Operator struct {
	Name string
	// MayAdd holds the starts of the keys of the labels that it may set, beyond those whose values a Layout gives.
	MayAdd []string
}

func (o *Operator) mayAdd(key string) bool {
	return o != nil && slices.ContainsFunc(o.MayAdd, func(start string) bool { return strings.HasPrefix(key, start) })
}

// Link names another object, in the same namespace, that has a say in an object's pods.
type Link struct {
	Group, Kind string
	// Key is worked out on the one object and OtherKey on the other, and the two must be equal.
	Key, OtherKey Expr
	Required      bool // the kind is only for an object that has it
}

// Label is one that an operator gives its pods, unless its value is none.
type Label struct {
	Key    string
	Value  Expr
	IsSelf bool // those that are, together, select just the workload's pods
	Yields bool // a label of the user's with that key stays
}

// LabelSource is a mapping of the user's labels that an operator passes on.
type LabelSource struct {
	Path
	When   Expr
	Except []string // starts of keys
}

// Default is a constraint that an operator adds by itself.
type Default struct {
	When     Expr
	Relation relation.Kind // PodAntiAffinity, Spread with a skew of 1, or NodeAffinity
	Required Expr
	Weight   int32    // of a preferred pod term
	Key      Expr     // the topology key, or the label that nodes must have
	Values   Path     // the list of that label's values, if any will not do
	Selects  []string // keys of the pods' own labels

	// UnlessGiven holds the keys, from the placement, of a field whose mere presence takes it away.
	// A spread gives way to one of the user's with the same topology key instead, which gets its selector if it has none.
	UnlessGiven []string
	Narrows     bool // and if it has one, gets this one's labels besides
}

// Base is placement that stands elsewhere, and holds for a workload as far as the workload does not replace it.
type Base struct {
	When      Expr
	Placement Path // a mapping with the same fields; if it is AtLinked, that of a site of the linked object

	Whole bool    // a placement of the workload's own replaces all of it, and not only the fields that it has
	Adds  []Field // that are never replaced
	// FirstTerms says that where both have required node terms, a node must meet the first of each, and the others are lost.
	FirstTerms bool
}

// IsLinked reports whether there is a base, and it stands in the linked object.
func (b *Base) IsLinked() bool { return b != nil && b.Placement.From == AtLinked }

// Container is one that an operator puts in its pods. A container of that name in the pod spec is merged into it.
type Container struct {
	Name      string
	Resources []Path // the first that is given counts
	Overlay   Path   // resources that win even over those in the pod spec

	IfNoResources map[string]string // its requests if it is given no resources at all
	IfNoRequest   map[string]string // each of its requests, unless it is given that one
}

// Caveat is something about a workload's pods that the manifests do not show.
type Caveat struct {
	When       Expr
	What, Help string // What follows the workload's name in a sentence
}
