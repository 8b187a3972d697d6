package manifest

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/placement"
	"github.com/sclc/sclc/internal/selector"
	"github.com/sclc/sclc/internal/yamltree"
)

// Required node terms are alternatives, so each owner's rules are multiplied into the terms that are there:
// as marked expressions, and as marked copies of a term. This file takes one owner's share out again.

func (r *Reader) readNodeTerms(t *Template, key yamltree.Node, mark Mark) {
	terms := t.Items[placement.RequiredNodes]
	for i := range terms {
		terms[i].Expressions = readItems(terms[i].Node.Get("matchExpressions"), mark)
	}
	rescueForeign(terms)

	all := &placement.Constraint{Origin: &placement.Origin{At: key.Span()}}
	seen, live, valid := map[string]bool{}, false, true
	for i := range terms {
		term := &terms[i]
		if term.Stale {
			continue
		}
		var value corev1.NodeSelectorTerm
		ok := yamltree.Decode(&r.Decoder, term.Node, "a node term", &value)
		for j, e := range slices.Backward(term.Expressions) {
			if e.Stale {
				value.MatchExpressions = slices.Delete(value.MatchExpressions, j, j+1)
			}
		}
		set, sayable := selector.FromNodeTerm(value)
		if term.Stale = term.Mark != "" && seen[set.ID()] && term.LosesExpressions(); term.Stale {
			continue // another owner's copy, which differed only in what has now gone
		}
		if seen[set.ID()], live, valid = true, true, valid && ok && sayable; ok && sayable {
			term.Constraint = &placement.Constraint{Origin: all.Origin, Select: set}
		}
		all.Select = append(all.Select, set...)
	}
	if live && valid {
		t.Constraints = append(t.Constraints, all)
	}
}

// LosesExpressions reports whether some of a node term's expressions are stale.
func (term *Item) LosesExpressions() bool {
	return slices.ContainsFunc(term.Expressions, func(e Item) bool { return e.Stale })
}

// rescueForeign keeps a stale term that is the only home of another owner's expressions, for those alone.
func rescueForeign(terms []Item) {
	for i := range terms {
		term := &terms[i]
		foreign := slices.DeleteFunc(slices.Clone(term.Expressions), func(e Item) bool { return e.Mark == "" || e.Stale })
		if !term.Stale || len(foreign) == 0 || slices.ContainsFunc(terms, func(other Item) bool { return other.holdsAll(foreign) }) {
			continue
		}
		term.Stale, term.Heir = false, foreign[0].Mark
		for j, e := range term.Expressions {
			term.Expressions[j].Stale = e.Stale || e.Mark == ""
		}
	}
}

func (term *Item) holdsAll(expressions []Item) bool {
	return !term.Stale && !slices.ContainsFunc(expressions, func(wanted Item) bool {
		return !slices.ContainsFunc(term.Expressions, func(e Item) bool { return !e.Stale && e.Node.Value().Equal(wanted.Node.Value()) })
	})
}
