package selector

import "github.com/sclc/sclc/internal/base/limit"

// Budget is the work that some operations may do between them. It is counted in steps, each about the handling of
// one requirement, so that no result depends on the machine.
type Budget struct{ left int }

// NewBudget returns a budget of limit.SelectorSteps.
func NewBudget() *Budget { return &Budget{left: limit.SelectorSteps} }

// Spend counts steps, and reports whether the budget held them.
func (b *Budget) Spend(steps int) bool {
	b.left -= steps
	return b.left >= 0
}

// Grant adds steps.
func (b *Budget) Grant(steps int) { b.left += steps }

// Spent reports whether the budget has run out.
func (b *Budget) Spent() bool { return b.left < 0 }

// Size returns how many terms, requirements and values s holds.
func (s Set) Size() (size int) {
	for _, t := range s {
		size += t.Size()
	}
	return size
}

// Size is Set.Size for one term.
func (t Term) Size() int {
	size := 1 + len(t)
	for i := range t {
		size += len(t[i].Values)
	}
	return size
}

// Or returns the union of the sets, in normal form.
func Or(sets ...Set) (Set, error) { return NewBudget().Or(sets...) }

// And returns the intersection of the sets, in normal form.
func And(sets ...Set) (Set, error) { return NewBudget().And(sets...) }

// And returns the intersection, in normal form.
func (s Set) And(other Set) (Set, error) { return NewBudget().product(s, other) }

// Not returns the complement, in normal form.
func (s Set) Not() (Set, error) { return NewBudget().Not(s) }

// Disjoint returns the same set as terms that do not overlap, so that what matches twice counts once.
func (s Set) Disjoint() (Set, error) { return NewBudget().Disjoint(s) }

// Covers reports whether s matches all that t does. Where that is too costly to show, it says no.
func (s Set) Covers(t Term) bool { return NewBudget().Covers(s, t) }
