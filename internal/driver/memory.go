package driver

import (
	"github.com/sclc/sclc/internal/base/arena"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// memory holds all that lives only as long as one document. Unless a pass Keeps that, the next document takes it over.
type memory struct {
	tree     tree.Doc
	document Document
	reader   manifest.Reader

	objects   arena.Of[manifest.Object]
	found     arena.Of[manifest.Template]
	templates arena.Of[Template]
	patches   arena.Of[edit.Patch]
}

// next ends the document that the memory holds, and starts another.
func (m *memory) next(results *Results, f *File, doc *tree.Doc) *Document {
	m.objects.Reset()
	m.found.Reset()
	m.templates.Reset()
	m.patches.Reset()
	m.document = Document{Results: results, File: f, Tree: doc, Templates: m.document.Templates[:0], memory: m}
	m.document.Patch.AllocateIn(&m.patches)
	return &m.document
}

// newDocument returns one with memory of its own.
func newDocument(results *Results, f *File, doc *tree.Doc) *Document {
	return new(memory).next(results, f, doc)
}
