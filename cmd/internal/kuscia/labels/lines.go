package labels

import (
	"strings"
	"unicode"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// step is one instruction of a Dockerfile, with its continued lines joined.
type step struct {
	verb, rest string
	at         diag.Span
}

// lines reads a Dockerfile as BuildKit does.
type lines struct {
	src    *diag.Source
	next   int // offset
	escape byte
	found  diag.List
}

func (l *lines) more() bool { return l.next < len(l.src.Text) }

func (l *lines) line() diag.Span {
	start := l.next
	l.next = tree.NextLine(l.src.Text, start)
	return l.src.Span(start, start+len(strings.TrimRight(l.src.Text[start:l.next], "\r\n")))
}

// directives finds the escape character. Anything but a known directive ends the search.
func (l *lines) directives() {
	l.escape = '\\'
	for l.more() {
		at := l.line()
		comment, isComment := strings.CutPrefix(strings.TrimSpace(at.Text()), "#")
		name, text, _ := strings.Cut(comment, "=")
		name, text = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(text)
		switch {
		case !isComment || text == "" || name != "escape" && name != "syntax" && name != "check":
			l.next = at.Start
			return
		case name != "escape":
		case text == "`" || text == `\`:
			l.escape = text[0]
		default:
			l.found.Add(code.KusciaLabel.Error(at, "%q cannot be the escape character", text).WithHelp("use \\ or `"))
		}
	}
}

func (l *lines) step() (step, bool) {
	var s step
	var joined strings.Builder
	for continued := true; continued && l.more(); {
		at := l.line()
		if text := strings.TrimSpace(at.Text()); text == "" || text[0] == '#' {
			continue
		}
		if s.at.Source == nil {
			s.at = at
		}
		var text string
		text, continued = l.cutContinuation(at.Text())
		joined.WriteString(text)
	}
	s.verb, s.rest = cutSpace(strings.TrimSpace(joined.String()))
	if s.verb = strings.ToUpper(s.verb); s.verb == "RUN" || s.verb == "COPY" || s.verb == "ADD" || s.verb == "ONBUILD" {
		l.skipHeredocs(s)
	}
	return s, s.at.Source != nil
}

func (l *lines) cutContinuation(line string) (string, bool) {
	escape := string(rune(l.escape))
	if text, ok := strings.CutSuffix(strings.TrimRight(line, " \t"), escape); ok && !strings.HasSuffix(text, escape) {
		return text, true
	}
	return line, false
}

// skipHeredocs passes over text that may look like instructions.
func (l *lines) skipHeredocs(s step) {
	all := words(s.rest, '\\')
	for i, word := range all {
		name, ok := strings.CutPrefix(strings.TrimLeft(word, "0123456789"), "<<")
		if !ok || strings.Contains(name, "<") {
			continue
		}
		if name == "" && i+1 < len(all) {
			name = all[i+1]
		}
		name, indented := strings.CutPrefix(name, "-")
		name = strings.NewReplacer(`"`, "", "'", "", `\`, "").Replace(name)
		if name != "" && !l.skipTo(name, indented) {
			l.found.Add(code.KusciaLabel.Error(s.at, "the here-document never ends").WithHelp("end it with a line that says %s", name))
		}
	}
}

func (l *lines) skipTo(end string, indented bool) bool {
	for l.more() {
		if text := l.line().Text(); text == end || indented && strings.TrimLeft(text, "\t") == end {
			return true
		}
	}
	return false
}

func cutSpace(text string) (first, rest string) {
	if i := strings.IndexAny(text, " \t\v\f\r"); i >= 0 {
		return text[:i], strings.TrimLeft(text[i:], " \t\v\f\r")
	}
	return text, ""
}

// words splits at spaces outside quotes, and leaves quotes and escapes in.
func words(text string, escape byte) (all []string) {
	start, quote, escaped := 0, rune(0), false
	for i, r := range text {
		switch {
		case escaped:
			escaped = false
		case r == rune(escape) && quote != '\'':
			escaped = true
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '"' || r == '\'':
			quote = r
		case unicode.IsSpace(r):
			if i > start {
				all = append(all, text[start:i])
			}
			start = i + len(string(r))
		}
	}
	if start < len(text) {
		all = append(all, text[start:])
	}
	return all
}
