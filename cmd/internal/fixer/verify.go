package fixer

import (
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// faults counts the ways in which a manifest loses data: its documents that do not parse, and its repeated keys.
func faults(src *diag.Source) (count int) {
	var doc tree.Doc
	for _, at := range tree.Parts(src) {
		if doc.ParsePart(at) != nil {
			count += 1 << 20 // worse than any number of keys
		} else {
			count += repeatedKeys(doc.Root())
		}
	}
	return count
}

func repeatedKeys(n tree.Node) (count int) {
	if n.IsAlias() {
		return 0
	}
	seen := map[string]bool{}
	for key := range n.OwnEntries() {
		if seen[key.Text()] {
			count++
		}
		seen[key.Text()] = true
	}
	for child := range n.Children() {
		count += repeatedKeys(child)
	}
	return count
}
