package labels

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// value is a text, or the reason why it is not known. The fault matters only if it reaches one of Kuscia's labels.
type value struct {
	text  string
	fault *diag.Diagnostic
	unset bool // an ARG with no value
}

// stage is a FROM and what follows it.
type stage struct {
	base   *stage
	vars   map[string]value
	labels map[string]label
}

func newStage() *stage { return &stage{vars: map[string]value{}, labels: map[string]label{}} }

func (s *stage) lookup(name string) (value, bool) {
	for ; s != nil; s = s.base {
		if v, ok := s.vars[name]; ok {
			return v, true
		}
	}
	return value{}, false
}

// build follows the instructions that bear on labels.
type build struct {
	scanner
	args            map[string]string
	global, current *stage // global is what precedes the first FROM
	named           map[string]*stage
	budget          int // bytes that variables may still expand to
}

// readDockerfile returns the image that the last stage makes. LABEL lines with no FROM count as a stage.
func readDockerfile(src *diag.Source, args map[string]string) (image, diag.List) {
	b := build{scanner: scanner{src: src, escape: '\\'}, args: args, global: newStage(), named: map[string]*stage{}, budget: limit.RenderedBytes}
	b.current = b.global
	b.directives()
	at := src.Line(1)
	for b.more() {
		switch in := b.instruction(); in.verb {
		case "FROM":
			b.from(in)
			at = in.at
		case "ARG":
			b.arg(in)
		case "ENV":
			maps.Copy(b.current.vars, b.pairs(in))
		case "LABEL":
			for key, v := range b.pairs(in) {
				if isKusciaKey(key) {
					b.current.labels[key] = label{v, in.at}
				}
			}
		}
	}
	return image{labels: b.current.labels, at: at}, b.found
}

func (b *build) from(in instruction) {
	fields := slices.DeleteFunc(strings.Fields(in.rest), func(f string) bool { return strings.HasPrefix(f, "--") })
	if len(fields) == 0 {
		b.found.Add(code.KusciaLabel.Error(in.at, "FROM names no image").WithHelp("write FROM IMAGE"))
		return
	}
	b.current = b.global
	next := newStage()
	next.base = b.named[strings.ToLower(b.expand(fields[0], in.at).text)]
	if next.base != nil {
		maps.Copy(next.labels, next.base.labels)
	}
	if len(fields) == 3 && strings.EqualFold(fields[1], "as") {
		b.named[strings.ToLower(fields[2])] = next
	}
	b.current = next
}

func (b *build) arg(in instruction) {
	for _, word := range words(in.rest, b.escape) {
		name, text, hasDefault := strings.Cut(word, "=")
		given, isGiven := b.args[name]
		global, isGlobal := b.global.vars[name]
		_, isSet := b.current.lookup(name)
		switch {
		case isGiven:
			b.current.vars[name] = value{text: given}
		case hasDefault:
			b.current.vars[name] = b.expand(text, in.at)
		case isGlobal && !global.unset:
			b.current.vars[name] = global
		case !isSet:
			fault := code.KusciaLabel.Error(in.at, "the build argument %s has no value, and a Kuscia label needs it", name).
				WithHelp("pass --build-arg %s=VALUE, or read the built image: docker inspect IMAGE | sclc kuscia labels --from -", name)
			b.current.vars[name] = value{fault: &fault, unset: true}
		}
	}
}

// pairs reads "key=value ..." or the older "key value". No pair sees the ones before it.
func (b *build) pairs(in instruction) map[string]value {
	list := words(in.rest, b.escape)
	if key, text := cutSpace(in.rest); text != "" && len(list) > 0 && !strings.Contains(list[0], "=") {
		return map[string]value{b.expand(key, in.at).text: b.expand(text, in.at)}
	}
	all := map[string]value{}
	for _, word := range list {
		key, text, ok := strings.Cut(word, "=")
		if !ok {
			b.found.Add(code.KusciaLabel.Error(in.at, "%s takes key=value, and %.40q has no =", in.verb, word).WithHelp("put a value with spaces in quotes"))
			return nil
		}
		all[b.expand(key, in.at).text] = b.expand(text, in.at)
	}
	return all
}

// instruction is a line of a Dockerfile, joined with the lines that continue it.
type instruction struct {
	verb, rest string
	at         diag.Span
}

// scanner splits a Dockerfile into instructions as BuildKit does.
type scanner struct {
	src    *diag.Source
	next   int // offset
	escape byte
	found  diag.List
}

func (s *scanner) more() bool { return s.next < len(s.src.Text) }

func (s *scanner) line() diag.Span {
	start := s.next
	s.next = tree.NextLine(s.src.Text, start)
	return s.src.Span(start, start+len(strings.TrimRight(s.src.Text[start:s.next], "\r\n")))
}

// directives finds the escape character. Anything but a known directive ends the search.
func (s *scanner) directives() {
	for s.more() {
		at := s.line()
		comment, isComment := strings.CutPrefix(strings.TrimSpace(at.Text()), "#")
		name, text, _ := strings.Cut(comment, "=")
		name, text = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(text)
		switch {
		case !isComment || text == "" || name != "escape" && name != "syntax" && name != "check":
			s.next = at.Start
			return
		case name != "escape":
		case text == "`" || text == `\`:
			s.escape = text[0]
		default:
			s.found.Add(code.KusciaLabel.Error(at, "%q cannot be the escape character", text).WithHelp("use \\ or `"))
		}
	}
}

// instruction reads the next instruction. Its verb is empty if only blank lines and comments were left.
func (s *scanner) instruction() (in instruction) {
	var joined strings.Builder
	escape := string(rune(s.escape))
	for s.more() {
		at := s.line()
		if text := strings.TrimSpace(at.Text()); text == "" || text[0] == '#' {
			continue
		}
		in.at = cmp.Or(in.at, at)
		text, continued := strings.CutSuffix(strings.TrimRight(at.Text(), " \t"), escape)
		if !continued || strings.HasSuffix(text, escape) {
			joined.WriteString(at.Text())
			break
		}
		joined.WriteString(text)
	}
	in.verb, in.rest = cutSpace(strings.TrimSpace(joined.String()))
	in.verb = strings.ToUpper(in.verb)
	if in.verb == "RUN" || in.verb == "COPY" || in.verb == "ADD" || in.verb == "ONBUILD" {
		s.skipHeredocs(in)
	}
	return in
}

// skipHeredocs passes over text that may look like instructions.
func (s *scanner) skipHeredocs(in instruction) {
	all := words(in.rest, '\\')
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
		if name != "" && !s.skipTo(name, indented) {
			s.found.Add(code.KusciaLabel.Error(in.at, "the here-document never ends").WithHelp("end it with a line that says %s", name))
		}
	}
}

func (s *scanner) skipTo(end string, indented bool) bool {
	for s.more() {
		if text := s.line().Text(); text == end || indented && strings.TrimLeft(text, "\t") == end {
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
