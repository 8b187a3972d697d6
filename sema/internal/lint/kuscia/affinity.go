package lint

import (
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/yaml/tree"
	"github.com/sclc/sclc/sema/internal/lint/fieldlint"
)

func podTerms(affinity tree.Node) (terms []tree.Node) {
	for _, side := range []string{"podAffinity", "podAntiAffinity"} {
		for _, term := range affinity.Get(side, ir.RequiredKey).Items() {
			terms = append(terms, term)
		}
		for _, weighted := range affinity.Get(side, ir.PreferredKey).Items() {
			terms = append(terms, weighted.Get("podAffinityTerm"))
		}
	}
	return terms
}

// affinity reports the values that the CRD lets through and a Deployment may not have.
func (l *linter) affinity(n tree.Node) {
	if n.Kind() != tree.Map {
		return
	}
	inside, replaced := map[diag.Span]bool{}, map[diag.Span]bool{}
	addSpans(inside, n)
	for _, d := range l.Faults {
		if inside[d.Span] {
			return // its shape comes first
		}
	}
	for _, term := range podTerms(n) {
		addSpans(replaced, term.Get("labelSelector"))
	}
	for _, d := range fieldlint.Affinity(n) {
		if d.Code == string(code.Refused) && !replaced[d.Span] {
			d.Code, d.Message = string(code.KusciaBroken), "in the Deployment that Kuscia makes, "+d.Message
			l.Faults.Add(d)
		}
	}
}

// addSpans adds the place of n and of everything in it.
func addSpans(spans map[diag.Span]bool, n tree.Node) {
	if n.Exists() {
		spans[n.Span()] = true
	}
	for key, value := range n.Entries() {
		spans[key.Span()] = true
		addSpans(spans, value)
	}
	for _, item := range n.Items() {
		addSpans(spans, item)
	}
}
