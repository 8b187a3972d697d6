package driver

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/overlay"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// readValues finds the blocks of a written document and the faults of its comments, and returns the sound ones.
func (l *loader) readValues(d *Document, objects []*manifest.Object) []manifest.Declaration {
	declarations, faults := manifest.Declarations(d.Tree)
	d.faults.Add(faults...)
	if d.IsBuilt() && d.File.member.Role != overlay.Resource {
		for _, declared := range declarations {
			if declared.Mapping.Kind() != tree.String {
				d.faults.Add(code.PodsComment.Error(declared.At, "this comment is in a kustomize patch, which is not deployed by itself").
					WithHelp("put it on that mapping in the resource, as {} if need be; sclc then keeps the rules in the patch too"))
			}
		}
	}
	d.Blocks = manifest.Blocks(d.Tree, objects)
	for _, b := range d.Blocks {
		d.hasBlocks = true
		b.Target, b.IsPatch = l.target, d.File.member != nil && d.File.member.Role == overlay.Patch
		if len(b.Layout.Fields) > 0 && (!d.IsBuilt() || !b.IsPatch) {
			d.blocks = append(d.blocks, ir.Block{At: b.At, Text: b.Node.Extent(), Names: strings.Join([]string{b.Part, b.Name, d.File.Name}, " ")})
		}
	}
	return declarations
}

// compileEmbedded takes the Helm values that stand in a document as text for documents of their own.
func (l *loader) compileEmbedded(d *Document, objects []*manifest.Object, declarations []manifest.Declaration, firstEdit int) {
	all := manifest.FindEmbedded(d.Tree, objects, declarations)
	for _, values := range all {
		doc := new(tree.Doc)
		if fault := doc.Parse(values.Text); fault == nil {
			inner := newDocument(d.Results, d.File, doc)
			inner.embedded = &values
			l.compile(inner)
		} else if values.IsDeclared() {
			d.faults.Add(fault.Diagnostic)
		}
	}
	if len(all) > 0 {
		slices.SortStableFunc(d.Edits[firstEdit:], func(a, b edit.Edit) int { return a.Start - b.Start })
	}
}
