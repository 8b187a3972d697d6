package lsp

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/lexer"
)

// offers gathers completions, each once.
type offers struct {
	replace textRange
	items   []completionItem
	seen    map[string]bool
}

func (o *offers) add(kind int, detail string, labels ...string) {
	for _, label := range labels {
		if !o.seen[label] {
			o.seen[label] = true
			o.items = append(o.items, completionItem{label, kind, detail, textEdit{o.replace, label}})
		}
	}
}

func (o *offers) keywords(words ...string) { o.add(kindKeyword, "", words...) }

// complete returns all that may stand at an offset. The editor narrows it down by what has been typed.
func (d *document) complete(offset int) []completionItem {
	src := d.file.Source
	before, typed := tokens(src.Span(d.lineAt(offset).Start, offset)), src.Span(offset, offset)
	if n := len(before) - 1; n >= 0 && before[n].End == offset && isWord(before[n]) {
		before, typed = before[:n], before[n].Span
	}
	var at cursor
	for _, t := range before {
		at.advance(t)
	}
	o := &offers{replace: d.rangeOf(typed), items: []completionItem{}, seen: map[string]bool{}}
	o.language(at)
	for i := range d.file.Lines {
		o.usedIn(src.Line(i+1), at, typed)
	}
	return o.items
}

func isWord(t token) bool {
	return t.kind == lexer.Word || t.kind == lexer.Number || t.kind == lexer.Variable || t.kind == lexer.Invalid && t.text == "$"
}

// language offers the words of sclang and of Kubernetes.
func (o *offers) language(at cursor) {
	switch at.next {
	case statement:
		o.keywords("required:", "preferred:", "let", "default")
	case setting:
		o.keywords("label", "per")
	case operand:
		o.operands(at)
	case afterOperand:
		o.connectives(at)
	case afterCounting:
		if at.counted || at.op == ast.Spread {
			o.keywords(append(at.openClauses(), "of")...)
		}
	case clause:
		o.keywords(at.openClauses()...)
	case nodeKey:
		o.topology("")
	case podKey:
		o.keywords("revision")
	case tainted:
		o.keywords("tainted")
	case effect:
		o.add(kindValue, "effect", kube.TaintEffects()...)
	case afterEffect:
		o.keywords("for")
	case pickValue:
		if at.key == "kind" {
			o.add(kindValue, "kind", "Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob", "Pod")
		}
	default:
	}
}

func (o *offers) topology(suffix string) {
	for _, word := range []string{"node", "zone", "region"} {
		key, _ := selector.Shorthand(word)
		o.add(kindKeyword, key, word+suffix)
	}
}

func (o *offers) operands(at cursor) {
	o.keywords("not")
	switch {
	case at.subject == nodes:
		o.topology(":")
	case at.subject == namespaces:
	case at.op != "":
		o.keywords("self")
	case at.subject == anything:
		o.keywords("self", "kind(", "name(", "namespace(")
	default:
		o.keywords("kind(", "name(", "namespace(")
	}
}

func (o *offers) connectives(at cursor) {
	o.keywords("and", "or")
	switch {
	case at.depth > 0 || at.subject == anything:
	case at.op != "":
		o.keywords(at.openClauses()...)
	case at.preferred:
		o.keywords("&", "^", "@", "spread")
	default:
		o.keywords("&", "^", "@", "spread", "max", "tolerates")
	}
}

// usedIn offers the names that a line uses in a place like the cursor's, but not the word that is being typed.
func (o *offers) usedIn(line diag.Span, at cursor, typed diag.Span) {
	var c cursor
	for _, t := range tokens(line) {
		named := t.kind == lexer.Word || t.kind == lexer.Number || t.kind == lexer.String || t.kind == lexer.Key
		alike := c.subject == at.subject || c.subject == anything || at.subject == anything
		switch {
		case t.Start == typed.Start:
		case c.next == letName && t.kind == lexer.Variable && at.next == operand && line.Line() != typed.Line():
			o.add(kindVariable, "", "$"+t.text)
		case !named:
		case at.next == operand && c.next == operand && alike && t.kind != lexer.Key && !t.is("not") && !t.is("self"):
			o.add(kindValue, "name", t.Text())
		case at.next == operand && c.next == labelValue && alike:
			o.add(kindValue, "label", c.key+":"+t.Text())
		case (at.next == podKey || at.next == labelKey) && c.next == labelValue && c.subject <= pods,
			at.next == nodeKey && c.next == labelValue && c.subject == nodes:
			o.add(kindValue, "label", c.key)
		case at.next != c.next:
		case (c.next == labelValue || c.next == pickValue) && alike && strings.EqualFold(c.key, at.key),
			slices.Contains([]expectation{nodeKey, podKey, taint}, c.next):
			o.add(kindValue, "", t.Text())
		}
		c.advance(t)
	}
}
