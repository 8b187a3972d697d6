// Package jsonpatch is the back end that writes an RFC 6902 patch, for "kubectl patch --type=json".
package jsonpatch

import (
	"iter"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/code"
	"github.com/sclc/sclc/internal/load"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/spell"
	"github.com/sclc/sclc/internal/yamltree"
)

// Changes yields each object of a document that changes, with its operations.
func Changes(d *load.Document) iter.Seq2[*manifest.Object, yamltree.Value] {
	return func(yield func(*manifest.Object, yamltree.Value) bool) {
		d.Found.Add(d.Patch.Settle(d.Tree.Root())...)
		for _, o := range d.Objects {
			if !o.Patch.IsEmpty() && !yield(o, yamltree.ListOf(o.Patch.Operations(o.Node)...)) {
				return
			}
		}
	}
}

// Visit emits the operations of each object.
func Visit(d *load.Document) {
	for o, operations := range Changes(d) {
		d.Emitted = append(d.Emitted, load.Emitted{Workload: o.Templates[0].Workload, Value: operations})
	}
}

// Finish returns the patch, which can speak of one object only.
func Finish(emitted []load.Emitted, found *diag.List) string {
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
	} else if first.Kind.Frozen {
		found.Add(code.Immutable.Note(first.At, "the placement of a live %s cannot be patched", first.Kind.Name).
			WithHelp(`apply the patch to the file, with "kubectl patch --local -f FILE -o yaml", and create the result`))
	}
	return emitted[0].Value.JSON()
}
