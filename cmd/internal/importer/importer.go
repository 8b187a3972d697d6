// Package importer turns the constraints in manifests into rules, and proves that the rules give them back.
package importer

import (
	"bytes"
	"context"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/ast/printer"
	"github.com/sclc/sclc/cmd/internal/files"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/sema"
)

type Result struct {
	Rules   []byte         // the SCFile; empty if there is nothing to import
	Changes []files.Change // the manifests as a compile of the rules leaves them
	// Imported counts the terms, spread constraints and tolerations that the rules say.
	Imported int
}

type importer struct {
	manifests []sema.Manifest
	opts      sema.Options
	workloads []*workload
	items     []*item                 // of all the workloads
	label     string                  // the rules' default label
	drafts    map[ir.Predicate]*draft // of each predicate alone
}

// Import writes as rules what it can of the manifests' constraints. The result is nil if a finding is an error.
// It fails only if the context ends.
func Import(ctx context.Context, manifests []sema.Manifest, opts sema.Options) (*Result, diag.List, error) {
	im := &importer{manifests: manifests, opts: opts, drafts: map[ir.Predicate]*draft{}}
	if found, err := im.read(ctx); err != nil || found.HasErrors() {
		return nil, found.Sorted(), err
	}
	im.label = defaultLabel(im.workloads)
	for _, w := range im.workloads {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		im.translate(w)
		im.items = append(im.items, w.items...)
		w.candidates = candidatesOf(w, im.label)
	}
	matches := countMatches(im.workloads)
	for { // each attempt that fails skips at least one more item
		rules := groupRules(imported(im.items), matches)
		if len(rules) == 0 {
			return &Result{}, im.notes(), nil
		}
		before := im.importedCount()
		result, found, err := im.attempt(ctx, rules)
		if result != nil {
			return result, im.notes(), nil
		}
		if err != nil || im.importedCount() == before {
			return nil, found.Sorted(), err
		}
	}
}

// attempt takes the items out, compiles the rules back in and compares. It skips the items that it finds at fault.
func (im *importer) attempt(ctx context.Context, rules []*rule) (*Result, diag.List, error) {
	stripped, found, err := im.strip(ctx)
	if err != nil || found.HasErrors() {
		return nil, found, err
	}
	draft := parseDraft(rules, im.label)
	if draft.found.HasErrors() {
		return nil, draft.skipInvolved(draft.found), nil
	}
	compiled, found, err := im.compile(ctx, draft.program, stripped)
	if err != nil || found.HasErrors() {
		return nil, draft.skipInvolved(found), err
	}
	again, found, err := im.compile(ctx, draft.program, compiled)
	if err != nil || found.HasErrors() {
		return nil, draft.skipInvolved(found), err
	}
	if found, err := im.compare(ctx, compiled); err != nil || found.HasErrors() {
		return nil, found, err
	}
	result := &Result{Rules: im.withTarget(printer.Format(draft.file)), Imported: im.importedCount()}
	for i, m := range im.manifests {
		if !bytes.Equal(compiled[i].Data, again[i].Data) {
			at := (&diag.Source{Name: m.Name}).Span(0, 0)
			return nil, diag.List{unproved(at, "a second compile would change this file again")}, nil
		}
		if !bytes.Equal(m.Data, compiled[i].Data) {
			result.Changes = append(result.Changes, files.Change{Name: m.Name, Old: m.Data, New: compiled[i].Data})
		}
	}
	return result, nil, nil
}

func (im *importer) load(ctx context.Context, manifests []sema.Manifest, visit func(*driver.Document)) (*driver.Project, error) {
	unit := (*driver.Unit)(sema.NewProject(nil, manifests, im.opts))
	return unit.Load(ctx, driver.RejectFaultyFields, driver.Pass{AfterBind: visit})
}

func (im *importer) importedCount() (count int) {
	for _, it := range imported(im.items) {
		count += len(it.indexes)
	}
	return count
}

func (im *importer) notes() (found diag.List) {
	for _, it := range im.items {
		if it.skipReason != "" {
			found.Add(code.NotImported.Note(it.at, "this stays in %s: %s", it.workload, it.skipReason))
		}
	}
	return found.Sorted()
}

func unproved(at diag.Span, why string) diag.Diagnostic {
	return code.NotImported.Error(at, "nothing is imported, because %s", why).WithHelp("import the other files without this one")
}
