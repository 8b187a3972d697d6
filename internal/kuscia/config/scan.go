package config

import (
	"iter"
	"sort"
	"strings"
)

// match is a reference in the tight spelling, which Kuscia finds in the text before it parses any of it.
type match struct {
	start, end int
	path       string // without its first dot
	query      bool
}

// scan yields each run of two or three "{", a dot, text with no braces, and two or three "}".
func scan(text string) iter.Seq[match] {
	return func(yield func(match) bool) {
		for from := 0; ; {
			i := strings.Index(text[from:], "{{.")
			if i < 0 {
				return
			}
			m := match{start: from + i}
			body := m.start + len("{{.")
			if m.query = i > 0 && text[m.start-1] == '{'; m.query {
				m.start--
			}
			from = body
			length := strings.IndexAny(text[body:], "{}")
			if length <= 0 || !strings.HasPrefix(text[body+length:], "}}") {
				continue
			}
			m.path, m.end = text[body:body+length], body+length+len("}}")
			if strings.HasPrefix(text[m.end:], "}") {
				m.end++
			}
			if from = m.end; !yield(m) {
				return
			}
		}
	}
}

// shift is a query, and where its rewritten form stands.
type shift struct {
	match
	newStart, newEnd int
}

// rewrite turns each query into a call, and notes the keys to fetch.
func (t *Template) rewrite() {
	var out strings.Builder
	done := 0
	for m := range scan(t.text) {
		key, _, _ := strings.Cut(m.path, ".")
		t.fetched[key] = true
		if !m.query {
			continue
		}
		out.WriteString(t.text[done:m.start])
		start := out.Len()
		out.WriteString("{{" + queryFunc + ` "` + hideDots(m.path) + `"}}`)
		t.shifts = append(t.shifts, shift{m, start, out.Len()})
		done = m.end
	}
	t.rewritten = out.String() + t.text[done:]
}

// hideDots turns the dots in each [...] into "#", so that the path can be split on the others.
func hideDots(path string) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(path, "[")
		inside, after, closed := strings.Cut(rest, "]")
		if !closed {
			return out.String() + path
		}
		out.WriteString(before + "[" + strings.ReplaceAll(inside, ".", "#") + "]")
		path = after
	}
}

// shiftAt returns the last query that starts at or before an offset of the rewritten text, or the zero shift.
func (t *Template) shiftAt(offset int) shift {
	if i := sort.Search(len(t.shifts), func(i int) bool { return t.shifts[i].newStart > offset }); i > 0 {
		return t.shifts[i-1]
	}
	return shift{}
}

// original maps an offset of the rewritten text back.
func (t *Template) original(offset int) int {
	s := t.shiftAt(offset)
	if offset < s.newEnd {
		return s.start
	}
	return s.end + offset - s.newEnd
}
