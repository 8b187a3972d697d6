// Package krm reads and answers a ResourceList, which is how kustomize and kpt call a function.
package krm

import (
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/textfile"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// List is a ResourceList.
type List struct {
	source   *diag.Source
	encoding textfile.Encoding
	doc      *tree.Doc
}

// Parse reads a text that holds one ResourceList. The list is nil if it holds anything else.
func Parse(name string, data []byte) (*List, diag.List) {
	source, encoding, found := textfile.Decode(name, string(data), limit.ManifestBytes)
	if found.HasErrors() {
		return nil, found
	}
	var list *List
	at := source.Span(0, 0)
	for _, span := range tree.Split(source) {
		doc := &tree.Doc{}
		if fault := doc.Parse(span); fault != nil {
			return nil, diag.List{fault.Diagnostic}
		}
		root := doc.Root()
		if root.Kind() == tree.Null {
			continue
		}
		if list != nil || root.Get("kind").Str() != "ResourceList" {
			list, at = nil, root.Span()
			break
		}
		list = &List{source, encoding, doc}
	}
	if list == nil {
		return nil, diag.List{code.WrongType.Error(at, "a function's input must be one ResourceList").
			WithHelp(`for plain manifests, use "sclc compile -"`)}
	}
	var d tree.Decoder
	d.Child(list.doc.Root(), "items", tree.List)
	d.Child(list.doc.Root(), "results", tree.List)
	if len(d.Faults) > 0 {
		return nil, d.Faults.Diagnostics()
	}
	return list, nil
}

// Answer returns the compiled text of the list, with the findings after any results that it had.
func (l *List) Answer(compiled []byte, found diag.List) ([]byte, diag.List) {
	if len(found) == 0 {
		return compiled, nil
	}
	out, faults := Parse(l.source.Name, compiled)
	if out == nil {
		return nil, faults
	}
	var patch edit.Patch
	patch.Key("results").Append(l.results(found)...)
	if faults := patch.Settle(out.doc.Root()); faults.HasErrors() {
		return nil, faults
	}
	whole := out.source.Span(0, len(out.source.Text))
	return []byte(out.encoding.Encode(edit.Edited(whole, patch.Splice(out.doc).Edits))), nil
}
