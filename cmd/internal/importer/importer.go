// Package importer turns the constraints in manifests into rules, and proves that the rules give them back.
// Its steps are read, word, group, mark and prove, each in a file of that name.
package importer

import (
	"bytes"
	"context"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/ast/printer"
	"github.com/sclc/sclc/cmd/internal/files"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/parallel"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/sema"
)

type Result struct {
	Rules    []byte         // the SCFile; empty if there is nothing to import
	Changes  []files.Change // the manifests with their marks
	Unmarked diag.List      // what to say, if those are written, of the items that have no mark in them
	// Imported counts the terms, spread constraints and tolerations that the rules say.
	Imported int
}

type importer struct {
	manifests []sema.Manifest
	opts      sema.Options
	files     []*driver.File
	workloads []*workload
	items     []*item          // of all the workloads
	twins     map[origin]twins // those of them that kustomize builds
	unbuilt   []*item          // of resources and patches, that are in no build
	remarks   diag.List        // on the inputs, such as of what was passed over
	label     string           // the rules' default label
}

// Import writes as rules what it can of the manifests' constraints. The result is nil if a finding is an error.
// It fails only if the context ends.
func Import(ctx context.Context, manifests []sema.Manifest, opts sema.Options) (*Result, diag.List, error) {
	im := &importer{manifests: manifests, opts: opts, twins: map[origin]twins{}}
	if err := im.read(ctx); err != nil || im.remarks.HasErrors() {
		return nil, im.remarks, err
	}
	im.label = defaultLabel(im.workloads)
	if err := im.word(ctx); err != nil {
		return nil, nil, err
	}
	for { // each attempt that fails skips at least one more item
		rules := groupRules(imported(im.items), newPrimaries(im.workloads, im.label))
		if im.skipTwins() {
			continue
		}
		if len(rules) == 0 {
			return &Result{}, im.notes(), nil
		}
		before := len(imported(im.items))
		result, found, err := im.attempt(ctx, rules)
		if result != nil {
			return result, im.notes(), nil
		}
		if err != nil || len(imported(im.items)) == before {
			return nil, found.Sorted(), err
		}
	}
}

// attempt marks the items and proves the rules. It skips the items that it finds at fault.
func (im *importer) attempt(ctx context.Context, rules []*rule) (*Result, diag.List, error) {
	var draft *draft
	var marked []sema.Manifest
	var unmarked diag.List
	var err error
	parallel.Do(func() { draft = parseDraft(rules, im.label) }, func() { marked, unmarked, err = im.mark(ctx) })
	if err != nil {
		return nil, nil, err
	}
	if draft.found.HasErrors() {
		return nil, draft.skipInvolved(draft.found), nil
	}
	found, err := prove(ctx, draft.program, marked, im.opts)
	if err != nil || found.HasErrors() {
		return nil, draft.skipInvolved(found), err
	}
	result := &Result{Rules: im.withTarget(printer.Format(draft.file)), Imported: im.importedCount(), Unmarked: append(unmarked, found...)}
	for i, m := range im.manifests {
		if !bytes.Equal(m.Data, marked[i].Data) {
			result.Changes = append(result.Changes, files.Change{Name: m.Name, Old: m.Data, New: marked[i].Data})
		}
	}
	return result, nil, nil
}

func (im *importer) load(ctx context.Context, passes ...driver.Pass) (*driver.Project, error) {
	unit := (*driver.Unit)(sema.NewProject(nil, im.manifests, im.opts))
	return unit.Load(ctx, append(passes, driver.RejectFaultyFields)...)
}

func (im *importer) importedCount() (count int) {
	for _, it := range distinct(imported(im.items)) {
		count += len(it.indexes)
	}
	return count
}

func (im *importer) notes() diag.List {
	found := slices.Clone(im.remarks)
	for _, it := range distinct(im.items) {
		switch {
		case it.skipReason == "" || it.excluded:
		case it.isBuilt(): // each build may have another name for its workload
			found.Add(code.NotImported.Note(it.at, "this stays: %s", it.skipReason))
		default:
			found.Add(code.NotImported.Note(it.at, "this stays in %s: %s", it.workload, it.skipReason))
		}
	}
	for _, it := range im.unbuilt {
		found.Add(code.NotImported.Note(it.at, "this stays: %s", inNoBuild))
	}
	return found.Sorted()
}
