// Package parser turns an SCFile into a syntax tree. It takes one line at a time, so one run reports every bad line.
package parser

import (
	"slices"
	"strings"

	plex "github.com/alecthomas/participle/v2/lexer"

	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/parallel"
	"github.com/sclc/sclc/internal/base/textfile"
	"github.com/sclc/sclc/lexer"
)

// Parse reads an SCFile, in any common text encoding. The name appears in diagnostics.
// It always returns a tree, in which a line with a syntax error is an *ast.Bad.
// It reads no other file: [ReadIncludes] does that.
func Parse(name string, data []byte) (*ast.File, diag.List) {
	src, _, found := textfile.Decode(name, string(data), limit.RulesBytes)
	if fault, stray := textfile.FindLoneCR(src.Span(0, len(src.Text))); stray { // it could hide a rule in a comment
		found.Add(fault)
	}
	lines := strings.Count(src.Text, "\n") + 1
	file := &ast.File{Source: src, Lines: make([]ast.Line, lines)}
	if fault := tooLong(src, lines); fault != nil {
		for i := range file.Lines {
			if line := src.Line(i + 1); line.Start < line.End {
				file.Lines[i] = bad(line)
			}
		}
		return file, append(found, fault.WithHelp("split it into smaller files"))
	}

	const round = 4096 // lines; between rounds, the bad ones are counted
	const batch = 4    // lines; fewer are not worth a goroutine
	for start := 0; start < lines; start += round {
		part := file.Lines[start:min(start+round, lines)]
		faults := make([]diag.List, len(part))
		parallel.Each((len(part)+batch-1)/batch, func(n int) {
			for i := n * batch; i < min((n+1)*batch, len(part)); i++ {
				p := lineParser{line: src.Line(start + i + 1)}
				if len(found) > limit.BadLines {
					part[i] = bad(p.line)
				} else {
					part[i] = p.parse(&faults[i])
				}
			}
		})
		found.Add(slices.Concat(faults...)...)
	}
	return file, firstFaults(found)
}

func firstFaults(found diag.List) diag.List {
	if len(found) <= limit.BadLines {
		return found
	}
	return append(found[:limit.BadLines], code.Limit.Error(found[limit.BadLines].Span, "more than %d lines are bad, and the rest are not reported", limit.BadLines).
		WithHelp("check that this is an SCFile, and mend the lines above"))
}

// tooLong reports a file that would take the grammar too long, at the line that passes the limit.
func tooLong(src *diag.Source, lines int) *diag.Diagnostic {
	if past := src.Line(limit.RuleLines + 1); past.Start < len(src.Text) {
		return new(code.Limit.Error(past, "the file has more than %d lines", limit.RuleLines))
	}
	if len(src.Text) <= limit.RuleTokens {
		return nil
	}
	tokens := 0
	for n := 1; n <= lines; n++ {
		p := lineParser{line: src.Line(n)}
		if p.scan() != nil {
			continue // the grammar never sees it
		}
		tokens += len(p.tokens) - 1
		if tokens > limit.RuleTokens {
			return new(code.Limit.Error(p.line, "the file has more than %d words and signs", limit.RuleTokens))
		}
	}
	return nil
}

func bad(at diag.Span) ast.Line { return ast.Line{Stmt: &ast.Bad{Node: ast.Node{Span: at}}} }

type lineParser struct {
	line    diag.Span
	tokens  []token // without the comment; the last is EOF
	comment string
	read    int // how many tokens the grammar has taken
	mends   int // how many fixes were tried to make this line of the user's
}

func (p *lineParser) parse(found *diag.List) ast.Line {
	if fault := p.scan(); fault != nil {
		found.Add(*fault)
		return bad(p.line)
	}
	if len(p.tokens) == 1 {
		return ast.Line{Comment: p.comment}
	}
	tree, stop := p.match()
	if tree == nil {
		found.Add(p.withKeywordFixes(p.explain(stop), stop))
		return bad(p.line)
	}
	return ast.Line{Stmt: p.statement(tree), Comment: p.comment}
}

// match gives the tokens to the grammar. If they do not parse, it returns no tree, and the index of the one to blame.
func (p *lineParser) match() (tree *line, stop int) {
	peeker, _ := plex.Upgrade(p) // Next never fails
	tree, err := grammar().ParseFromLexer(peeker)
	if err != nil {
		return nil, peeker.Cursor() // the grammar never backtracks
	}
	return tree, 0
}

// scan fills in the tokens and the comment, and reports a line that is too long or too deep for the grammar.
func (p *lineParser) scan() *diag.Diagnostic {
	if len(p.line.Text()) > limit.RuleLineBytes {
		return new(code.Limit.Error(p.line, "the line is longer than %d KiB", limit.RuleLineBytes>>10).
			WithHelp("name parts of it with let, or give the pods a label that they share"))
	}
	scanner, _ := lexer.Definition{}.LexString("", p.line.Text()) // the lexer never fails
	p.tokens = make([]token, 0, 8)
	end := 0
	for t, _ := scanner.Next(); !t.EOF(); t, _ = scanner.Next() {
		if t.Type == lexer.Comment {
			p.comment = "#" + lexer.Text(t)
			break
		}
		p.tokens = append(p.tokens, t)
		end = t.Pos.Offset + len(t.Value)
	}
	p.tokens = append(p.tokens, plex.EOFToken(plex.Position{Offset: end}))
	return p.tooDeep()
}

// Next gives the grammar the scanned tokens.
func (p *lineParser) Next() (token, error) {
	p.read++
	return p.tokens[min(p.read, len(p.tokens))-1], nil
}

// tooDeep reports the token at which the grammar would recurse past the limit.
func (p *lineParser) tooDeep() *diag.Diagnostic {
	depth := 0
	groups := []int{0} // the depth of the line, and just inside each open parenthesis
	for _, t := range p.tokens {
		switch {
		case t.Type == lexer.Open:
			depth++
			groups = append(groups, depth)
		case is(t, "not"):
			depth++
		case t.Type == lexer.Close && len(groups) > 1:
			groups = groups[:len(groups)-1]
			fallthrough
		default:
			depth = groups[len(groups)-1]
		}
		if depth > limit.SelectorNesting {
			return new(code.Limit.Error(p.span(t), "the selector nests more than %d deep", limit.SelectorNesting).
				WithHelp("remove parentheses and double negations, or name parts of it with let"))
		}
	}
	return nil
}

func (p *lineParser) span(t token) diag.Span {
	start := p.line.Start + t.Pos.Offset
	return p.line.Source.Span(start, start+len(t.Value))
}

// is reports whether t is one of the keywords.
func is(t token, keywords ...string) bool {
	return t.Type == lexer.Word && slices.ContainsFunc(keywords, func(k string) bool { return strings.EqualFold(t.Value, k) })
}
