package tree

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/spell"
)

var (
	helmAction    = lazyRegexp(`\{\{[^}]*(\.Values|\.Release|\.Chart|include "|template ")`)
	errorLine     = lazyRegexp(`^line (\d+): (.*)`)
	unknownAnchor = lazyRegexp(`unknown anchor '(.*)'`)
	blockHeader   = lazyRegexp(`: +[|>][-+]?\s*$`)
	anyAction     = lazyRegexp(`(?s)\{\{.*?\}\}`)
	actionLine    = lazyRegexp(`(?m)^[ \t]*\{\{.*\}\}[ \t\r]*$`)
	actionValue   = lazyRegexp(`(?m)^[ -]*[\w.]+: +(\{\{.*?\}\})`)
)

func (d *Doc) tooDeep(at int) *Fault {
	return &Fault{Diagnostic: code.Limit.Error(d.Span(at, at), "the document nests more than %d deep", limit.YAMLNesting).
		WithHelp("no Kubernetes object nests so deep; look for brackets that are never closed")}
}

// Unrendered reports a template action that stands where YAML should.
func Unrendered(at diag.Span) Fault {
	found := code.Unrendered.Error(at, "the placeholder %s has not been filled in", spell.Quote(at.Text())).
		WithHelp("render the file first, or put a real value here; YAML reads an unquoted {{…}} as a mapping")
	if LooksLikeHelm(at.Source.Text) {
		found = code.Unrendered.Error(at, "this is a Helm template that has not been rendered").
			WithHelp("render it first: helm template CHART | sclc compile SCFile -")
	}
	return Fault{Diagnostic: found, Cause: Placeholder}
}

func badSyntax(d diag.Diagnostic) *Fault { return &Fault{Diagnostic: d, Cause: BadSyntax} }

// LooksLikeHelm reports whether a text holds an action that only a chart would.
func LooksLikeHelm(text string) bool { return helmAction().MatchString(text) }

// lead returns what must stand before an item for yaml.v3 to find the fault that it would in the List.
func (d *Doc) lead() string {
	if d.IsItem() && !d.list.JSON {
		return "\n" + itemsLine // it names no line for a block that starts on the first
	}
	return ""
}

// errorIn returns what yaml.v3 has against the start of the document.
func (d *Doc) errorIn(start string) error {
	_, err := parseV3(d.lead() + start)
	return err
}

// explain turns yaml.v3's error, which has at best a rough line, into a place, a cause and a fix.
func (d *Doc) explain(err error) *Fault {
	message, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if m := errorLine().FindStringSubmatch(message); m != nil {
		line, _ = strconv.Atoi(m[1])
		message, line = m[2], max(line-strings.Count(d.lead(), "\n"), 1)
	}
	if strings.Contains(message, "exceeded max depth") {
		return d.tooDeep(d.lineAt(line).Start - d.at.Start)
	}
	if at, ok := d.templateAction(); ok {
		return new(Unrendered(at))
	}
	return badSyntax(d.explainSyntax(err, message, line))
}

// tooLarge reports the line at which a fast reader has stopped, in a document that is past a limit.
func (d *Doc) tooLarge(stop int, format string, most int, help string) *Fault {
	if found, isBad := d.jsonError(); isBad {
		if stop = found.Span.Start - d.at.Start; stop >= len(d.Text)-1 { // it breaks off, so it is no YAML either
			return badSyntax(found)
		}
	}
	return &Fault{Diagnostic: code.Limit.Error(d.at.Source.Line(d.Span(stop, stop).Line()), format, most>>20).WithHelp("%s", help)}
}

func (d *Doc) jsonError() (diag.Diagnostic, bool) {
	if !StartsAsJSON(d.Text) {
		return diag.Diagnostic{}, false
	}
	text := unsafe.Slice(unsafe.StringData(d.Text), len(d.Text)) // it is only read, and may be huge
	syntax, isBad := errors.AsType[*json.SyntaxError](json.Unmarshal(text, &struct{}{}))
	if !isBad {
		return diag.Diagnostic{}, false
	}
	at := max(int(syntax.Offset)-1, 0)
	return code.InvalidYAML.Error(d.Span(at, at), "invalid JSON: %s", syntax).
		WithHelp("look for a missing or extra comma, bracket or quote just before this place"), true
}

