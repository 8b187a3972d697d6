package importer

import (
	"bytes"
	"context"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/sema"
)

// prove compiles the rules into the marked manifests, which must change no byte. A compile leaves a list alone only if
// its marked items mean what the rules ask, so that shows that no workload gains or loses a constraint.
// Each error points at the rules that have a part in it. The other findings say what a compile would change besides placement.
func prove(ctx context.Context, rules *sema.Program, marked []sema.Manifest, opts sema.Options) (diag.List, error) {
	opts.Ignore = append(slices.Clip(opts.Ignore), "no-matching-pod") // advice, which is slow to give and is not shown
	out, found, err := codegen.CompileContext(ctx, rules, marked, codegen.Options{Options: opts, InPlace: true})
	if out == nil {
		return found, err
	}
	isPartial := func(d diag.Diagnostic) bool { return d.Code == string(code.PartialRule) && d.Severity == diag.Warning }
	if partial := xslices.Filter(found, isPartial); len(partial) > 0 {
		return code.Policy{Strict: true}.Apply(partial), nil
	}
	found = nil
	for _, f := range out.Files {
		if f.Changed() && !bytes.Equal(f.Bytes(), f.Old()) {
			found.Add(code.Unmarked.Note((&diag.Source{Name: f.Name}).Span(0, 0),
				"a compile will take the status, and any other runtime state, out of the workloads here that have a rule and no mark"))
		}
	}
	if len(found) == 0 {
		return nil, nil
	}
	var faults driver.Collector[diag.Diagnostic]
	project, err := (*driver.Unit)(sema.NewProject(rules, marked, opts)).Load(ctx, driver.Pass{Edits: true, AfterBind: func(d *driver.Document) {
		for _, t := range d.Templates {
			if t.Outcome.Changed() {
				faults.Add(d, wouldChange(t))
			}
		}
	}})
	if err != nil {
		return nil, err
	}
	return append(found, faults.All(project)...), nil
}

func wouldChange(t *driver.Template) diag.Diagnostic {
	fault := code.NotImported.Error(t.At, "a compile would change the constraints of %s in %s", t.Workload, t.At.File()).
		WithHelp("delete the marks of items that get no rule, or import the other files without this one")
	for _, r := range t.Rules {
		if t.Outcome.Changes[r.List()] {
			fault = fault.WithRelated(r.At, "by this rule")
		}
	}
	return fault
}
