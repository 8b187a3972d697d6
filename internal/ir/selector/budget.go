package selector

import (
	"context"

	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/meter"
)

// Budget runs the operations whose cost can explode, and counts their work on a meter.
// A step is about the handling of one requirement.
type Budget struct{ *meter.Meter }

func NewBudget(ctx context.Context) Budget { return Budget{meter.New(ctx, limit.SelectorSteps)} }

// LocalBudget is for one short piece of work, which ends too soon to be worth cancelling.
func LocalBudget() Budget { return NewBudget(context.Background()) }

// Size returns how many terms, requirements and values s holds.
func (s Set) Size() (size int) {
	for _, t := range s {
		size += t.Size()
	}
	return size
}

func (t Term) Size() int {
	size := 1 + len(t)
	for i := range t {
		size += len(t[i].Values)
	}
	return size
}

// These run one operation on a budget of its own.

func Or(sets ...Set) (Set, error) { return LocalBudget().Or(sets...) }

func And(sets ...Set) (Set, error) { return LocalBudget().And(sets...) }

func (s Set) And(other Set) (Set, error) { return LocalBudget().product(s, other) }

func (s Set) Not() (Set, error) { return LocalBudget().Not(s) }

// Covers reports whether s matches all that t does. Where that is too costly to show, it says no.
func (s Set) Covers(t Term) bool { return LocalBudget().Covers(s, t) }
