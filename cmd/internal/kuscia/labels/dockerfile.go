package labels

import (
	"maps"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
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
	lines
	args            map[string]string
	global, current *stage // global is what precedes the first FROM
	named           map[string]*stage
	budget          int // bytes that variables may still stand for
}

// built returns the image that the last stage makes. LABEL lines with no FROM count as a stage.
func built(src *diag.Source, args map[string]string) (image, diag.List) {
	b := build{lines: lines{src: src}, args: args, global: newStage(), named: map[string]*stage{}, budget: limit.RenderedBytes}
	b.current = b.global
	b.directives()
	at := src.Line(1)
	for s, ok := b.step(); ok; s, ok = b.step() {
		switch s.verb {
		case "FROM":
			b.from(s)
			at = s.at
		case "ARG":
			b.arg(s)
		case "ENV":
			for _, p := range b.pairs(s) {
				b.current.vars[p.key] = p.value
			}
		case "LABEL":
			for _, p := range b.pairs(s) {
				if isOurs(p.key) {
					b.current.labels[p.key] = label{p.value, s.at}
				}
			}
		}
	}
	return image{labels: b.current.labels, at: at}, b.found
}

func (b *build) from(s step) {
	fields := slices.DeleteFunc(strings.Fields(s.rest), func(f string) bool { return strings.HasPrefix(f, "--") })
	if len(fields) == 0 {
		b.found.Add(code.KusciaLabel.Error(s.at, "FROM names no image").WithHelp("write FROM IMAGE"))
		return
	}
	b.current = b.global
	next := newStage()
	if next.base = b.named[strings.ToLower(b.expand(fields[0], s.at).text)]; next.base != nil {
		maps.Copy(next.labels, next.base.labels)
	}
	if len(fields) == 3 && strings.EqualFold(fields[1], "as") {
		b.named[strings.ToLower(fields[2])] = next
	}
	b.current = next
}

func (b *build) arg(s step) {
	for _, word := range words(s.rest, b.escape) {
		name, text, hasDefault := strings.Cut(word, "=")
		given, isGiven := b.args[name]
		global, isGlobal := b.global.vars[name]
		_, isSet := b.current.lookup(name)
		switch {
		case isGiven:
			b.current.vars[name] = value{text: given}
		case hasDefault:
			b.current.vars[name] = b.expand(text, s.at)
		case isGlobal && !global.unset:
			b.current.vars[name] = global
		case !isSet:
			fault := code.KusciaLabel.Error(s.at, "the build argument %s has no value, and a Kuscia label needs it", name).
				WithHelp("pass --build-arg %s=VALUE, or read the built image: docker inspect IMAGE | sclc kuscia labels --from -", name)
			b.current.vars[name] = value{fault: &fault, unset: true}
		}
	}
}

type pair struct {
	key   string
	value value
}

// pairs reads "key=value ..." or the older "key value". No pair sees the ones before it.
func (b *build) pairs(s step) (all []pair) {
	add := func(key, text string) { all = append(all, pair{b.expand(key, s.at).text, b.expand(text, s.at)}) }
	list := words(s.rest, b.escape)
	if key, text := cutSpace(s.rest); text != "" && len(list) > 0 && !strings.Contains(list[0], "=") {
		add(key, text)
		return all
	}
	for _, word := range list {
		key, text, ok := strings.Cut(word, "=")
		if !ok {
			b.found.Add(code.KusciaLabel.Error(s.at, "%s takes key=value, and %.40q has no =", s.verb, word).WithHelp("put a value with spaces in quotes"))
			return nil
		}
		add(key, text)
	}
	return all
}
