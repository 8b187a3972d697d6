package manifest

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Required node terms are alternatives, so each owner's rules are multiplied into the terms that are there:
// as marked expressions, and as marked copies of a term. No owner's expressions depend on another's, so the terms
// are a full product, and one owner's can be taken out again.

func (r *Reader) readNodeTerms(t *Template, key tree.Node, mark Mark) {
	terms := t.Items[ir.RequiredNodeAffinity]
	for i := range terms {
		terms[i].readExpressions(mark)
	}
	if mark != "" && slices.ContainsFunc(terms, func(term Item) bool { return term.Mark != "" }) {
		dropOrphans(terms)
		dropRepeats(terms, mark)
	}

	all := ir.RequiredNodeAffinity.Blank()
	all.Origin = &ir.Origin{At: key.Span()}
	kept, valid := 0, true
	for i := range terms {
		term := &terms[i]
		if term.Stale {
			continue
		}
		var value corev1.NodeSelectorTerm
		decoded := tree.Decode(&r.Decoder, term.Node, "a node term", &value)
		nodes, accepted := selector.FromNodeTerm(term.keeping(value, func(e Item) bool { return !e.Stale }))
		if decoded && accepted {
			term.Constraint = all.WithSelector(nodes)
		} else {
			valid = false
		}
		kept++
		all.Selector = append(all.Selector, nodes...)
		addNodeTermSpans(all.Origin, term.Node)
		term.HandWritten = term.handWritten(value)
	}
	if kept > 0 && valid {
		t.Constraints = append(t.Constraints, &all)
	}
}

// handWritten returns the nodes that the term's unmarked expressions allow.
func (term *Item) handWritten(value corev1.NodeSelectorTerm) selector.Set {
	unmarked := term.keeping(value, func(e Item) bool { return !e.Stale && e.Mark == "" })
	allGenerated := term.Mark != "" && len(unmarked.MatchExpressions)+len(unmarked.MatchFields) == 0
	nodes, accepted := selector.FromNodeTerm(unmarked)
	if allGenerated || !accepted {
		return selector.All()
	}
	return nodes
}

// readExpressions gives each expression its owner. In a copy, the owner's own are marked and the unmarked ones are
// from a hand-written term. A term made from nothing has only its own mark, which may have moved to its expressions.
func (term *Item) readExpressions(mark Mark) {
	term.Expressions = readItems(term.Node.Get("matchExpressions"), mark)
	if term.Mark == "" && len(term.Expressions) > 0 && term.Node.Get("matchFields").Len() == 0 &&
		!slices.ContainsFunc(term.Expressions, func(e Item) bool { return e.Mark == "" }) {
		term.Mark, term.Stale = term.Expressions[0].Mark, term.Expressions[0].Stale
	}
	if slices.ContainsFunc(term.Expressions, func(e Item) bool { return e.Mark == term.Mark }) {
		return
	}
	for i := range term.Expressions {
		if e := &term.Expressions[i]; e.Mark == "" {
			e.Mark, e.Stale = term.Mark, term.Stale
		}
	}
}

// keeping returns the term's value with only some of its expressions.
func (term *Item) keeping(value corev1.NodeSelectorTerm, keep func(Item) bool) corev1.NodeSelectorTerm {
	kept := corev1.NodeSelectorTerm{MatchFields: value.MatchFields}
	for i, e := range value.MatchExpressions {
		if keep(term.Expressions[i]) {
			kept.MatchExpressions = append(kept.MatchExpressions, e)
		}
	}
	return kept
}

// id is equal for terms with the same hand-written expressions and, if asked, the same ones of each owner.
// Stale expressions do not count.
func (term *Item) id(owners bool) string {
	var parts []string
	add := func(by Mark, e tree.Node) {
		parts = append(parts, string(by)+" "+e.Get("key").Text()+" "+e.Get("operator").Text()+string(e.Get("values").Value().AppendFlow(nil)))
	}
	for _, e := range term.Expressions {
		if !e.Stale && (owners || e.Mark == "") {
			add(e.Mark, e.Node)
		}
	}
	for _, field := range term.Node.Get("matchFields").Items() {
		add("field", field)
	}
	slices.Sort(parts)
	return strings.Join(parts, "\n")
}

// dropOrphans deals with copies of a hand-written term that has since been changed or deleted. They go whoever made
// them, since two owners would otherwise keep them alive by copying each other's. Afterwards a term is stale only if
// it is an orphan.
func dropOrphans(terms []Item) {
	byHand := map[string]bool{}
	for _, term := range terms {
		if id := term.id(false); term.Mark == "" {
			byHand[id] = id != "" // an empty term is never copied
		}
	}
	for i := range terms {
		term := &terms[i]
		term.Stale = false
		if term.Mark == "" || byHand[term.id(false)] {
			continue
		}
		term.Stale = len(byHand) > 0 || term.Node.Get("matchFields").Len() > 0
		if term.Stale {
			term.Family = Orphaned
		}
		for j, e := range term.Expressions {
			term.Expressions[j].Stale = e.Stale || e.Mark == ""
		}
	}
}

// dropRepeats keeps one of the terms that differ only in stale expressions: a hand-written one if it can, and else
// another owner's. If it must keep one with this compile's mark, that passes to the owner of its other expressions.
func dropRepeats(terms []Item, mark Mark) {
	families := map[string]int{"": NoBase}
	for _, inTurn := range []func(Mark) bool{
		func(m Mark) bool { return m == "" }, func(m Mark) bool { return m != "" && m != mark }, func(m Mark) bool { return m == mark },
	} {
		for i := range terms {
			term := &terms[i]
			if term.Stale || !inTurn(term.Mark) {
				continue
			}
			id := term.id(true)
			family, seen := families[id]
			term.Stale = term.Mark != "" && seen
			if !seen {
				families[id] = i
			} else if term.Stale || family != NoBase {
				term.Family = family
			}
			if term.Mark == mark && !term.Stale {
				term.NewOwner = term.Expressions[slices.IndexFunc(term.Expressions, func(e Item) bool { return !e.Stale && e.Mark != "" })].Mark
			}
		}
	}
}
