package manifest

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// itemKeys are those by which an item that sclc writes can be told, even in a field that is misspelled or misplaced.
var itemKeys = []string{"topologyKey", "podAffinityTerm", "preference", "matchExpressions", "matchFields", "operator", "effect", "key"}

// MayBeGenerated reports whether a text has anything like a mark.
func MayBeGenerated(text string) bool { return tree.Mentions(text, generated) > 0 }

// Generated returns the text of each item that has a mark, whoever its owner is. A mark in no such item stands for its line.
func Generated(doc *tree.Doc) (items []diag.Span) {
	for _, at := range marksIn(doc, doc.Span(0, len(doc.Text))) {
		items = append(items, markedItem(doc.Root(), at, at.Source.Line(at.Line())))
	}
	return items
}

func markedItem(n tree.Node, mark, outer diag.Span) diag.Span {
	if n.IsAlias() || n.IsFlow() {
		return outer
	}
	for child := range n.Children() {
		if n.Kind() != tree.List {
			outer = markedItem(child, mark, outer)
			continue
		}
		text := n.ItemText(child)
		switch {
		case !holds(text, mark):
		case child.Get("matchExpressions").Exists(): // a node term, whose expressions may be marked one by one
			return markedItem(child, mark, text)
		case slices.ContainsFunc(itemKeys, func(key string) bool { return child.Get(key).Exists() }):
			return text
		default:
			return markedItem(child, mark, outer)
		}
	}
	return outer
}
