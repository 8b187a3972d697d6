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
// as marked expressions, and as marked copies of a term. No owner's share leans on another's, so the terms are a
// full product, and this file can take one owner's share out again.

func (r *Reader) readNodeTerms(t *Template, key tree.Node, mark Mark) {
	terms := t.Items[ir.RequiredNodeAffinity]
	for i := range terms {
		terms[i].readExpressions(mark)
	}
	if mark != "" && slices.ContainsFunc(terms, func(term Item) bool { return term.Mark != "" }) {
		dropOrphans(terms)
		dropRepeats(terms, mark)
	}

	all := &ir.Constraint{Origin: &ir.Origin{At: key.Span()}}
	live, valid := false, true
	for i := range terms {
		term := &terms[i]
		if term.Stale {
			continue
		}
		var value corev1.NodeSelectorTerm
		ok := tree.Decode(&r.Decoder, term.Node, "a node term", &value)
		set, sayable := selector.FromNodeTerm(term.keeping(value, func(e Item) bool { return !e.Stale }))
		if live, valid = true, valid && ok && sayable; ok && sayable {
			term.Constraint = &ir.Constraint{Origin: all.Origin, Selector: set}
		}
		all.Selector = append(all.Selector, set...)

		byHand := term.keeping(value, func(e Item) bool { return !e.Stale && e.Mark == "" })
		generated := term.Mark != "" && len(byHand.MatchExpressions)+len(byHand.MatchFields) == 0
		if term.ByHand, sayable = selector.FromNodeTerm(byHand); generated || !sayable {
			term.ByHand = selector.All()
		}
	}
	if live && valid {
		t.Constraints = append(t.Constraints, all)
	}
}

// readExpressions gives each expression its owner. In a copy, the owner's own are marked and the unmarked ones are
// from a hand-written term. A term made from nothing has only the mark on its first line.
func (term *Item) readExpressions(mark Mark) {
	term.Expressions = readItems(term.Node.Get("matchExpressions"), mark)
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

// id is the same for terms that, but for stale expressions, say the same by hand and, if asked, for each owner.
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
		if term.Stale = false; term.Mark == "" || byHand[term.id(false)] {
			continue
		}
		term.Stale = len(byHand) > 0 || term.Node.Get("matchFields").Len() > 0
		for j, e := range term.Expressions {
			term.Expressions[j].Stale = e.Stale || e.Mark == ""
		}
	}
}

// dropRepeats leaves one of the terms that differ only in stale expressions. Where that has to be one with this
// compile's mark, it passes to the owner of what is left in it.
func dropRepeats(terms []Item, mark Mark) {
	seen := map[string]bool{"": true}
	for _, inTurn := range []func(Mark) bool{
		func(m Mark) bool { return m == "" }, func(m Mark) bool { return m != "" && m != mark }, func(m Mark) bool { return m == mark },
	} {
		for i := range terms {
			term := &terms[i]
			if term.Stale || !inTurn(term.Mark) {
				continue
			}
			id := term.id(true)
			term.Stale, seen[id] = term.Mark != "" && seen[id], true
			if term.Mark == mark && !term.Stale {
				term.Heir = term.Expressions[slices.IndexFunc(term.Expressions, func(e Item) bool { return !e.Stale && e.Mark != "" })].Mark
			}
		}
	}
}
