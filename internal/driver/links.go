package driver

import (
	"slices"

	"github.com/sclc/sclc/internal/base/parallel"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// findLinks reads ahead the few loose documents that another one's pods may depend on.
func findLinks(batches []batch) *manifest.Links {
	return manifest.FindLinks(func(wanted func(string) bool) []tree.Node {
		roots := make([][]tree.Node, len(batches))
		parallel.Each(len(batches), func(i int) {
			b := &batches[i]
			if b.file.isLoosePatch() || !wanted(b.documents[0].To(b.documents[len(b.documents)-1].Span).Text()) {
				return
			}
			for _, at := range b.documents {
				switch doc := new(tree.Doc); {
				case !wanted(at.Text()) || doc.ParsePart(at) != nil:
				case !doc.IsItem():
					roots[i] = append(roots[i], doc.Root())
				case manifest.IsListed(doc):
					roots[i] = append(roots[i], doc.ListItems()...)
				}
			}
		})
		return slices.Concat(roots...)
	})
}

// reader returns one for a document of the file.
func (l *loader) reader(f *File) manifest.Reader {
	reader := l.looseReader
	if f != nil && (f.object != nil || f.IsBuilt()) {
		reader.Links = l.overlays.Links(f.object)
	}
	return reader
}
