package lower

import (
	"maps"
	"slices"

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

// nodeTerm is a required node term, and what is to become of it.
type nodeTerm struct {
	*manifest.Item
	dropped bool
	change
}

// change is what makes a term's generated expressions say one alternative of the rules.
type change struct {
	kept, lost []int // indexes of stale expressions
	gained     []tree.Value
}

// mergeNodeTerms makes the required node terms and the rules hold together. The terms are alternatives, so appending
// one would loosen them. Instead each gains one alternative of the rules as expressions, and a copy for each other.
func (m *Merger) mergeNodeTerms(t *manifest.Template, wanted constraints, log *ir.Log, outcome *Outcome) {
	items := t.Items[ir.RequiredNodeAffinity]
	nodes := selector.All()
	if len(wanted) > 0 {
		nodes = wanted[0].Selector
	}
	terms, families := make([]nodeTerm, len(items)), map[int][]*nodeTerm{}
	hasBase := slices.ContainsFunc(items, func(term manifest.Item) bool { return !term.Stale })
	if !hasBase && !nodes.IsAll() {
		families[manifest.NoBase] = nil
	}
	for i := range items {
		term := &terms[i]
		term.Item = &items[i]
		if term.dropped = term.Family == manifest.Orphaned || term.Family == manifest.NoBase && (hasBase || nodes.IsAll()); !term.dropped {
			families[term.Family] = append(families[term.Family], term)
		}
	}
	var copies []tree.Value
	for _, index := range slices.Sorted(maps.Keys(families)) {
		f := family{mark: m.Mark, terms: families[index], hand: selector.All(), oneTerm: t.KeepsOneTerm()}
		if index != manifest.NoBase {
			f.base, f.hand = &items[index], items[index].HandWritten
		}
		for _, alternative := range f.cover(nodes) {
			copies = append(copies, m.newTerm(f.base, f.expressionsFor(alternative)))
		}
		if f.base != nil && len(copies) > 0 && len(copies)+len(xslices.Filter(terms, func(term nodeTerm) bool { return !term.dropped })) > limit.Terms {
			blameRules(log, selector.ErrTooLarge, wanted, diag.Related{Span: f.base.Node.Span(), Message: "multiplied by these terms"})
			return
		}
	}
	if len(copies) == 0 && !slices.ContainsFunc(terms, nodeTerm.changes) {
		return
	}
	patch := t.ListPatch(ir.RequiredNodeAffinity)
	for i, term := range terms {
		if term.changes() {
			m.patchTerm(patch.Index(i), term, outcome)
		}
	}
	patch.Append(copies...)
	outcome.Changes[ir.RequiredNodeAffinity] = true
}

func (term nodeTerm) changes() bool { return term.dropped || len(term.lost)+len(term.gained) > 0 }

func (m *Merger) patchTerm(patch *edit.Patch, term nodeTerm, outcome *Outcome) {
	if term.dropped {
		patch.Drop()
		outcome.Removed = append(outcome.Removed, Removal{Item: *term.Item, List: ir.RequiredNodeAffinity})
		return
	}
	if term.NewOwner != "" && len(term.kept) == 0 && term.MarkAt.Source != nil {
		patch.ReplaceComment(term.MarkAt.Text(), string(term.NewOwner))
	}
	for _, j := range term.lost {
		patch.Key(expressionsKey).Index(j).Drop()
		outcome.Removed = append(outcome.Removed, Removal{Item: term.Expressions[j], List: ir.RequiredNodeAffinity, Term: term.Item})
	}
	// Where the expressions have their mark from the term, one marked among them would make the others hand-written.
	if len(term.kept) == 0 || term.Expressions[term.kept[0]].MarkAt.Source != nil {
		term.gained = xslices.Map(term.gained, m.marked)
	}
	patch.Key(expressionsKey).Append(term.gained...)
}

// newTerm returns a term for some expressions: with nothing else, or a copy of the base in which each is marked with its
// owner. If the base is in flow style, and so cannot be marked, the copy is not marked either: a later compile would
// drop the copy, but keep what the base gained.
func (m *Merger) newTerm(base *manifest.Item, extra []tree.Value) tree.Value {
	if base == nil {
		return m.marked(tree.MapOf(tree.ListOf(extra...).As(expressionsKey)))
	}
	var expressions []tree.Value
	for _, e := range base.Expressions {
		if !e.Stale {
			v := e.Node.Value()
			v.Comment = e.Mark.Comment(e.KeepsDefaults)
			expressions = append(expressions, v)
		}
	}
	term := base.Node.Value()
	term.Kind = tree.Map
	term.Items = slices.DeleteFunc(term.Items, func(v tree.Value) bool { return v.Key == expressionsKey })
	if expressions = append(expressions, xslices.Map(extra, m.marked)...); len(expressions) > 0 {
		term.Items = slices.Insert(term.Items, 0, tree.ListOf(expressions...).As(expressionsKey))
	}
	if list := base.Node.Get(expressionsKey); list.Len() > 0 && list.IsFlow() || base.Node.IsFlow() {
		return term.WithoutComments()
	}
	return m.marked(term)
}
