package overlay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// A tracer is a key at the top of an object. Each resource has one and each patch adds one, so those of a built
// object tell what it was made from. Unlike an annotation, it is out of the reach of every patch and transformer.
const tracerPrefix = "sclc-tracer-"

// Piece is a resource or a patch, as it is written.
type Piece struct {
	File *File
	Doc  *tree.Doc
	Node tree.Node // an object, a strategic merge patch, or a list of JSON Patch operations

	tracer string
	entry  patchEntry
}

// traced is one text of a file, ready to be built.
type traced struct {
	// Docs are the documents of a resource or a patch, and the patches in a kustomization that can be edited in place.
	// They are in the order of the text, as their edits must be.
	Docs   []*tree.Doc
	text   string
	pieces []*Piece
	fault  error // of a document that cannot be parsed
}

type tracer struct {
	*traced
	file *File
	opts Options
}

// trace parses a text of the file.
func (f *File) trace(source *diag.Source, opts Options) *traced {
	t := tracer{&traced{text: source.Text}, f, opts}
	switch f.Role {
	case Loose, Data:
	case Resource, Patch:
		t.traceFile(source)
	case Kustomization:
		t.traceKustomization(source)
	}
	return t.traced
}

func (t tracer) traceFile(source *diag.Source) {
	var texts []string
	for _, at := range tree.Split(source) {
		text, doc := at.Text(), new(tree.Doc)
		if fault := doc.Parse(at); fault != nil {
			t.fault = fmt.Errorf("%s:%d: %s", source.Name, fault.Span.Line(), fault.Message)
			return
		}
		t.Docs = append(t.Docs, doc)
		if value, changed := t.traceNode(doc, doc.Root(), patchEntry{file: t.file}); changed {
			text = t.tracedText(doc, value)
		}
		texts = append(texts, text)
	}
	if len(t.pieces) > 0 {
		t.text = strings.Join(texts, "")
	}
}

// tracedText writes a document with its tracers. Where it can, it only adds a line, since kustomize minds how
// some values are spelt: a merge drops "key:" and keeps "key: null".
func (t tracer) tracedText(doc *tree.Doc, value tree.Value) string {
	root := doc.Root()
	if len(t.pieces) == 0 || t.pieces[len(t.pieces)-1].Node != root || root.Kind() != tree.Map || root.IsFlow() {
		return "---\n" + value.YAML()
	}
	start, _ := root.Range()
	return doc.Text[:start] + t.pieces[len(t.pieces)-1].tracer + ": x\n" + strings.Repeat(" ", root.Indent()) + doc.Text[start:]
}

// traceNode returns the data of a document, or of an item of a List, with its tracers. It reports false if it needs none.
func (t tracer) traceNode(doc *tree.Doc, n tree.Node, entry patchEntry) (tree.Value, bool) {
	isPatch, kind := t.file.Role != Resource, n.Get("kind").Str()
	if items := n.Get("items"); strings.HasSuffix(kind, "List") && items.Kind() == tree.List {
		list := n.Value()
		for i, item := range items.Items() {
			if value, changed := t.traceNode(doc, item, entry); changed {
				list.Items[list.IndexOf("items")].Items[i] = value
			}
		}
		return list, true
	}
	if n.Len() == 0 || !isPatch && !t.opts.Wanted(n.Get("apiVersion").Str(), kind, doc.Text) {
		return tree.Value{}, false
	}
	piece := &Piece{File: t.file, Doc: doc, Node: n, entry: entry, tracer: fmt.Sprintf("%s%d-%d", tracerPrefix, t.file.number, len(t.pieces))}
	t.pieces = append(t.pieces, piece)
	value, yes := n.Value(), tree.Text("x")
	if n.Kind() == tree.List {
		value.Items = append(value.Items, tree.MapOf(tree.Text("add").As("op"), tree.Text("/"+piece.tracer).As("path"), yes.As("value")))
	} else {
		value.Items = append(value.Items, yes.As(piece.tracer))
	}
	return value, true
}

// traceKustomization traces the patches that stand in a kustomization as literal blocks.
func (t tracer) traceKustomization(source *diag.Source) {
	if t.opts.Omit != nil && t.opts.Omit(source) {
		t.text = "kind: Component\nresources: []\n"
		return
	}
	roots, _ := tree.Roots(source)
	if len(roots) != 1 {
		return
	}
	whole := roots[0].Value()
	for _, field := range []string{mergePatchesField, patchesField, jsonPatchesField} {
		for i, scalar := range roots[0].Get(field).Items() {
			value := &whole.Items[whole.IndexOf(field)].Items[i]
			if at := value.IndexOf("patch"); at >= 0 {
				scalar, value = scalar.Get("patch"), &value.Items[at]
			}
			doc := new(tree.Doc)
			if lines, ok := scalar.Literal(); !ok || doc.Parse(lines) != nil || !readsAlike(doc, scalar.Text()) {
				continue
			}
			t.Docs = append(t.Docs, doc)
			if patch, changed := t.traceNode(doc, doc.Root(), patchEntry{t.file, field, i}); changed {
				value.Text = patch.YAML()
			}
		}
	}
	slices.SortFunc(t.Docs, func(a, b *tree.Doc) int { return a.Span(0, 0).Start - b.Span(0, 0).Start })
	if len(t.pieces) > 0 {
		t.text = whole.YAML()
	}
}

// readsAlike reports whether a block, parsed with its indentation, says all that its text does.
func readsAlike(doc *tree.Doc, text string) bool {
	roots, _ := tree.Roots(&diag.Source{Text: text})
	return len(roots) == 1 && roots[0].Value().Equal(doc.Root().Value())
}
