package ast

import "github.com/sclc/sclc/ast/diag"

// Selector is an expression that selects pods, nodes or namespaces: a pointer to one of the types in this file.
type Selector interface {
	Where() diag.Span
	selector()
}

// Or is two or more alternatives.
type Or struct {
	Node
	Operands []Selector
	Spelled  []bool // for each operand after the first: it follows "or", not a comma
}

// And is two or more selectors that must all hold.
type And struct {
	Node
	Operands []Selector
}

// Not is "not X".
type Not struct {
	Node
	X Selector
}

// Paren is "(X)".
type Paren struct {
	Node
	X Selector
}

// Variable is "$name".
type Variable struct {
	Node
	Name string // without the $
}

// Everything is "*".
type Everything struct{ Node }

// Self is "self", a workload's own pods.
type Self struct{ Node }

// Pick is "kind(…)", "name(…)" or "namespace(…)".
type Pick struct {
	Node
	Field  string
	Values []Word
}

// Name is a bare value, whose key depends on what is being selected.
type Name struct{ Word }

// Label is "key:value", or "key:*" if Value is nil.
type Label struct {
	Node
	Key   Word
	Value *Word
}

// Compare is "key > N", or "key < N" if Less is set.
type Compare struct {
	Node
	Key   Word
	Less  bool
	Bound Word
}

func (*Or) selector()         {}
func (*And) selector()        {}
func (*Not) selector()        {}
func (*Paren) selector()      {}
func (*Variable) selector()   {}
func (*Everything) selector() {}
func (*Self) selector()       {}
func (*Pick) selector()       {}
func (*Name) selector()       {}
func (*Label) selector()      {}
func (*Compare) selector()    {}
