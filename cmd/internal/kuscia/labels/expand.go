package labels

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
)

// word is a text whose quotes, escapes and variables are being resolved.
type word struct {
	build       *build
	rest        string
	at          diag.Span
	depth       int
	syntaxError *diag.Diagnostic // it counts even in a default that is not used
}

func (b *build) expand(text string, at diag.Span) value {
	w := word{build: b, rest: text, at: at}
	v := w.until("")
	v.fault = cmp.Or(w.syntaxError, v.fault)
	return v
}

func (w *word) fail(d diag.Diagnostic) {
	w.syntaxError = cmp.Or(w.syntaxError, &d)
	w.rest = ""
}

func (w *word) take(prefix string) (ok bool) {
	w.rest, ok = strings.CutPrefix(w.rest, prefix)
	return ok
}

// until reads past the closing `"` or "}", or with no closer to the end.
func (w *word) until(closer string) value {
	var out strings.Builder
	var fault *diag.Diagnostic
	for w.rest != "" && (closer == "" || !strings.HasPrefix(w.rest, closer)) {
		v := w.piece(closer == `"`)
		out.WriteString(v.text)
		fault = cmp.Or(fault, v.fault)
	}
	if !w.take(closer) {
		w.unclosed(closer)
	}
	return value{text: out.String(), fault: fault}
}

func (w *word) unclosed(closer string) {
	w.fail(code.KusciaLabel.Error(w.at, "a closing %s is missing", closer).WithHelp("add it, or end the line with %c to go on in the next", w.build.escape))
}

// piece reads one byte, escape, quoted string or variable.
func (w *word) piece(quoted bool) value {
	text := w.rest[:1]
	w.rest = w.rest[1:]
	switch c := text[0]; {
	case c == '$':
		return w.variable()
	case c == w.build.escape && w.rest == "":
		return value{}
	case c == w.build.escape && (!quoted || w.rest[0] == '"' || w.rest[0] == '$' || w.rest[0] == c):
		text, w.rest = w.rest[:1], w.rest[1:]
	case c == '"':
		return w.until(`"`)
	case c == '\'' && !quoted:
		var closed bool
		text, w.rest, closed = strings.Cut(w.rest, "'")
		if !closed {
			w.unclosed("'")
		}
	}
	return value{text: text}
}

// variableName matches digits, one of the shell's special characters, or an identifier, which may be empty.
var variableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:\p{Nd}+|[-@*#?$!]|[_\pL\p{Nd}]*)`) })

func (w *word) variable() value {
	braced := w.take("{")
	name := variableName().FindString(w.rest)
	w.rest = w.rest[len(name):]
	if name == "" && !braced {
		return value{text: "$"}
	}
	v := w.lookup(name)
	if !braced || name != "" && w.take("}") {
		return v
	}
	emptyIsMissing := w.take(":")
	missing := v.unset || emptyIsMissing && v.text == "" && v.fault == nil
	switch {
	case name == "":
	case w.take("-"):
		if other := w.operand(); missing {
			return other
		}
		return v
	case w.take("+"):
		if other := w.operand(); !missing {
			other.fault = cmp.Or(v.fault, other.fault)
			return other
		}
		return value{}
	case w.take("?"):
		w.operand() // the message, which is not shown
		if missing && v.fault == nil {
			v.fault = new(code.KusciaLabel.Error(w.at, "%s must not be empty", name).WithHelp("pass --build-arg %s=VALUE", name))
		}
		return v
	}
	w.fail(code.KusciaLabel.Error(w.at, "sclc reads only ${NAME} and its forms with -, + and ?").
		WithHelp("read the built image: docker inspect IMAGE | sclc kuscia labels --from -"))
	return value{}
}

func (w *word) operand() value {
	w.depth++
	if w.depth > limit.SelectorNesting {
		w.fail(code.Limit.Error(w.at, "${ is nested more than %d deep", limit.SelectorNesting).WithHelp("give the inner part an ARG of its own"))
	}
	defer func() { w.depth-- }()
	return w.until("}")
}

func (w *word) lookup(name string) value {
	v, ok := w.build.current.lookup(name)
	if !ok {
		return value{unset: true, fault: new(code.KusciaLabel.Error(w.at, "no ARG or ENV of this stage sets $%s, and a Kuscia label needs it", name).
			WithHelp("declare it after FROM, or write %c$ for a dollar sign", w.build.escape))}
	}
	if len(v.text) > w.build.budget {
		w.fail(code.Limit.Error(w.at, "the variables stand for more than %d MiB", limit.RenderedBytes>>20).WithHelp("look for one that repeats itself"))
		return value{}
	}
	w.build.budget -= len(v.text)
	return v
}
