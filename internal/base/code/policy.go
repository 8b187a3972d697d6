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

// ignoredAt looks for "# sclc:ignore CODE" on the span's line, or alone on the line above.
// A comment at the end of the line above applies to that line alone.
func ignoredAt(at diag.Span, code string) bool {
	if at.Source == nil {
		return false
	}
	line := at.Line()
	above := strings.TrimSpace(at.Source.Line(line - 1).Text())
	return ignores(at.Source.Line(line).Text(), code) || ignores(above, code) && strings.IndexAny(above, "#＃") == 0
}

func ignores(line, code string) bool {
	before, codes, found := strings.Cut(line, "sclc:ignore")
	return found && strings.ContainsAny(before, "#＃") &&
		slices.Contains(strings.FieldsFunc(codes, func(r rune) bool { return r != '-' && (r < 'a' || r > 'z') }), code)
}