func (d *Doc) explainSyntax(err error, message string, line int) diag.Diagnostic {
	if found, isBad := d.jsonError(); isBad {
		return found
	}
	if start := skipBlanks(d.Text, 0); strings.HasPrefix(d.Text[start:], "```") || strings.HasPrefix(d.Text[start:], "//") || strings.HasPrefix(d.Text[start:], "/*") {
		return code.InvalidYAML.Error(d.Span(start, LineEnd(d.Text, start)), "invalid YAML: this is a Markdown fence or a comment in the style of C").
			WithHelp(`remove it; a comment in YAML starts with "#", and JSON has none`)
	}
	if i := strings.IndexFunc(d.Text, isControl); i >= 0 {
		r, size := utf8.DecodeRuneInString(d.Text[i:])
		return code.InvalidYAML.Error(d.Span(i, i+size), "invalid YAML: the control character %U is not allowed", r).WithHelp("delete it")
	}
	if i := strings.Index(d.Text, "\n"+byteOrderMark) + 1; i > 0 {
		return code.InvalidYAML.Error(d.Span(i, i+len(byteOrderMark)), "invalid YAML: a byte-order mark stands inside a document").
			WithHelp(`it is left from joining files: delete it, or put a line "---" between the files`)
	}
	if m := unknownAnchor().FindStringSubmatch(message); m != nil {
		i := max(strings.Index(d.Text, "*"+m[1]), 0)
		return code.InvalidYAML.Error(d.Span(i, i+1+len(m[1])), "invalid YAML: there is no anchor &%s before this alias in its document", m[1]).
			WithHelp(`kubectl reads each document on its own, so an alias cannot reach across "---"; repeat the value, or put both objects in one List`)
	}
	return d.explainLine(message, d.firstBadLine(line, err))
}

func isControl(r rune) bool {
	return unicode.IsControl(r) && !isBreak(r) && r != '\t' || r == 0xfffe || r == 0xffff
}

func (d *Doc) lineAt(line int) diag.Span {
	at := d.at.Source.Line(d.at.Line() + line - 1)
	at.End = max(min(at.End, d.at.End), d.at.Start)
	at.Start = min(skipBlanks(at.Source.Text, at.Start), at.End)
	return at
}

// firstBadLine finds the line at which the document turns invalid. yaml.v3 names the line on which the
// enclosing block starts, so this looks for the shortest run of lines that gives the same error.
func (d *Doc) firstBadLine(line int, err error) int {
	const maxBytes = 1 << 20 // each try parses the text again
	low, high := line, strings.Count(strings.TrimRight(d.Text, "\r\n"), "\n")+1
	for low < high && len(d.Text) < maxBytes {
		middle := (low + high) / 2
		if partial := d.errorIn(d.Text[:NextLine(d.Text, d.lineAt(middle).End-d.at.Start)]); partial != nil && partial.Error() == err.Error() {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return min(low, high)
}

func (d *Doc) explainLine(message string, line int) diag.Diagnostic {
	at := d.lineAt(line)
	indent := at.Source.Text[LineStart(at.Source.Text, at.Start):at.Start]
	fault := func(at diag.Span, cause, help string) diag.Diagnostic {
		return code.InvalidYAML.Error(at, "invalid YAML: %s", cause).WithHelp("%s", help)
	}
	for _, near := range []int{line, line - 1, line - 2} { // yaml.v3 notices these a line or two late
		at, above := d.lineAt(max(near, 1)), d.lineAt(max(near-1, 1))
		first, _ := utf8.DecodeRuneInString(at.Text())
		switch {
		case near > 1 && blockHeader().MatchString(above.Text()) && at.Column() <= above.Column():
			return fault(at, "the text of this block is not indented", `indent every line of the block under its key, which ends in "|"`)
		case first == '\u00a0' || first == '\u3000':
			return fault(at, "this line is indented with a no-break or full-width space", "indent with plain spaces")
		case strings.Contains(at.Text(), ":\u00a0") || strings.Contains(at.Text(), ":\u3000"):
			return fault(at, "a no-break or full-width space follows the colon on this line", "type a plain space after the colon")
		case strings.Contains(at.Text(), "：") && !strings.Contains(at.Text(), ": ") && first != '#':
			return fault(at, `this line has a full-width colon "："`, `write a plain colon and a space, ": "`)
		}
	}
	switch {
	case strings.Contains(indent, "\t"):
		return fault(at, "this line is indented with a tab", "YAML allows only spaces for indenting")
	case strings.ContainsAny(at.Text(), "“”‘’"):
		return fault(at, message, `curly quotes are not quotes in YAML; use "straight" ones`)
	case strings.HasPrefix(at.Text(), "<<<<<<<"):
		return fault(at, "this is the marker of a merge conflict", "resolve the conflict")
	}
	return fault(at, message, `check the indentation of this line and the one above, and quote any value that holds ": " or starts with a symbol`)
}

// templateAction finds the {{…}} that causes a syntax error. One inside a block scalar is valid YAML,
// so they count only if the document parses without them, or if they are plainly Helm's.
func (d *Doc) templateAction() (diag.Span, bool) {
	first := anyAction().FindStringIndex(d.Text)
	if first == nil {
		return diag.Span{}, false
	}
	if !LooksLikeHelm(d.Text) {
		without := actionLine().ReplaceAllString(d.Text, "")
		if _, err := parseV3(anyAction().ReplaceAllString(without, "x")); err != nil {
			return diag.Span{}, false
		}
		// Config templates may hold actions. A value that starts with one is more likely the fault.
		for _, m := range actionValue().FindAllStringSubmatchIndex(d.Text, 64) {
			if root, err := parseV3(d.Text[:m[2]] + "{}"); err == nil && endsInMapping(root) {
				first = m[2:]
				break
			}
		}
	}
	return d.Span(first[0], min(first[1], LineEnd(d.Text, first[0]))), true
}
