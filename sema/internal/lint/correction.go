package lint

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// This file offers the nearest labels in place of misspelled ones. correction_rule.go does so in rules.

// correction changes either the key of a label or its value.
type correction struct{ from, to selector.Label }

func (c correction) ofKey() bool { return c.from.Key != c.to.Key }

type corrections []correction

// corrections returns none unless each difference looks like a typo: any other workload is no more than a hint.
func (n nearest) corrections() (all corrections) {
	if !n.typo {
		return nil
	}
	for _, r := range n.term {
		switch meant, score := closest(r, n.labels); {
		case score != misspelled:
		case meant.Key != r.Key:
			all = append(all, correction{selector.Label{Key: r.Key, Value: meant.Value}, meant})
		default:
			i := slices.IndexFunc(r.Values, func(v string) bool { return isTypo(v, meant.Value) })
			all = append(all, correction{selector.Label{Key: r.Key, Value: r.Values[i]}, meant})
		}
	}
	return all
}

func (all corrections) apply(s selector.Set) selector.Set {
	var terms selector.Set
	for _, t := range s {
		terms = append(terms, selector.Of(xslices.Map(t, func(r selector.Req) selector.Req {
			for _, c := range all {
				if i := slices.Index(r.Values, c.from.Value); r.Key == c.from.Key && i >= 0 {
					r.Values = xslices.SortedUnique(slices.Concat(r.Values[:i], r.Values[i+1:], []string{c.to.Value}))
				}
				if r.Key == c.from.Key {
					r.Key = c.to.Key
					break
				}
			}
			return r
		})...)...)
	}
	return terms
}

// correctPartner is the fix for a selector of pods that matches none.
func (c constraint) correctPartner(near nearest) diag.Fix {
	all := near.corrections()
	if c.compiling || len(all) == 0 || c.find(all.apply(selector.Set{near.term})) == nil {
		return diag.Fix{}
	}
	if c.FromRule {
		return c.fixer().correctRule(c.At, partners, all, near.workload)
	}
	return c.fixer().correctTerm(c, all)
}

func (f *fixer) correctTerm(c constraint, all corrections) diag.Fix {
	labels := f.termOf(c).Get("labelSelector")
	if !labels.Exists() {
		return diag.Fix{}
	}
	meant := edit.NewChange(labels)
	var edits []edit.Edit
	var words []string
	for _, one := range all {
		written := one.correct(labels, meant.Patch)
		isText := func(n tree.Node) bool { return n.Kind() == tree.String } // a key or a value may be left out
		if len(written) == 0 || len(xslices.Filter(written, isText)) < len(written) || one.ofKey() && (c.Selector.HasKey(one.to.Key) || slices.Contains(slices.Concat(c.MatchLabelKeys, c.MismatchLabelKeys), one.to.Key)) {
			return diag.Fix{}
		}
		word := one.to.Value
		if one.ofKey() {
			word = one.to.Key
		}
		for _, n := range written {
			edits = append(edits, edit.Word(n, word))
		}
		words = append(words, spell.Quote(written[0].Text())+" with "+spell.Quote(word))
	}
	t := f.newTrial()
	if !t.tryOnCarriers(c.At, func(c *ir.Constraint) { c.Selector = all.apply(c.Selector) }) || !t.bringsNoConflict() {
		return diag.Fix{}
	}
	return offer("replace "+spell.List(words, "and"), meant.EditedAs(edits...)...)
}

// correct puts the correction of a label selector in its patch, and returns the scalars to respell.
func (c correction) correct(labels tree.Node, patch *edit.Patch) (written []tree.Node) {
	if key, value := labels.Get("matchLabels").Entry(c.from.Key); key.Exists() && value.Text() == c.from.Value {
		patch.Key("matchLabels", c.to.Key).Set(tree.Text(c.to.Value))
		if c.ofKey() {
			patch.Key("matchLabels", c.from.Key).Drop()
			value = key
		}
		written = append(written, value)
	}
	for i, e := range labels.Get("matchExpressions").Items() {
		if e.Get("key").Text() != c.from.Key {
			continue
		}
		if c.ofKey() {
			patch.Key("matchExpressions").Index(i).Key("key").Set(tree.Text(c.to.Key))
			written = append(written, e.Get("key"))
			continue
		}
		for j, value := range e.Get("values").Items() {
			if value.Text() == c.from.Value {
				patch.Key("matchExpressions").Index(i).Key("values").Index(j).Set(tree.Text(c.to.Value))
				written = append(written, value)
			}
		}
	}
	return written
}
