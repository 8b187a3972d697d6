// Package meter bounds the work of a long pass. Work is counted in steps, so that a result does not depend on the
// speed of the machine; only a deadline, which comes with the context, does.
package meter

import (
	"context"
	"math"
)

// Unlimited is the allowance of a meter that only its context stops.
const Unlimited = math.MaxInt / 2

// Meter is an allowance of steps. It is not safe for concurrent use.
type Meter struct {
	ctx    context.Context
	left   int
	parent *Meter
}

// New returns a meter that is spent after so many steps, or once the context has ended.
func New(ctx context.Context, steps int) *Meter { return &Meter{ctx: ctx, left: steps} }

// Sub returns a meter for one part of the work. Its steps count against m too.
func (m *Meter) Sub(steps int) *Meter { return &Meter{ctx: m.ctx, left: steps, parent: m} }

// Spend counts steps, and reports whether the work may go on.
func (m *Meter) Spend(steps int) bool {
	for at := m; at != nil; at = at.parent {
		at.left -= steps
	}
	return !m.Spent()
}

func (m *Meter) Spent() bool {
	for at := m; at != nil; at = at.parent {
		if at.left < 0 {
			return true
		}
	}
	return m.ctx.Err() != nil
}

func (m *Meter) Grant(steps int) { m.left += steps }
