package parser

import (
	"cmp"
	"strings"

	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/lexer"
)

// This file converts participle's parse tree into the syntax tree.

func present(t token) bool { return t.Value != "" }

// node spans from the first of the tokens to the last.
func (p *lineParser) node(tokens ...token) ast.Node {
	return ast.Node{Span: p.span(tokens[0]).To(p.span(tokens[len(tokens)-1]))}
}

func (p *lineParser) word(t token) ast.Word {
	return ast.Word{Node: p.node(t), Text: lexer.Text(t), Quoted: t.Type == lexer.String}
}

// path does not fold full-width characters, which a file's name may really have.
func (p *lineParser) path(t token) ast.Word {
	quoted := []rune(t.Value)
	return ast.Word{Node: p.node(t), Text: string(quoted[1 : len(quoted)-1]), Quoted: true}
}

func (p *lineParser) optional(t token) *ast.Word {
	if !present(t) || t.Type == lexer.Star {
		return nil
	}
	return new(p.word(t))
}

func (p *lineParser) statement(l *line) ast.Stmt {
	whole := p.node(p.tokens[:len(p.tokens)-1]...)
	switch {
	case present(l.Include):
		return &ast.Include{Node: whole, Path: p.path(l.Include)}
	case l.Target != nil:
		return &ast.Target{Node: whole, Setting: strings.ToLower(l.Target.Setting.Value), Value: p.word(l.Target.Value)}
	case l.Default != nil:
		return &ast.Default{Node: whole, Setting: strings.ToLower(l.Default.Setting.Value), Key: p.word(l.Default.Key)}
	case l.Let != nil:
		return &ast.Let{Node: whole, Name: *p.variable(l.Let.Name), Value: p.selector(&l.Let.Value)}
	}
	return p.rule(whole, l.Rule)
}

func (p *lineParser) rule(whole ast.Node, r *rule) *ast.Rule {
	keyword := cmp.Or(r.SelectorOp.token, r.OptionalCountOp.token, r.CountOp.token, r.TaintsOp.token)
	out := &ast.Rule{
		Node:      whole,
		Preferred: strings.EqualFold(r.Level.Value, "preferred"),
		Weight:    p.optional(r.Weight),
		Primary:   p.selector(&r.Primary),
		Op:        ast.Op(strings.ToLower(lexer.Text(keyword))),
		OpSpan:    p.span(keyword),
		Count:     p.optional(cmp.Or(r.OptionalCount, r.Count)),
	}
	if target := cmp.Or(r.Target, r.Of); target != nil {
		out.Target = p.selector(target)
	}
	for _, t := range r.Taints {
		out.Taints = append(out.Taints, ast.Taint{
			Node: p.node(t.Tokens...),
			Key:  p.optional(t.Key), Value: p.optional(t.Value), Effect: p.optional(t.Effect), Seconds: p.optional(t.Seconds),
		})
	}
	for _, c := range r.Clauses {
		out.Clauses = append(out.Clauses, p.clause(c))
	}
	return out
}

func (p *lineParser) clause(c clause) ast.Clause {
	whole := p.node(c.Tokens...)
	switch {
	case c.Namespaces != nil:
		return ast.Clause{Node: whole, Kind: ast.In, Namespaces: p.selector(c.Namespaces)}
	case c.WithTainted:
		return ast.Clause{Node: whole, Kind: ast.WithTainted}
	}
	return ast.Clause{Node: whole, Kind: ast.ClauseKind(strings.ToLower(c.Tokens[0].Value)), Key: p.word(c.Key)}
}

func (p *lineParser) selector(o *or) ast.Selector {
	var alternatives []ast.Selector
	var spelled []bool
	operands := []ast.Selector{p.unary(&o.First)}
	for i := range o.Rest {
		if joiner := o.Rest[i].Joiner; !is(joiner, "and") {
			alternatives = append(alternatives, allOf(operands))
			spelled = append(spelled, is(joiner, "or"))
			operands = nil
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
		return &ast.Everything{Node: p.node(u.Whole)}
	case present(u.Whole):
		return &ast.Self{Node: p.node(u.Whole)}
	case u.Tail == nil:
		return &ast.Name{Word: p.word(u.First.token)}
	case present(u.Tail.Value):
		return &ast.Label{Node: p.node(u.First.token, u.Tail.Value), Key: p.word(u.First.token), Value: p.optional(u.Tail.Value)}
	}
	return &ast.Compare{
		Node: p.node(u.First.token, u.Tail.Bound),
		Key:  p.word(u.First.token), Less: u.Tail.Compare.Type == lexer.Less, Bound: p.word(u.Tail.Bound),
	}
}

func (p *lineParser) prefixed(x *prefixed) ast.Selector {
	whole := p.node(x.Tokens...)
	switch {
	case x.Negated != nil:
		return &ast.Not{Node: whole, X: p.unary(x.Negated)}
	case x.Inner != nil:
		return &ast.Paren{Node: whole, X: p.selector(x.Inner)}
	}
	pick := &ast.Pick{Node: whole, Field: strings.ToLower(x.Pick.Value)}
	for i := 2; i < len(x.Tokens); i += 2 { // each value follows the parenthesis or a comma
		pick.Values = append(pick.Values, p.word(x.Tokens[i]))
	}
	return pick
}

func (p *lineParser) variable(t token) *ast.Variable {
	return &ast.Variable{Node: p.node(t), Name: lexer.Text(t)}
}
