// Package selector is the one selector algebra: sets of labelled objects, in disjunctive normal form.
// Pods, nodes and namespaces, rules and hand-written constraints all use it. Its values are never changed in place.
package selector

import (
	"errors"
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/meter"
	"github.com/sclc/sclc/internal/base/xslices"
)

// Set is a union of terms, its alternatives. The empty Set matches nothing.
type Set []Term

// The ways in which an operation can fail.
var (
	ErrTooLarge = errors.New("the normal form is too large")
	ErrTooWide  = errors.New("a term has too many keys")
	ErrBudget   = errors.New("the budget is spent")
	ErrNegation = errors.New("a comparison cannot be negated")
)

func All() Set { return Set{nil} }

// Of returns the set in which all of the requirements hold.
func Of(reqs ...Req) Set {
	term := slices.Clone(reqs)
	slices.SortStableFunc(term, func(a, b Req) int { return strings.Compare(a.Key, b.Key) })
	kept := term[:0]
	for _, r := range term {
		if last := len(kept) - 1; last >= 0 && kept[last].Key == r.Key {
			r = kept[last].and(r)
			kept = kept[:last]
		}
		if r.isNone() {
			return nil
		}
		if !r.isAll() {
			kept = append(kept, r)
		}
	}
	if len(kept) == 0 {
		return All()
	}
	return Set{kept}
}

func (s Set) IsAll() bool { return len(s) == 1 && len(s[0]) == 0 }

func (s Set) Matches(labels Labels) bool {
	return slices.ContainsFunc(s, func(t Term) bool { return t.Matches(labels) })
}

// Intersects reports whether some labels match both s and t.
func (s Set) Intersects(t Term) bool { return slices.ContainsFunc(s, t.Intersects) }

func (s Set) HasKey(key string) bool {
	return slices.ContainsFunc(s, func(t Term) bool { return t.HasKey(key) })
}

// Covers is Set.Covers on a budget.
func (b Budget) Covers(s Set, t Term) bool {
	b.Spend(len(s) / 2)
	if slices.ContainsFunc(s, t.SubsetOf) {
		return true
	}
	if len(s) < 2 || b.Spent() {
		return false
	}
	if one := t.sample(); t.Matches(one) && !s.Matches(one) { // a cheap counterexample, which is the usual case
		return false
	}
	return s.covers(t, b.Sub(128*limit.Terms))
}

func (s Set) covers(t Term, steps *meter.Meter) bool {
	for i, other := range s {
		if !steps.Spend(1 + len(other)/4) {
			return false
		}
		if !t.Intersects(other) {
			continue
		}
		steps.Spend(len(other) * (t.Size() + other.Size()) / 2)
		if rest, ok := t.minus(other); ok {
			return !slices.ContainsFunc(rest, func(piece Term) bool { return !s[i+1:].covers(piece, steps) })
		}
	}
	return false
}

// SubsetOf reports whether other matches all that s does.
func (s Set) SubsetOf(other Set) bool {
	return !slices.ContainsFunc(s, func(t Term) bool { return !other.Covers(t) })
}

// Or returns the union of the sets, in normal form.
func (b Budget) Or(sets ...Set) (Set, error) {
	for _, s := range sets {
		if !b.Spend(s.Size()) {
			return nil, ErrBudget
		}
	}
	return b.normalize(slices.Concat(sets...))
}

// And returns the intersection of the sets, in normal form. It works by halves, so that a long list takes n log n.
func (b Budget) And(sets ...Set) (Set, error) {
	switch len(sets) {
	case 0:
		return All(), nil
	case 1:
		return sets[0], nil
	}
	left, err := b.And(sets[:len(sets)/2]...)
	if err != nil {
		return nil, err
	}
	right, err := b.And(sets[len(sets)/2:]...)
	if err != nil {
		return nil, err
	}
	return b.product(left, right)
}

func (b Budget) product(s, other Set) (Set, error) {
	switch {
	case s.IsAll():
		return other, nil
	case other.IsAll():
		return s, nil
	}
	var product Set
	size := other.Size()
	for _, t := range s {
		if !b.Spend(size + len(other)*t.Size()) {
			return nil, ErrBudget
		}
		for _, u := range other {
			both, ok := t.And(u)
			if len(both) > limit.TermKeys && len(t) <= limit.TermKeys && len(u) <= limit.TermKeys { // a manifest's may be wider
				return nil, ErrTooWide
			}
			if ok {
				product = append(product, both)
			}
		}
		if len(product) > 16*limit.Terms {
			return nil, ErrTooLarge
		}
	}
	return b.normalize(product)
}

// Not returns the complement, in normal form.
func (b Budget) Not(s Set) (Set, error) {
	rest := All()
	for _, t := range s {
		outside, ok := Term(nil).minus(t)
		if !ok {
			return nil, ErrNegation
		}
		complement, err := b.normalize(outside)
		if err == nil {
			rest, err = b.product(rest, complement)
		}
		if err != nil {
			return nil, err
		}
	}
	return rest, nil
}

// Disjoint returns the same set as terms that do not overlap, so that what matches twice counts once.
func (b Budget) Disjoint(s Set) (Set, error) {
	if len(s) < 2 {
		return s, nil
	}
	// Each term is subtracted from the later ones. A comparison cannot always be subtracted, so those go last.
	ordered := slices.Concat(xslices.Partition(s, func(t Term) bool { return !t.hasComparison() }))
	var disjoint Set
	for i, t := range ordered {
		pieces := Set{t}
		for _, earlier := range ordered[:i] {
			var rest Set
			for _, piece := range pieces {
				outside, ok := piece.minus(earlier)
				if !b.Spend(1 + Set(outside).Size()/4) {
					return nil, ErrBudget
				}
				if !ok {
					return nil, ErrNegation
				}
				rest = append(rest, outside...)
			}
			pieces = rest
			if len(disjoint)+len(pieces) > limit.Terms {
				return nil, ErrTooLarge
			}
		}
		disjoint = append(disjoint, pieces...)
	}
	return disjoint, nil
}

// Split returns the alternatives as a person counts them: "a, b" is two, though one term holds both.
// A term that would split into too many stays whole.
func (s Set) Split() Set {
	var split Set
	room := 128 * limit.Terms // in requirements
	for _, t := range s {
		parts := Set{t}
		for _, r := range t {
			count := len(parts) * len(r.Values)
			if !r.IsIn() || len(r.Values) == 1 || len(parts) > 1 && count > limit.Terms || count*len(t) > room {
				continue
			}
			room -= count * len(t)
			var finer Set
			for _, part := range parts {
				for i := range r.Values {
					finer = append(finer, part.With(In(r.Key, r.Values[i:i+1:i+1]...)))
				}
			}
			parts = finer
		}
		split = append(split, parts...)
	}
	return split
}

// ID returns a text that only sets with equal terms share.
func (s Set) ID() string { return string(s.AppendID(make([]byte, 0, 128))) }

func (s Set) AppendID(id []byte) []byte {
	for _, t := range s {
		id = append(t.appendID(id), 5)
	}
	return append(id, 6)
}
