package lower

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

const expressionsKey = "matchExpressions"

// mergeNodeTerms makes the required node terms and the rules hold together. The terms are alternatives, so appending
// one would loosen them. Instead each gains one alternative of the rules as expressions, and a copy for each other.
func (m *Merger) mergeNodeTerms(t *manifest.Template, wanted constraints, log *ir.Log) (removed int) {
	terms := t.Items[ir.RequiredNodeAffinity]
	nodes := selector.All()
	if len(wanted) > 0 {
		nodes = wanted[0].Selector
	}
	gains := make([][]tree.Value, len(terms))
	var before, after, copies, stale []tree.Value
	for i, term := range terms {
		before = append(before, term.Node.Value())
		if term.Stale {
			stale = append(stale, before[i])
			continue
		}
		var live []tree.Value
		for _, e := range term.Expressions {
			if e.Stale {
				stale = append(stale, e.Node.Value())
			} else {
				live = append(live, e.Node.Value())
			}
		}
		base := withExpressions(before[i], live)
		narrowings := m.narrowings(term, nodes)
		gains[i] = narrowings[0]
		after = append(after, withExpressions(base, slices.Concat(live, gains[i])))
		for _, extra := range narrowings[1:] {
			copies = append(copies, m.copyOf(term, base, extra))
		}
		if len(after)+len(copies) > limit.Terms && len(copies) > 0 {
			blameRules(log, selector.ErrTooLarge, wanted, diag.Related{Span: term.Node.Span(), Message: "multiplied by these terms"})
			return 0
		}
	}
	if len(after) == 0 && !nodes.IsAll() {
		for _, alternative := range nodes {
			copies = append(copies, m.marked(tree.ValueOf(corev1.NodeSelectorTerm{MatchExpressions: alternative.NodeExpressions()})))
		}
	}
	added := slices.Concat(gains...)
	if len(stale) > 0 && sameTerms(before, slices.Concat(after, copies)) || len(stale)+len(added)+len(copies) == 0 {
		return 0
	}
	patch := t.ListPatch(ir.RequiredNodeAffinity)
	for i, term := range terms {
		patchTerm(patch.Index(i), term, gains[i])
	}
	patch.Append(copies...)
	return countMissing(stale, slices.Concat(added, copies))
}

func patchTerm(patch *edit.Patch, term manifest.Item, gains []tree.Value) {
	if term.Stale {
		patch.Drop()
		return
	}
	patch.SetComment(string(term.NewOwner))
	for j, e := range term.Expressions {
		if e.Stale {
			patch.Key(expressionsKey).Index(j).Drop()
		}
	}
	patch.Key(expressionsKey).Append(gains...)
}

// narrowings returns the expressions to add to a term, once for each alternative that it can be joined with.
// A term that needs none gets one empty set of them. That includes an empty term, which matches no node
// and must go on doing so.
func (m *Merger) narrowings(term manifest.Item, nodes selector.Set) (extras [][]tree.Value) {
	if term.HandWritten.SubsetOf(nodes) {
		return [][]tree.Value{nil}
	}
	own := term.HandWritten[0] // not what other owners added, which may be removed later
	alternatives := xslices.Filter(nodes, own.Intersects)
	if len(alternatives) == 0 { // the term cannot be deleted, so it is made to match nothing
		alternatives = nodes[:1]
	}
	for _, t := range alternatives {
		var extra []tree.Value
		for _, r := range t {
			if !own.SubsetOf(selector.Term{r}) {
				for _, e := range (selector.Term{r}).NodeExpressions() {
					extra = append(extra, m.marked(tree.ValueOf(e)))
				}
			}
		}
		extras = append(extras, extra)
	}
	return extras
}

// copyOf returns a term with more expressions, each marked with its owner. If the term is in flow style, and so
// cannot be marked, the copy is not marked either: a later compile would drop the copy, but keep what the term gained.
func (m *Merger) copyOf(term manifest.Item, base tree.Value, extra []tree.Value) tree.Value {
	expressions := slices.Concat(base.Get(expressionsKey).Items, extra)
	for i, e := range xslices.Filter(term.Expressions, func(e manifest.Item) bool { return !e.Stale }) {
		expressions[i].Comment = string(e.Mark)
	}
	list := term.Node.Get(expressionsKey)
	if list.Len() > 0 && list.IsFlow() || term.Node.IsFlow() {
		return withExpressions(base, expressions).WithoutComments()
	}
	return m.marked(withExpressions(base, expressions))
}

func withExpressions(term tree.Value, expressions []tree.Value) tree.Value {
	term.Kind = tree.Map
	term.Items = xslices.Filter(term.Items, func(v tree.Value) bool { return v.Key != expressionsKey })
	if len(expressions) > 0 {
		term.Items = slices.Insert(term.Items, 0, tree.ListOf(expressions...).As(expressionsKey))
	}
	return term
}

// sameTerms reports whether two lists hold the same terms, in whatever order several owners left them.
func sameTerms(a, b []tree.Value) bool {
	ids := func(terms []tree.Value) (ids []string) {
		for _, term := range terms {
			var parts []string
			for _, field := range term.Items {
				for _, e := range field.Items {
					values := e.Get("values")
					parts = append(parts, field.Key+" "+e.Get("key").Text+" "+e.Get("operator").Text+string(values.AppendFlow(nil)))
				}
			}
			ids = append(ids, strings.Join(slices.Sorted(slices.Values(parts)), "\n"))
		}
		return slices.Sorted(slices.Values(ids))
	}
	return slices.Equal(ids(a), ids(b))
}
