package lsp

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/cmd/internal/report"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/sema"
)

// analysis is what "sclc check" says of a rules file and its manifests.
type analysis struct {
	query
	inventory *inventory           // as it was judged
	shown     map[string][]finding // by URI: for the rules file, and for each open manifest
}

type finding struct {
	diagnostic
	source diag.Diagnostic // which has the fixes
}

func diagnosticsOf(found []finding) []diagnostic {
	return xslices.Map(found, func(f finding) diagnostic { return f.diagnostic })
}

// withoutRepeats is for a manifest, in which several rules files may find the same.
func withoutRepeats(found []finding) []finding {
	return xslices.UniqueBy(found, func(f finding) string { return fmt.Sprint(f.Range, f.Code, f.Message) })
}

// analyse fails only if the context ends.
func analyse(ctx context.Context, q query) (*analysis, error) {
	if err := ctx.Err(); err != nil { // it may have while the text was parsed
		return nil, err
	}
	program, found := sema.Analyze(q.file)
	found = driver.Settings(q.options.Options).Policy().Apply(slices.Concat(q.syntax, found))
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	a := &analysis{query: q, inventory: q.inventory()}
	if !found.HasErrors() {
		checked, err := sema.NewProject(program, a.inventory.inputs, q.options.Options).Check(ctx)
		if err != nil {
			return nil, err
		}
		found = slices.Concat(found, checked.Diagnostics).Sorted()
	}
	a.show((*ir.Program)(program), found)
	return a, nil
}

// isCurrent reports whether the files that are not open are still as they were judged.
func (a *analysis) isCurrent() bool {
	return a.includesAreCurrent() && a.query.inventory() == a.inventory
}

// show gives the rules file the findings that the rules have a part in, and each open manifest those that stand in it.
func (a *analysis) show(program *ir.Program, found diag.List) {
	a.shown = map[string][]finding{}
	places, entrances := a.locator(), a.entrances()
	unjudged := slices.IndexFunc(found, func(f diag.Diagnostic) bool { return slices.Contains(omissions, code.Code(f.Code)) })
	for _, f := range found {
		if unjudged >= 0 && slices.Contains(absences, code.Code(f.Code)) {
			why := found[unjudged]
			f = f.WithRelated(why.Span, "%s", why.Message)
			f.Message += fmt.Sprintf("; but not all was judged: in %s, %s", a.inventory.shortName(why.Span.File()), why.Message)
		}
		if f.Span.Source != nil && !slices.Contains(program.Sources(), f.Span.Source) {
			if d := places.document(f.Span.Source); d.version != nil && d.isManifest() {
				a.shown[d.uri] = append(a.shown[d.uri], newFinding(f, places))
			}
		}
		if program.Involves(f) {
			a.shown[a.uri] = append(a.shown[a.uri], newFinding(a.pinned(f, entrances), places))
		}
	}
}

// An absence says that no workload matches. "sclc check" prints beside it any omission, which may be the cause; but
// that stands in a manifest, where the editor does not show it.
var (
	absences  = []code.Code{"unmatched-rule", "no-matching-pod"}
	omissions = []code.Code{code.Unrendered, code.NotBuilt, code.UnknownKind}
)

// pinned moves a finding from another file to the rule that has a part in it, or to the include that leads there.
func (v *view) pinned(f diag.Diagnostic, entrances map[*diag.Source]diag.Span) diag.Diagnostic {
	if f.Span.Source == v.file.Source {
		return f
	}
	pin, found := entrances[f.Span.Source]
	for i := 0; !found; i++ { // Involves has seen one
		if pin, found = entrances[f.Related[i].Span.Source]; f.Related[i].Span.Source == v.file.Source {
			pin, found = f.Related[i].Span, true
		}
	}
	if f.Span.Source != nil {
		f.Related = slices.Insert(slices.Clone(f.Related), 0, diag.Related{Span: f.Span, Message: "found here"})
		f.Message = fmt.Sprintf("in %s:%d: %s", filepath.Base(f.Span.File()), f.Span.Line(), f.Message)
	}
	f.Span = pin
	return f
}

var severities = map[diag.Severity]int{diag.Error: 1, diag.Warning: 2, diag.Note: 3} // as the protocol numbers them

func newFinding(f diag.Diagnostic, places locator) finding {
	d := diagnostic{Range: places.locate(f.Span).Range, Severity: severities[f.Severity], Code: f.Code, Source: "sclc", Message: f.Message + report.Help("\n", f)}
	for _, r := range f.Related {
		if r.Span.Source != nil {
			d.Related = append(d.Related, related{places.locate(r.Span), r.Message})
		}
	}
	return finding{d, f}
}
