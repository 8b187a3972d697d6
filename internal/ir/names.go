package ir

import (
	"iter"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/ir/selector"
)

// Name is one item of a list in a selector of pods, which the normal form no longer tells from the others.
type Name struct {
	Term selector.Term // what a workload must have to match it
	At   diag.Span
}

// Names are those of one selector. Rules share those of a variable. The nil Names is empty.
type Names struct {
	Own       []Name
	Variables []*Names
}

// Unseen yields the names, without those of the variables that are in seen, and adds the others to it.
func (n *Names) Unseen(seen map[*Names]bool) iter.Seq[Name] {
	return func(yield func(Name) bool) { n.visit(seen, yield) }
}

func (n *Names) visit(seen map[*Names]bool, yield func(Name) bool) bool {
	if n == nil || seen[n] {
		return true
	}
	seen[n] = true
	for _, name := range n.Own {
		if !yield(name) {
			return false
		}
	}
	for _, v := range n.Variables {
		if !v.visit(seen, yield) {
			return false
		}
	}
	return true
}
