package meter_test

import (
	"context"
	"testing"

	"github.com/sclc/sclc/internal/base/meter"
)

func TestTheAllowanceIsExact(t *testing.T) {
	m := meter.New(t.Context(), 3)
	if !m.Spend(3) || m.Spend(1) {
		t.Error("want 3 steps allowed, and not a fourth")
	}
	m.Grant(1)
	if m.Spent() {
		t.Error("still spent after a grant")
	}
}

func TestAPartCountsAgainstTheWhole(t *testing.T) {
	whole := meter.New(t.Context(), 10)
	if whole.Sub(5).Spend(6) || whole.Spent() {
		t.Error("want the part spent, and the whole not")
	}
	if whole.Sub(5).Spend(5) || !whole.Spent() {
		t.Error("want the whole spent, and the part with it")
	}
}

func TestAnEndedContextSpendsEveryPart(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	part := meter.New(ctx, meter.Unlimited).Sub(meter.Unlimited)
	if part.Spent() {
		t.Error("spent before any work")
	}
	cancel()
	if part.Spend(0) {
		t.Error("the work may go on after the context has ended")
	}
}
