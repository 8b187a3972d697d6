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

// Stmt is a *Default, a *Let, a *Rule or a *Bad.
type Stmt interface {
	Where() diag.Span
	stmt()
}

// Bad is a line that did not parse.
type Bad struct{ Node }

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
