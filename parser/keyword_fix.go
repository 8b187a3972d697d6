package parser

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/lexer"
)

// This file mends keywords. It knows nothing of where each may stand: it makes the edit, and asks the grammar.

var (
	levels     = []string{"required", "preferred"}
	firstWords = slices.Concat(levels, []string{"default", "let", "include", "target"})
	laterWords = append(relationKeywords(), "and", "or", "per", "in", "same", "other", "of", "with", "tainted", "for", "label", "kubernetes", "admission")
)

// maxMends is how many keywords of one line may be wrong, for the first to get a fix.
const maxMends = 4

// withKeywordFixes adds to the finding about token i the fixes of a keyword there, or of its colon.
func (p *lineParser) withKeywordFixes(d diag.Diagnostic, i int) diag.Diagnostic {
	t := p.tokens[i]
	if len(d.Fixes) > 0 || t.Type != lexer.Word && t.Type != lexer.Key || p.mends == maxMends {
		return d
	}
	word, keywords, edits := lexer.Text(t), laterWords, max(len(t.Value)/4, 1)
	if i == 0 {
		keywords, edits = firstWords, firstWordEdits(t)
	}
	var fitting []string
	fixes := map[string]diag.Fix{}
	for _, keyword := range keywords {
		if _, near := spell.Within(edits, word, keyword); !near || len(keyword) == 1 {
			continue
		}
		if fix := p.keywordFix(i, keyword); p.fits(fix.Edits[0], i) {
			fitting, fixes[keyword] = append(fitting, keyword), fix
		}
	}
	meant, near := spell.Within(edits, word, fitting...)
	if !near || len(word) < 3 && len(meant) < 3 {
		return d
	}
	choices, sure := spell.Choices(word, meant, fitting...)
	for _, keyword := range choices {
		fix := fixes[keyword]
		fix.Safe = sure
		d = d.WithFix(fix)
	}
	if sure && !strings.Contains(d.Help, meant) {
		d = d.WithHelp("did you mean %q?", meant)
	}
	return d
}

func firstWordEdits(t token) int { return min(len(t.Value)/3, 3) }

// keywordFix makes a keyword of token i, with a colon after it if it takes one.
func (p *lineParser) keywordFix(i int, keyword string) diag.Fix {
	t := p.tokens[i]
	at, isSpelled := p.span(t), strings.EqualFold(t.Value, keyword)
	switch takesColon := slices.Contains(levels, keyword); {
	case takesColon && t.Type == lexer.Word && isSpelled:
		return diag.Fix{Title: "add a colon after " + spell.Quote(t.Value), Edits: []diag.Edit{at.Source.Span(at.End, at.End).Replace(":")}}
	case takesColon && t.Type == lexer.Word:
		keyword += ":"
	case i == 0 && !takesColon && t.Type == lexer.Key && isSpelled:
		colon, space := p.span(p.tokens[1]), ""
		if p.span(p.tokens[2]).Start == colon.End {
			space = " "
		}
		return diag.Fix{Title: "remove the colon", Edits: []diag.Edit{at.Source.Span(at.End, colon.End).Replace(space)}}
	}
	return code.Replacement(at, keyword, code.Offered)
}

// fits reports whether the line parses further after an edit of token i. Past the first token the word may be a name
// that lacks its comma, so there the line must parse to its end, if need be with more safe fixes.
func (p *lineParser) fits(e diag.Edit, i int) bool {
	text := p.line.Source.Text
	src := &diag.Source{Text: text[p.line.Start:e.Span.Start] + e.Text + text[e.Span.End:p.line.End]}
	edited := lineParser{line: src.Span(0, len(src.Text)), mends: p.mends + 1}
	if edited.scan() != nil {
		return false
	}
	tree, stop := edited.match()
	if tree != nil {
		return true
	}
	last := i
	if i == 0 && edited.tokens[0].Type == lexer.Key {
		last++ // the colon is a part of the keyword
	}
	switch {
	case stop <= last:
		return false
	case i == 0 && stop > last+1:
		return true
	}
	next := edited.withKeywordFixes(edited.explain(stop), stop)
	return len(next.Fixes) > 0 && next.Fixes[0].Safe
}
