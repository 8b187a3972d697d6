// Package ast is the syntax tree of an SCFile. Every node knows its span, and the tree keeps comments,
// blank lines and parentheses, so that it can be printed again.
package ast

import "github.com/sclc/sclc/ast/diag"

// File is a parsed SCFile.
type File struct {
	Source *diag.Source
	Lines  []Line
}

// Line is one line of the source. A blank line has neither a statement nor a comment.
type Line struct {
	Stmt    Stmt
	Comment string // from its "#" on
}

// Node is embedded in every statement and selector.
type Node struct{ Span diag.Span }

// Where returns the node's span.
func (n Node) Where() diag.Span { return n.Span }

// Stmt is an *Include, a *Target, a *Default, a *Let, a *Rule or a *Bad.
type Stmt interface {
	Where() diag.Span
	stmt()
}

// Bad is a line that did not parse.
type Bad struct{ Node }

// Include is `include "PATH"`. parser.ReadIncludes sets File or Failed.
type Include struct {
	Node
	Path   Word  // with its characters as they were typed
	File   *File // the same for each Include of one file
	Failed bool  // the file could not be read, which has been reported
}

// Target is "target kubernetes VERSION" or "target admission NAME".
type Target struct {
	Node
	Setting string // "kubernetes" or "admission"
	Value   Word
}

// Default is "default label KEY" or "default per KEY".
type Default struct {
	Node
	Setting string // "label" or "per"
	Key     Word
}

// Let is "let $name = selector".
type Let struct {
	Node
	Name  Variable
	Value Selector
}

// Rule is a required or a preferred rule.
type Rule struct {
	Node
	Preferred bool
	Weight    *Word
	Primary   Selector
	Op        Op
	OpSpan    diag.Span
	Count     *Word    // after spread or max
	Target    Selector // after &, ^, @ or of
	Clauses   []Clause
	Taints    []Taint
}

func (*Bad) stmt()     {}
func (*Include) stmt() {}
func (*Target) stmt()  {}
func (*Default) stmt() {}
func (*Let) stmt()     {}
func (*Rule) stmt()    {}

// Op is the relation that a rule asks for, in its canonical spelling.
type Op string

// The relations.
const (
	Near      Op = "&"
	Apart     Op = "^"
	On        Op = "@"
	Spread    Op = "spread"
	Max       Op = "max"
	Tolerates Op = "tolerates"
)

// Clause qualifies a relation.
type Clause struct {
	Node
	Kind       ClauseKind
	Key        Word     // of Per, Same and Other
	Namespaces Selector // of In
}

// ClauseKind is a clause's keyword.
type ClauseKind string

// The clauses.
const (
	Per         ClauseKind = "per"
	In          ClauseKind = "in"
	Same        ClauseKind = "same"
	Other       ClauseKind = "other"
	WithTainted ClauseKind = "with tainted"
)

// Taint is one item after "tolerates". A part that was left out is nil, as is the key "*".
type Taint struct {
	Node
	Key, Value, Effect, Seconds *Word
}

// Word is a key, a value or a number, in plain characters and without its quotes.
type Word struct {
	Node
	Text   string
	Quoted bool
}

// Selector is an expression that selects pods, nodes or namespaces: a pointer to one of the types below.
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
