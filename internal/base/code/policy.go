package code

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
)

// silenceable are the errors that judge placement. The output can be written in spite of them, so they can be
// silenced; every other error means that there is no output to write.
var silenceable = []Code{Conflict, MisplacedField, UnknownField, Refused, NeedsNewer}

type Policy struct {
	Ignore []string // codes to drop
	Strict bool     // warnings become errors
}

// Apply returns the findings that are to be reported, sorted.
func (p Policy) Apply(found diag.List) diag.List {
	kept := slices.DeleteFunc(found.Sorted(), p.Silences)
	for i := range kept {
		if p.Strict && kept[i].Severity == diag.Warning {
			kept[i].Severity = diag.Error
		}
	}
	return kept
}

func (p Policy) Silences(d diag.Diagnostic) bool {
	if d.Severity == diag.Error && !slices.Contains(silenceable, Code(d.Code)) {
		return false
	}
	return slices.Contains(p.Ignore, d.Code) || ignoredAt(d.Span, d.Code) ||
		slices.ContainsFunc(d.Related, func(r diag.Related) bool { return ignoredAt(r.Span, d.Code) })
}

func ignoredAt(at diag.Span, code string) bool {
	at.End = at.Start
	return slices.Contains(IgnoredIn(at), code)
}

// IgnoredIn returns the words after each "# sclc:ignore" on the span's lines, or alone on the line above.
// A comment at the end of the line above applies to that line alone.
func IgnoredIn(at diag.Span) (codes []string) {
	if at.Source == nil {
		return nil
	}
	text := at.Source.Text
	lineStart := func(i int) int { return strings.LastIndexByte(text[:max(i, 0)], '\n') + 1 }
	first := lineStart(at.Start)
	if above := strings.TrimSpace(text[lineStart(first-1):first]); strings.HasPrefix(above, "#") || strings.HasPrefix(above, "＃") {
		codes = ignoredBy(above)
	}
	rest, _, _ := strings.Cut(text[at.End:], "\n")
	for line := range strings.Lines(text[first : at.End+len(rest)]) {
		codes = append(codes, ignoredBy(line)...)
	}
	return codes
}

func ignoredBy(line string) []string {
	before, codes, found := strings.Cut(line, "sclc:ignore")
	if !found || !strings.ContainsAny(before, "#＃") {
		return nil
	}
	codes, _, _ = strings.Cut(codes, "sclc:generated") // an owner's name is no code
	return strings.FieldsFunc(codes, func(r rune) bool { return r != '-' && (r < 'a' || r > 'z') })
}
