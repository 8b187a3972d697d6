package kube

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sclc/sclc/internal/yaml/tree"
)

// Expr is a text that depends on the fields of an object. With it, what a controller makes of those fields is a row of
// data. The empty text stands for "none" and, like "false", for "no". The zero Expr is not set, and gives that.
type Expr struct {
	op   op
	text string
	path Path
	args []Expr
}

type op uint8

const (
	unset op = iota
	literal
	field
	number
	given
	filled
	lists
	inAnyItem
	first
	join
	equal
	not
	choose
	sum
	product
	least
	most
)

// Scope finds the node that a path leads to.
type Scope func(Path) tree.Node

func Text(text string) Expr { return Expr{op: literal, text: text} }

func Int(n int) Expr { return Text(strconv.Itoa(n)) }

// Text is the scalar at the path.
func (p Path) Text() Expr { return Expr{op: field, path: p} }

// Count is the number at the path. One that is missing, or still a placeholder, is taken for the default.
func (p Path) Count(byDefault Expr) Expr { return First(Expr{op: number, path: p}, byDefault) }

// Given is true if anything but a null stands at the path.
func (p Path) Given() Expr { return Expr{op: given, path: p} }

// Filled is true if a list or a mapping with something in it stands at the path.
func (p Path) Filled() Expr { return Expr{op: filled, path: p} }

// Lists is true if the list at the path has the text among its items.
func (p Path) Lists(text string) Expr { return Expr{op: lists, path: p, text: text} }

// InAnyItem is the first value, other than none, that e has for an item of the list. In e, AtItem leads into that item.
func (p Path) InAnyItem(e Expr) Expr { return Expr{op: inAnyItem, path: p, args: []Expr{e}} }

// First is the first that is not none.
func First(choices ...Expr) Expr { return Expr{op: first, args: choices} }

// Join puts texts together. It is none if one of them is.
func Join(parts ...Expr) Expr { return Expr{op: join, args: parts} }

func (e Expr) Is(text string) Expr { return Expr{op: equal, text: text, args: []Expr{e}} }

func Not(e Expr) Expr { return Expr{op: not, args: []Expr{e}} }

func If(condition, then, otherwise Expr) Expr {
	return Expr{op: choose, args: []Expr{condition, then, otherwise}}
}

func And(a, b Expr) Expr { return If(a, b, Text("false")) }

func Or(a, b Expr) Expr { return If(a, Text("true"), b) }

// Sum, Product, Min and Max pass over what is no number.
func Sum(terms ...Expr) Expr       { return Expr{op: sum, args: terms} }
func Product(factors ...Expr) Expr { return Expr{op: product, args: factors} }
func Min(of ...Expr) Expr          { return Expr{op: least, args: of} }
func Max(of ...Expr) Expr          { return Expr{op: most, args: of} }

func (e Expr) IsSet() bool { return e.op != unset }

func (e Expr) IsTrue(s Scope) bool {
	value := e.Eval(s)
	return value != "" && value != "false"
}

// Allows is IsTrue for a condition that holds unless it is set.
func (e Expr) Allows(s Scope) bool { return !e.IsSet() || e.IsTrue(s) }

// Number returns the value as a count of pods.
func (e Expr) Number(s Scope) int {
	n, _ := strconv.ParseInt(e.Eval(s), 10, 64)
	return int(min(max(n, 0), math.MaxInt32))
}

func (e Expr) Eval(s Scope) string {
	switch e.op {
	case unset, literal:
	case field:
		if n := s(e.path); n.Kind() == tree.Bool { // YAML has many words for each
			return strconv.FormatBool(n.True())
		}
		return s(e.path).Str()
	case number:
		if n, ok := s(e.path).Int(); ok {
			return strconv.FormatInt(n, 10)
		}
	case given:
		return strconv.FormatBool(s(e.path).Kind() != tree.Null)
	case filled:
		return strconv.FormatBool(s(e.path).Len() > 0)
	case lists:
		return strconv.FormatBool(slices.ContainsFunc(s(e.path).List(), func(item tree.Node) bool { return item.Text() == e.text }))
	case inAnyItem:
		return e.inAnyItem(s)
	case first:
		for _, choice := range e.args {
			if value := choice.Eval(s); value != "" {
				return value
			}
		}
	case join:
		return e.join(s)
	case equal:
		return strconv.FormatBool(e.args[0].Eval(s) == e.text)
	case not:
		return strconv.FormatBool(!e.args[0].IsTrue(s))
	case choose:
		if e.args[0].IsTrue(s) {
			return e.args[1].Eval(s)
		}
		return e.args[2].Eval(s)
	case sum:
		return e.fold(s, func(a, b int64) int64 { return a + b })
	case product:
		return e.fold(s, func(a, b int64) int64 { return a * b })
	case least:
		return e.fold(s, func(a, b int64) int64 { return min(a, b) })
	case most:
		return e.fold(s, func(a, b int64) int64 { return max(a, b) })
	}
	return e.text
}

func (e Expr) inAnyItem(s Scope) string {
	for _, item := range s(e.path).Items() {
		value := e.args[0].Eval(func(p Path) tree.Node {
			if p.From == AtItem {
				return item.Get(p.Keys...)
			}
			return s(p)
		})
		if value != "" {
			return value
		}
	}
	return ""
}

func (e Expr) join(s Scope) string {
	var all strings.Builder
	for _, part := range e.args {
		value := part.Eval(s)
		if value == "" {
			return ""
		}
		all.WriteString(value)
	}
	return all.String()
}

func (e Expr) fold(s Scope, combine func(a, b int64) int64) (text string) {
	bounded := func(n int64) int64 { return min(max(n, math.MinInt32), math.MaxInt32) } // so that no product overflows
	var result int64
	for _, arg := range e.args {
		n, err := strconv.ParseInt(arg.Eval(s), 10, 64)
		if err != nil {
			continue
		}
		if n = bounded(n); text != "" {
			n = bounded(combine(result, n))
		}
		result, text = n, strconv.FormatInt(n, 10)
	}
	return text
}

// Counts returns the paths at which the expression takes a number.
func (e Expr) Counts() (paths []Path) {
	if e.op == number {
		return []Path{e.path}
	}
	for _, arg := range e.args {
		paths = append(paths, arg.Counts()...)
	}
	return paths
}
