package driver

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/parallel"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// findLinks reads ahead the few loose documents that another one's pods may depend on.
func findLinks(batches []batch) *manifest.Links {
	roots := make([][]tree.Node, len(batches))
	parallel.Each(len(batches), func(i int) {
		b := &batches[i]
		if b.file.isLoosePatch() || !manifest.MayLink(b.documents[0].To(b.documents[len(b.documents)-1]).Text()) {
			return
		}
		for _, at := range slices.DeleteFunc(slices.Clone(b.documents), func(at diag.Span) bool { return !manifest.MayLink(at.Text()) }) {
			if doc := new(tree.Doc); doc.Parse(at) == nil {
				roots[i] = append(roots[i], doc.Root())
			}
		}
	})
	return manifest.NewLinks(slices.Concat(roots...))
}

// reader returns one for a document of the file.
func (l *loader) reader(f *File) manifest.Reader {
	reader := manifest.Reader{Kinds: l.kinds, Namespace: l.settings.Namespace, Links: l.links, Selects: l.selects, NameKey: l.program.Spelling().NameKey}
	if f != nil && (f.object != nil || f.IsBuilt()) {
		reader.Links = l.overlays.Links(f.object)
	}
	return reader
}
