// Package jsonpatch is the back end that writes an RFC 6902 patch, for "kubectl patch --type=json".
package jsonpatch

import (
	"iter"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Changes yields each object of a document that changes, with its operations.
func Changes(d *driver.Document) iter.Seq2[*manifest.Object, tree.Value] {
	return func(yield func(*manifest.Object, tree.Value) bool) {
		d.Found.Add(d.Patch.Settle(d.Tree.Root())...)
		for _, o := range d.Objects {
			if !o.Patch.IsEmpty() && !yield(o, tree.ListOf(o.Patch.Operations(o.Node)...)) {
				return
			}
		}
	}
}

// Visit emits the operations of each object.
func Visit(d *driver.Document) {
	for o, operations := range Changes(d) {
		d.Emitted = append(d.Emitted, driver.Emitted{Workload: o.Templates[0].Workload, Value: operations})
	}
}

// Finish returns the patch, which can speak of one object only.
func Finish(emitted []driver.Emitted, found *diag.List) string {
	if len(emitted) == 0 {
		return "[]\n"
	}
	first := emitted[0].Workload
	if len(emitted) > 1 {
		fault := code.SeveralWorkloads.Error(first.At, "a JSON Patch is for one object, but several change").
			WithHelp("pick one with --select %s/%s, or use --emit kustomize", first.Kind.Name, first.Name)
		names := []string{first.String()}
		for _, e := range emitted[1:] {
			names = append(names, e.Workload.String())
			fault.Related = append(fault.Related, diag.Related{Span: e.Workload.At, Message: e.Workload.String() + " changes too"})
		}
		fault.Message += ": " + spell.List(names, "and")
		found.Add(fault)
	} else if first.Kind.ImmutablePlacement {
		found.Add(code.Immutable.Note(first.At, "the placement of a live %s cannot be patched", first.Kind.Name).
			WithHelp(`apply the patch to the file, with "kubectl patch --local -f FILE -o yaml", and create the result`))
	}
	return emitted[0].Value.JSON()
}
