package lint

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// This file finds the nodes that a fix in YAML or JSON is to change.

// nodeAt returns the node that is written at a place, with as much around it as a fix may read. It may be missing.
func (f *fixer) nodeAt(at diag.Span) tree.Node {
	if doc := f.trees.DocAt(at); doc != nil {
		if n, exact := doc.Spanned(at); exact {
			return n.Excerpt(limit.FixedBytes)
		}
	}
	return tree.Node{}
}

// holderOf returns the mapping in which a node is written under some keys, where "[]" stands for an item of a list.
func holderOf(n tree.Node, keys ...string) tree.Node {
	for _, key := range slices.Backward(keys) {
		parent := n.Parent()
		if key == "[]" && parent.Kind() != tree.List || key != "[]" && parent.Get(key) != n {
			return tree.Node{}
		}
		n = parent
	}
	return n
}

// holdsMark reports whether a compile has written a node, or a part of it.
func holdsMark(n tree.Node) bool {
	at := n.Extent()
	return manifest.MayBeGenerated(n.Doc().Text) &&
		slices.ContainsFunc(manifest.Generated(n.Doc()), func(item diag.Span) bool { return at.Start < item.End && item.Start < at.End })
}
