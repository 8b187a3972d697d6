package lsp

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/ast/printer"
	"github.com/sclc/sclc/cmd/internal/files"
)

// document is one version of a file, and never changes.
type document struct {
	uri     string
	path    string // "" unless the URI names a file
	version *int   // nil unless it is open
	text    text
	bom     int  // bytes at the start of the text that its diag.Source lacks
	stale   bool // the editor has a later version, which could not be read

	// parse is put off until it is needed, since most versions are replaced before that. Its tree has no include read.
	parse func() (*ast.File, diag.List)
	trees *trees // nil for one that is never parsed
}

func newDocument(uri string, version *int, content string, kept *trees) *document {
	d := &document{trees: kept, uri: uri, path: pathOf(uri), version: version, text: newText(content), bom: len(content) - len(strings.TrimPrefix(content, "\ufeff"))}
	d.parse = sync.OnceValues(func() (*ast.File, diag.List) { return kept.parse(cmp.Or(d.path, uri), content) })
	return d
}

func (d *document) isManifest() bool { return files.IsManifestName(d.path) }

func (d *document) isFile(path string) bool { return d.path == path || files.Same(d.path, path) }

func (d *document) rangeOf(at diag.Span) textRange {
	return textRange{d.text.position(at.Start + d.bom), d.text.position(at.End + d.bom)}
}

// format returns the edit that "sclc fmt -w" would make, if any.
func (d *document) format() []textEdit {
	file, syntax := d.parse()
	if d.stale || syntax.HasErrors() {
		return []textEdit{}
	}
	canonical := files.SavedLike(d.text.all, string(printer.Format(file)))
	if canonical == d.text.all {
		return []textEdit{}
	}
	return []textEdit{{textRange{End: d.text.position(len(d.text.all))}, canonical}}
}

// buffers is the open documents at one moment, by URI. It never changes either.
type buffers map[string]*document

// with returns the buffers after a document is opened or changed, or closed if it is nil.
func (b buffers) with(uri string, d *document) buffers {
	next := buffers{}
	maps.Copy(next, b)
	if next[uri] = d; d == nil {
		delete(next, uri)
	}
	return next
}

func (b buffers) sorted() []*document {
	return slices.SortedFunc(maps.Values(b), func(x, y *document) int { return strings.Compare(x.uri, y.uri) })
}

// at returns the document that is open for a file, if any.
func (b buffers) at(path string) *document {
	for _, d := range b {
		if d.path == path || d.uri == path {
			return d
		}
	}
	for _, d := range b {
		if d.isFile(path) {
			return d
		}
	}
	return nil
}

// locator says where the editor has a span. It is not safe for concurrent use.
type locator struct {
	open  buffers
	known map[*diag.Source]*document
}

// document returns the open document of a source, or else the file as an editor would open it: decoded, and with no
// byte-order mark.
func (l locator) document(src *diag.Source) *document {
	if l.known[src] == nil {
		if l.known[src] = l.open.at(src.Name); l.known[src] == nil {
			l.known[src] = newDocument(uriOf(src.Name), nil, src.Text, nil)
		}
	}
	return l.known[src]
}

func (l locator) locate(at diag.Span) location {
	d := l.document(at.Source)
	return location{d.uri, d.rangeOf(at)}
}
