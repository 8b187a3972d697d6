// Package jsonpatch is the back end that writes an RFC 6902 patch, for "kubectl patch --type=json".
package jsonpatch

import (
	"iter"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Changes yields each object of a document that changes, with its operations.
func Changes(d *driver.Document) iter.Seq2[*manifest.Object, tree.Value] {
	return changesAs(d, (*edit.Patch).Operations)
}

func changesAs(d *driver.Document, operations func(*edit.Patch, tree.Node) []tree.Value) iter.Seq2[*manifest.Object, tree.Value] {
	return func(yield func(*manifest.Object, tree.Value) bool) {
		d.Found.Add(d.Patch.Resolve(d.Tree.Root())...)
		for _, o := range d.Objects {
			if o.IsEmbedded && !o.Patch.IsEmpty() {
				d.Found.Add(code.UnsafeEdit.Error(o.Templates[0].At, "these values are text within their object, and a patch cannot reach into text").
					WithHelp("leave --emit out, and sclc edits the text; or write them as YAML, as under Argo CD's valuesObject"))
			} else if !o.Patch.IsEmpty() && !yield(o, tree.ListOf(operations(o.Patch, o.Node)...)) {
				return
			}
		}
	}
}

type BackEnd struct{ changes driver.Collector[change] }

type change struct {
	workload   *ir.Workload
	operations tree.Value
}

// isNoTwinOf is false if two overlays build the same resource, and it needs the same patch in both.
func (c change) isNoTwinOf(other change) bool {
	return c.workload.At != other.workload.At || !c.operations.Equal(other.operations)
}

func (b *BackEnd) Pass() driver.Pass {
	return driver.Pass{AfterBind: func(d *driver.Document) {
		for o, operations := range changesAs(d, (*edit.Patch).LiveOperations) {
			b.changes.Add(d, change{o.Templates[0].Workload, operations})
		}
	}}
}

// Finish returns the patch, which can speak of one object only.
func (b *BackEnd) Finish(p *driver.Project) (text string, found diag.List) {
	changes := b.changes.All(p)
	if len(changes) > 1 && !slices.ContainsFunc(changes[1:], changes[0].isNoTwinOf) {
		changes = changes[:1]
	}
	if len(changes) == 0 {
		return "[]\n", nil
	}
	first := changes[0].workload
	if len(changes) > 1 {
		names := xslices.Map(changes, func(c change) string { return c.workload.String() })
		fault := code.SeveralWorkloads.Error(first.At, "a JSON Patch is for one object, but several change: %s", spell.List(names, "and")).
			WithHelp("pick one with --select %s/%s, or use --emit kustomize", first.Kind.Name, first.Name)
		fault.Related = xslices.Map(changes[1:], func(c change) diag.Related {
			return diag.Related{Span: c.workload.At, Message: c.workload.String() + " changes too"}
		})
		found.Add(fault)
	} else if first.Kind.ImmutablePlacement {
		found.Add(code.Immutable.Note(first.At, "the placement of a live %s cannot be patched", first.Kind.Name).
			WithHelp(`apply the patch to the file, with "kubectl patch --local -f FILE -o yaml", and create the result`))
	}
	return changes[0].operations.JSON(), found
}
