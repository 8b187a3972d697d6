package parser

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/lexer"
)

// wordForSign explains "a in b" and "a notin b", which are the words of scgen's manual. The finding spans just the
// words that the sign replaces. The line must parse with the sign, for "in" may also be a misplaced clause, or kubectl's operator.
func (p *lineParser) wordForSign(i int) (diag.Diagnostic, bool) {
	last, sign, meaning := i, token{Type: lexer.Caret, Value: "^"}, "keeps pods apart"
	switch t := p.tokens[i]; {
	case is(t, "in"):
		sign, meaning = token{Type: lexer.Amp, Value: "&"}, "places pods together"
	case is(t, "not") && is(p.tokens[i+1], "in"):
		last++
	case !is(t, "notin"):
		return diag.Diagnostic{}, false
	}
	edited := lineParser{tokens: slices.Concat(p.tokens[:i], []token{sign}, p.tokens[last+1:])}
	if tree, _ := edited.match(); tree == nil {
		return diag.Diagnostic{}, false
	}
	at, whole := p.node(p.tokens[i:last+1]...).Span, p.node(p.tokens[:len(p.tokens)-1]...).Span
	text := at.Source.Text
	return code.Syntax.Error(at, "%s is not a relation: the one that %s is %q", spell.Quote(at.Text()), meaning, sign.Value).
		WithHelp(`write "%s"`, text[whole.Start:at.Start]+sign.Value+text[at.End:whole.End]).WithFix(code.Replacement(at, sign.Value, code.Safe)), true
}
