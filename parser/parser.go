// Package parser turns an SCFile into a syntax tree. It takes one line at a time, so one run reports every bad line.
package parser

import (
	"errors"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2"
	plex "github.com/alecthomas/participle/v2/lexer"

	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/parallel"
	"github.com/sclc/sclc/internal/base/textfile"
	"github.com/sclc/sclc/lexer"
)

// Parse reads an SCFile, in any encoding that people save one in. The name appears in diagnostics.
// It always returns a tree, in which a line with a syntax error is an *ast.Bad.
func Parse(name string, data []byte) (*ast.File, diag.List) {
	src, _, found := textfile.Decode(name, string(data), limit.RulesBytes)
	if fault, stray := textfile.StrayReturn(src.Span(0, len(src.Text))); stray { // it could hide a rule in a comment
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

	const batch, round = 256, 16 * 256 // between rounds, the bad lines are counted
	for start := 0; start < lines; start += round {
		part := file.Lines[start:min(start+round, lines)]
		faults, givenUp := make([]diag.List, (len(part)+batch-1)/batch), len(found) > limit.BadLines
		parallel.Each(len(faults), func(b int) {
			for i := b * batch; i < min((b+1)*batch, len(part)); i++ {
				p := lineParser{line: src.Line(start + i + 1)}
				if givenUp {
					part[i] = bad(p.line)
					continue
				}
				var fault *diag.Diagnostic
				if part[i], fault = p.parse(); fault != nil {
					part[i] = bad(p.line)
					faults[b].Add(*fault)
				}
			}
		})
		found.Add(slices.Concat(faults...)...)
	}
	if len(found) > limit.BadLines {
		found = append(found[:limit.BadLines], code.Limit.Error(found[limit.BadLines].Span, "more than %d lines are bad, and the rest are not reported", limit.BadLines).
			WithHelp("check that this is an SCFile, and mend the lines above"))
	}
	return file, found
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
		if _, fault := p.prepare(); fault != nil {
			continue // the grammar never sees it
		}
		if tokens += len(p.tokens) - 1; tokens > limit.RuleTokens {
			return new(code.Limit.Error(p.line, "the file has more than %d words and signs", limit.RuleTokens))
		}
	}
	return nil
}

func bad(at diag.Span) ast.Line { return ast.Line{Stmt: &ast.Bad{Node: ast.Node{Span: at}}} }

type lineParser struct {
	line   diag.Span
	tokens []token // without the comment; the last is EOF
	read   int     // how many the grammar has taken
}

// prepare scans the line, and reports one that is not safe to give to the grammar.
func (p *lineParser) prepare() (comment string, fault *diag.Diagnostic) {
	if len(p.line.Text()) > limit.RuleLineBytes {
		return "", new(code.Limit.Error(p.line, "the line is longer than %d KiB", limit.RuleLineBytes>>10).
			WithHelp("name parts of it with let, or give the pods a label that they share"))
	}
	comment = p.scan()
	if t, deep := p.tooDeep(); deep {
		return "", new(code.Limit.Error(p.span(t), "the selector nests more than %d deep", limit.SelectorNesting).
			WithHelp("remove parentheses and double negations, or name parts of it with let"))
	}
	return comment, nil
}

func (p *lineParser) parse() (ast.Line, *diag.Diagnostic) {
	comment, fault := p.prepare()
	if fault != nil || len(p.tokens) == 1 {
		return ast.Line{Comment: comment}, fault
	}
	peeker, _ := plex.Upgrade(p) // Next never fails
	tree, err := grammar().ParseFromLexer(peeker)
	if err != nil {
		return ast.Line{}, new(p.explain(p.culprit(err)))
	}
	return ast.Line{Stmt: p.statement(tree), Comment: comment}, nil
}

// scan fills p.tokens and returns the comment.
func (p *lineParser) scan() (comment string) {
	scanner, _ := lexer.Definition{}.LexString("", p.line.Text()) // the lexer never fails
	p.tokens = make([]token, 0, 8)
	end := 0
	for t, _ := scanner.Next(); !t.EOF(); t, _ = scanner.Next() {
		if t.Type == lexer.Comment {
			comment = "#" + lexer.Text(t)
			break
		}
		p.tokens, end = append(p.tokens, t), t.Pos.Offset+len(t.Value)
	}
	p.tokens = append(p.tokens, plex.EOFToken(plex.Position{Offset: end}))
	return comment
}

// Next feeds the grammar.
func (p *lineParser) Next() (token, error) {
	p.read++
	return p.tokens[min(p.read, len(p.tokens))-1], nil
}

// tooDeep finds the token at which the grammar would recurse past the limit.
func (p *lineParser) tooDeep() (token, bool) {
	var outer []int
	depth, base := 0, 0
	for _, t := range p.tokens {
		switch {
		case t.Type == lexer.Open:
			outer, depth, base = append(outer, base), depth+1, depth+1
		case t.Type == lexer.Close && len(outer) > 0:
			outer, base = outer[:len(outer)-1], outer[len(outer)-1]
			depth = base
		case is(t, "not"):
			depth++
		default:
			depth = base
		}
		if depth > limit.SelectorNesting {
			return t, true
		}
	}
	return token{}, false
}

// culprit returns the index of the token that the grammar stopped at.
func (p *lineParser) culprit(err error) int {
	if stop, ok := errors.AsType[participle.Error](err); ok {
		for i, t := range p.tokens {
			if t.Pos.Offset >= stop.Position().Offset {
				return i
			}
		}
	}
	return len(p.tokens) - 1
}

func (p *lineParser) span(t token) diag.Span {
	start := p.line.Start + t.Pos.Offset
	return p.line.Source.Span(start, start+len(t.Value))
}

// is reports whether t is one of the keywords.
func is(t token, keywords ...string) bool {
	for _, keyword := range keywords {
		if t.Type == lexer.Word && strings.EqualFold(t.Value, keyword) {
			return true
		}
	}
	return false
}
