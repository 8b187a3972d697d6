package parser

import (
	"strings"

	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/lexer"
)

// This file turns the grammar's shapes into the tree that the rest of the compiler sees.

func present(t token) bool { return t.Value != "" }

func (p *lineParser) node(first, last token) ast.Node {
	return ast.Node{Span: p.span(first).To(p.span(last))}
}

func (p *lineParser) word(t token) ast.Word {
	return ast.Word{Node: p.node(t, t), Text: lexer.Text(t), Quoted: t.Type == lexer.String}
}

func (p *lineParser) optional(t token) *ast.Word {
	if !present(t) || t.Type == lexer.Star {
		return nil
	}
	return new(p.word(t))
}

func (p *lineParser) statement(l *line) ast.Stmt {
	whole := p.node(p.tokens[0], p.tokens[len(p.tokens)-2])
	switch {
	case l.Default != nil:
		return &ast.Default{Node: whole, Setting: strings.ToLower(l.Default.Setting.Value), Key: p.word(l.Default.Key)}
	case l.Let != nil:
		return &ast.Let{Node: whole, Name: *p.variable(l.Let.Name), Value: p.selector(&l.Let.Value)}
	}
	return p.rule(whole, l.Rule)
}

func (p *lineParser) rule(whole ast.Node, r *rule) *ast.Rule {
	out := &ast.Rule{
		Node:      whole,
		Preferred: strings.EqualFold(r.Level.Value, "preferred"),
		Weight:    p.optional(r.Weight),
		Primary:   p.selector(&r.Primary),
	}
	op, target := r.Op, r.Target
	switch {
	case present(r.Spread):
		op, target, out.Count = r.Spread, r.Of, p.optional(r.Skew)
	case present(r.Max):
		op, target, out.Count = r.Max, r.Of, p.optional(r.Cap)
	case present(r.Accept):
		op = r.Accept
	}
	out.Op, out.OpSpan = ast.Op(strings.ToLower(lexer.Text(op))), p.span(op)
	if target != nil {
		out.Target = p.selector(target)
	}
	for _, t := range r.Taints {
		out.Taints = append(out.Taints, p.taint(t))
	}
	for _, c := range r.Clauses {
		out.Clauses = append(out.Clauses, p.clause(c))
	}
	return out
}

func (p *lineParser) taint(t taint) ast.Taint {
	var parts []token
	for _, part := range []token{t.Star, t.Key, t.Value, t.Effect, t.Seconds} {
		if present(part) {
			parts = append(parts, part)
		}
	}
	return ast.Taint{
		Node: p.node(parts[0], parts[len(parts)-1]),
		Key:  p.optional(t.Key), Value: p.optional(t.Value), Effect: p.optional(t.Effect), Seconds: p.optional(t.Seconds),
	}
}

func (p *lineParser) clause(c clause) ast.Clause {
	switch {
	case present(c.In):
		namespaces := p.selector(c.Namespaces)
		return ast.Clause{Node: ast.Node{Span: p.span(c.In).To(namespaces.Where())}, Kind: ast.In, Namespaces: namespaces}
	case present(c.With):
		return ast.Clause{Node: p.node(c.With, c.Tainted), Kind: ast.WithTainted}
	}
	return ast.Clause{Node: p.node(c.Keyword, c.Key), Kind: ast.ClauseKind(strings.ToLower(c.Keyword.Value)), Key: p.word(c.Key)}
}

func (p *lineParser) selector(o *or) ast.Selector {
	var alternatives []ast.Selector
	var spelled []bool
	operands := []ast.Selector{p.unary(&o.First)}
	for i := range o.Rest {
		if joiner := o.Rest[i].Joiner; !is(joiner, "and") {
			alternatives, spelled, operands = append(alternatives, allOf(operands)), append(spelled, is(joiner, "or")), nil
		}
		operands = append(operands, p.unary(&o.Rest[i].Operand))
	}
	if alternatives == nil {
		return allOf(operands)
	}
	alternatives = append(alternatives, allOf(operands))
	return &ast.Or{Node: cover(alternatives), Operands: alternatives, Spelled: spelled}
}

func allOf(operands []ast.Selector) ast.Selector {
	if len(operands) == 1 {
		return operands[0]
	}
	return &ast.And{Node: cover(operands), Operands: operands}
}

func cover(operands []ast.Selector) ast.Node {
	return ast.Node{Span: operands[0].Where().To(operands[len(operands)-1].Where())}
}

func (p *lineParser) unary(u *unary) ast.Selector {
	switch {
	case u.Prefix != nil:
		return p.prefixed(u.Prefix)
	case u.Whole.Type == lexer.Variable:
		return p.variable(u.Whole)
	case u.Whole.Type == lexer.Star:
		return &ast.Everything{Node: p.node(u.Whole, u.Whole)}
	case present(u.Whole):
		return &ast.Self{Node: p.node(u.Whole, u.Whole)}
	case u.Tail == nil:
		return &ast.Name{Word: p.word(u.First)}
	case present(u.Tail.Value):
		return &ast.Label{Node: p.node(u.First, u.Tail.Value), Key: p.word(u.First), Value: p.optional(u.Tail.Value)}
	}
	return &ast.Compare{
		Node: p.node(u.First, u.Tail.Bound),
		Key:  p.word(u.First), Less: u.Tail.Compare.Type == lexer.Less, Bound: p.word(u.Tail.Bound),
	}
}

func (p *lineParser) prefixed(x *prefixed) ast.Selector {
	switch {
	case present(x.Not):
		operand := p.unary(x.Operand)
		return &ast.Not{Node: ast.Node{Span: p.span(x.Not).To(operand.Where())}, X: operand}
	case present(x.Open):
		return &ast.Paren{Node: p.node(x.Open, x.Close), X: p.selector(x.Inner)}
	}
	pick := &ast.Pick{Node: p.node(x.Pick, x.Close), Field: strings.ToLower(x.Pick.Value)}
	for _, v := range x.Values {
		pick.Values = append(pick.Values, p.word(v.Value))
	}
	return pick
}

func (p *lineParser) variable(t token) *ast.Variable {
	return &ast.Variable{Node: p.node(t, t), Name: lexer.Text(t)}
}
