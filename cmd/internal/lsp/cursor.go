package lsp

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/lexer"
)

// expectation is what may come next in a line.
type expectation int

const (
	statement expectation = iota
	nothing
	setting // after "default"
	headColon
	letName
	letEquals
	operand
	labelColon
	labelValue
	pickValue
	bound // of a comparison
	afterOperand
	afterCounting // after "spread" or "max"
	clause
	nodeKey
	podKey
	labelKey // after "default label"
	tainted  // after "with"
	taint
	afterTaint
	effect
	afterEffect
)

// subject is what a selector selects.
type subject int

const (
	anything subject = iota // in a let
	pods
	nodes
	namespaces
)

// cursor follows a line token by token. Unlike the parser, it makes sense of one that is not finished.
type cursor struct {
	next      expectation
	subject   subject
	preferred bool
	op        ast.Op
	counted   bool
	depth     int
	key       string // of the label or the pick that is being read
	clauses   []ast.ClauseKind
}

func (c *cursor) advance(t token) {
	if t.kind == lexer.Comment {
		c.next = nothing
	}
	switch c.next {
	case statement:
		c.statement(t)
	case setting:
		c.next = nodeKey
		if t.is("label") {
			c.next = labelKey
		}
	case headColon:
		c.next, c.subject = operand, pods
	case letName:
		c.next = letEquals
	case letEquals:
		c.next = operand
	case operand:
		c.operand(t)
	case labelColon:
		c.next = labelValue
	case labelValue, bound:
		c.next = afterOperand
	case pickValue:
		if t.kind == lexer.Close {
			c.next = afterOperand
		}
	case afterOperand, afterCounting, clause:
		c.connect(t)
	case nodeKey, podKey, labelKey, tainted:
		c.next = clause
	case taint, afterTaint, effect, afterEffect:
		c.taint(t)
	case nothing:
	}
}

func (c *cursor) statement(t token) {
	switch word := strings.ToLower(t.text); word {
	case "required", "preferred":
		c.next, c.preferred = headColon, word == "preferred"
	case "let":
		c.next = letName
	case "default":
		c.next = setting
	default:
		c.next = nothing
	}
}

func (c *cursor) operand(t token) {
	switch {
	case t.kind == lexer.Weight, t.is("not"):
	case t.kind == lexer.Open:
		c.depth++
	case t.kind == lexer.Key:
		c.next, c.key = labelColon, t.Text()
	case t.kind == lexer.Pick:
		c.next, c.key = pickValue, strings.ToLower(t.text)
	default:
		c.next, c.key = afterOperand, t.Text()
	}
}

// connect takes what follows a finished part of a rule.
func (c *cursor) connect(t token) {
	switch word := strings.ToLower(t.text); word {
	case ",", "or", "and":
		c.next = operand
	case ":": // after a quoted key
		c.next = labelValue
	case ")":
		c.depth--
	case ">", "<":
		c.next = bound
	case "&", "^":
		c.next, c.op = operand, ast.Op(word)
	case "@":
		c.next, c.op, c.subject = operand, ast.On, nodes
	case "spread", "max":
		c.next, c.op = afterCounting, ast.Op(word)
	case "tolerates":
		c.next, c.op = taint, ast.Tolerates
	case "of":
		c.next = operand
	case "in":
		c.next, c.subject, c.clauses = operand, namespaces, append(c.clauses, ast.In)
	case "per":
		c.next, c.clauses = nodeKey, append(c.clauses, ast.Per)
	case "with":
		c.next, c.clauses = tainted, append(c.clauses, ast.WithTainted)
	case "same", "other":
		c.next = podKey
	default:
		if c.counted = c.next == afterCounting && t.kind == lexer.Number; !c.counted {
			c.next = nothing
		}
	}
}

func (c *cursor) taint(t token) {
	switch {
	case t.kind == lexer.Comma:
		c.next = taint
	case t.kind == lexer.Colon:
		c.next = effect
	case c.next == effect && t.is("NoExecute"):
		c.next = afterEffect
	default:
		c.next = afterTaint
	}
}

// openClauses returns the clauses that the rule may still take. A test holds them to what sema accepts.
func (c *cursor) openClauses() (open []string) {
	for _, kind := range map[ast.Op][]ast.ClauseKind{
		ast.Near:   {ast.Per, ast.In, ast.Same, ast.Other},
		ast.Apart:  {ast.Per, ast.In, ast.Same, ast.Other},
		ast.Spread: {ast.Per, ast.Same, ast.WithTainted},
		ast.Max:    {ast.Per, ast.Same},
	}[c.op] {
		if !slices.Contains(c.clauses, kind) {
			open = append(open, string(kind))
		}
	}
	return open
}
