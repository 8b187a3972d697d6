package lsp

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"unicode/utf16"

	plex "github.com/alecthomas/participle/v2/lexer"

	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/ast/printer"
	"github.com/sclc/sclc/cmd/internal/report"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/textfile"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/lexer"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

// document is one version of an open file. Its methods take offsets into file.Source.
type document struct {
	uri     string
	path    string // "" unless the URI names a file
	version int
	text    text
	bom     int // bytes at the start of the text that file.Source lacks
	file    *ast.File
	syntax  diag.List
	stale   bool // the editor has a later version, which could not be read

	open     workspace
	included map[*diag.Source]*document // see locate
	target   kube.Target
}

func newDocument(uri string, t text) *document {
	d := &document{uri: uri, path: pathOf(uri), text: t, bom: len(t.all) - len(strings.TrimPrefix(t.all, "\ufeff"))}
	d.file, d.syntax = parser.Parse(cmp.Or(d.path, uri), []byte(t.all))
	return d
}

func (d *document) rangeOf(at diag.Span) textRange {
	return textRange{d.text.position(at.Start + d.bom), d.text.position(at.End + d.bom)}
}

// diagnostics reads the included files anew, and returns what "sclc check" says of the text. A finding in one of those
// stands at the include that leads to it. It fails only if the context ends.
func (d *document) diagnostics(ctx context.Context) ([]diagnostic, error) {
	unread := parser.ReadIncludes(d.file, &buffers{open: d.open})
	program, found := sema.Analyze(d.file)
	d.included, d.target = map[*diag.Source]*document{}, (*ir.Program)(program).Target()
	found = code.Policy{}.Apply(slices.Concat(d.syntax, unread, found))
	if !found.HasErrors() {
		checked, err := sema.NewProject(program, nil, sema.Options{}).Check(ctx)
		if err != nil {
			return nil, err
		}
		found = slices.Concat(found, checked.Diagnostics).Sorted()
	}
	severities := map[diag.Severity]int{diag.Error: 1, diag.Warning: 2, diag.Note: 3} // as the protocol numbers them
	all, entrances := make([]diagnostic, len(found)), d.entrances()
	for i, f := range found {
		if entrance, elsewhere := entrances[f.Span.Source]; elsewhere {
			f.Related = slices.Insert(slices.Clone(f.Related), 0, diag.Related{Span: f.Span, Message: "found here"})
			f.Message = fmt.Sprintf("in %s:%d: %s", filepath.Base(f.Span.File()), f.Span.Line(), f.Message)
			f.Span = entrance
		}
		message := f.Message + report.Help("\n", f)
		all[i] = diagnostic{Range: d.rangeOf(f.Span), Severity: severities[f.Severity], Code: f.Code, Source: "sclc", Message: message}
		all[i].Related = xslices.Map(f.Related, func(r diag.Related) related { return related{d.locate(r.Span), r.Message} })
	}
	return all, nil
}

// format returns the edit that "sclc fmt -w" would make, if any.
func (d *document) format() []textEdit {
	if d.stale || d.syntax.HasErrors() {
		return []textEdit{}
	}
	src, encoding, _ := textfile.Decode(d.uri, d.text.all, limit.RulesBytes) // Parse has reported any fault
	canonical := encoding.Encode(strings.ReplaceAll(string(printer.Format(d.file)), "\n", textfile.LineEnd(src.Text)))
	if canonical == d.text.all {
		return []textEdit{}
	}
	return []textEdit{{textRange{End: d.text.position(len(d.text.all))}, canonical}}
}

type token struct {
	kind plex.TokenType
	text string
	diag.Span
}

func (t token) is(keyword string) bool {
	return t.kind == lexer.Word && strings.EqualFold(t.text, keyword)
}

// tokens scans a line or the start of one, which need not parse.
func tokens(line diag.Span) (all []token) {
	scanner, _ := lexer.Definition{}.LexString("", line.Text()) // the lexer never fails
	for t, _ := scanner.Next(); !t.EOF(); t, _ = scanner.Next() {
		start := line.Start + t.Pos.Offset
		all = append(all, token{t.Type, lexer.Text(t), line.Source.Span(start, start+len(t.Value))})
	}
	return all
}

func (d *document) lineAt(offset int) diag.Span {
	return d.file.Source.Line(d.file.Source.Span(offset, offset).Line())
}

// statementAt returns nil if the offset is in none.
func (d *document) statementAt(offset int) ast.Stmt {
	stmt := d.file.Lines[d.lineAt(offset).Line()-1].Stmt
	if stmt == nil || offset < stmt.Where().Start || offset > stmt.Where().End {
		return nil
	}
	return stmt
}

// definition finds the file that the include at an offset names, or the "let" of the variable there, even if the rest
// of that line is unfinished.
func (d *document) definition(offset int) *location {
	if s, ok := d.statementAt(offset).(*ast.Include); ok && s.File != nil {
		return new(d.locate(s.File.Source.Span(0, 0)))
	}
	for _, use := range tokens(d.lineAt(offset)) {
		if use.kind != lexer.Variable || offset < use.Start || offset > use.End {
			continue
		}
		for stmt := range d.file.Statements() {
			if t := tokens(stmt.Where()); len(t) > 1 && t[0].is("let") && t[1].kind == lexer.Variable && t[1].text == use.text {
				return new(d.locate(t[1].Span))
			}
		}
	}
	return nil
}

// text is a document as the editor has it. For the protocol, LF, CRLF and a lone CR each end a line.
type text struct {
	all    string
	starts []int // of each line
}

func newText(all string) text {
	t := text{all: all, starts: []int{0}}
	for i := range len(all) {
		if all[i] == '\n' || all[i] == '\r' && !strings.HasPrefix(all[i+1:], "\n") {
			t.starts = append(t.starts, i+1)
		}
	}
	return t
}

// line returns line n, counted from 0, without its line end.
func (t text) line(n int) string {
	rest := t.all[t.starts[n]:]
	if end := strings.IndexAny(rest, "\r\n"); end >= 0 {
		return rest[:end]
	}
	return rest
}

// offset returns the byte that a position names. As the protocol says, a character past the end of a line is its end.
func (t text) offset(p position) (int, error) {
	if p.Line < 0 || p.Line >= len(t.starts) || p.Character < 0 {
		return 0, badParams("line %d, character %d is outside the document, whose lines are 0 to %d", p.Line, p.Character, len(t.starts)-1)
	}
	line, units := t.line(p.Line), 0
	for i, r := range line {
		units += utf16.RuneLen(r)
		if units > p.Character {
			return t.starts[p.Line] + i, nil
		}
	}
	return t.starts[p.Line] + len(line), nil
}

func (t text) position(offset int) position {
	p := position{Line: sort.SearchInts(t.starts, offset+1) - 1}
	line := t.line(p.Line)
	for _, r := range line[:min(offset-t.starts[p.Line], len(line))] {
		p.Character += utf16.RuneLen(r)
	}
	return p
}
