// Package importer turns the constraints in manifests into rules, and proves that the rules give them back.
package importer

import (
	"bytes"
	"context"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/cmd/internal/files"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/sema"
)

// Result is an import that has been proved.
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
	byPlace   map[place]*workload
}

// Import words what it can of the manifests' constraints. The result is nil if there is an error.
func Import(manifests []sema.Manifest, opts sema.Options) (*Result, diag.List) {
	im := &importer{manifests: manifests, opts: opts}
	if found := im.read(); found.HasErrors() {
		return nil, found.Sorted()
	}
	label := defaultLabel(im.workloads)
	im.word(label)
	names := newNames(im.workloads, label)
	for { // each round that fails leaves at least one more item where it is
		lines := im.plan(names)
		if len(lines) == 0 {
			return &Result{}, im.notes()
		}
		before := im.imported()
		result, found := im.attempt(lines, label)
		if result != nil {
			return result, im.notes()
		}
		if im.imported() == before {
			return nil, found.Sorted()
		}
	}
}

// attempt takes the items out, compiles the rules back in and compares. It gives up the items that it finds at fault.
func (im *importer) attempt(lines []*line, label string) (*Result, diag.List) {
	stripped, found := im.strip()
	if found.HasErrors() {
		return nil, found
	}
	rules := write(lines, label)
	if rules.found.HasErrors() {
		return nil, rules.blame(rules.found)
	}
	compiled, found := im.compile(rules.program, stripped)
	if found.HasErrors() {
		return nil, rules.blame(found)
	}
	again, found := im.compile(rules.program, compiled)
	if found.HasErrors() {
		return nil, rules.blame(found)
	}
	if found := im.compare(compiled); found.HasErrors() {
		return nil, found
	}
	result := &Result{Rules: rules.text, Imported: im.imported()}
	for i, m := range im.manifests {
		if !bytes.Equal(compiled[i].Data, again[i].Data) {
			at := (&diag.Source{Name: m.Name}).Span(0, 0)
			return nil, diag.List{unproved(at, "a second compile would change this file again")}
		}
		if !bytes.Equal(m.Data, compiled[i].Data) {
			result.Changes = append(result.Changes, files.Change{Name: m.Name, Old: m.Data, New: compiled[i].Data})
		}
	}
	return result, nil
}

func (im *importer) load(manifests []sema.Manifest, visit func(*driver.Document)) *driver.Project {
	unit := (*driver.Unit)(sema.NewProject(nil, manifests, im.opts))
	project, _ := unit.Load(context.TODO(), driver.RejectFaultyFields, driver.Pass{AfterBind: visit})
	return project
}

// replaced returns the manifests with new data for some, by name.
func replaced(manifests []sema.Manifest, data map[string][]byte) []sema.Manifest {
	manifests = slices.Clone(manifests)
	for i, m := range manifests {
		if now, ok := data[m.Name]; ok {
			manifests[i].Data = now
		}
	}
	return manifests
}

func (im *importer) imported() (count int) {
	for _, w := range im.workloads {
		for it := range w.taken() {
			count += len(it.indexes)
		}
	}
	return count
}

func (im *importer) notes() (found diag.List) {
	for _, w := range im.workloads {
		for _, it := range w.items {
			if it.stays != "" {
				found.Add(code.NotImported.Note(it.at, "this stays in %s: %s", w, it.stays))
			}
		}
	}
	return found.Sorted()
}

func unproved(at diag.Span, why string) diag.Diagnostic {
	return code.NotImported.Error(at, "nothing is imported, because %s", why).WithHelp("import the other files without this one")
}
