package selector_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/meter"
	"github.com/sclc/sclc/internal/ir/selector"
)

func must(t *rapid.T) func(selector.Set, error) selector.Set {
	return func(s selector.Set, err error) selector.Set {
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
}

func size(s selector.Set) string { return []string{"empty", "one term", "terms"}[min(len(s), 2)] }

func TestOfMatchesAsKubernetesDoes(t *testing.T) {
	check(t, func(t *rapid.T, comparisons bool) string {
		s, want := drawTerm(t, comparisons)
		expect(t, "the term", s, want)
		if want.any() != (len(s) == 1) {
			t.Fatalf("%s matches nothing, but has a term", show(s))
		}
		return size(s)
	}, "empty", "one term")
}

func TestAndOr(t *testing.T) {
	check(t, func(t *rapid.T, comparisons bool) string {
		a, inA := drawSet(t, comparisons)
		b, inB := drawSet(t, comparisons)
		c, inC := drawSet(t, comparisons)
		before := a.ID() + b.ID()
		both := must(t)(a.And(b))
		expect(t, "a and b", both, inA.and(inB))
		expect(t, "a and b and c", must(t)(selector.And(a, b, c)), inA.and(inB).and(inC))
		expect(t, "a or b", must(t)(selector.Or(a, b)), inA.or(inB))
		if a.ID()+b.ID() != before {
			t.Fatal("an operand was changed")
		}
		return size(both)
	}, "empty", "one term", "terms")
}

func TestNot(t *testing.T) {
	check(t, func(t *rapid.T, comparisons bool) string {
		s, in := drawSet(t, comparisons)
		complement, err := s.Not()
		if comparisons && errors.Is(err, selector.ErrNegation) {
			return "refused"
		}
		expect(t, "the complement", must(t)(complement, err), in.not())
		if all := must(t)(selector.Or(s, complement)); !all.IsAll() {
			t.Fatalf("a set or its complement is %s", show(all))
		}
		return size(complement)
	}, "refused", "one term", "terms")
}

func TestDisjoint(t *testing.T) {
	check(t, func(t *rapid.T, comparisons bool) string {
		s, in := drawSet(t, comparisons)
		disjoint, err := selector.LocalBudget().Disjoint(s)
		if comparisons && errors.Is(err, selector.ErrNegation) {
			return "refused"
		}
		expect(t, "the disjoint form", must(t)(disjoint, err), in)
		for i := range disjoint {
			if extentOf(disjoint[:i]).and(extentOf(disjoint[i : i+1])).any() {
				t.Fatalf("the terms of %s overlap", show(disjoint))
			}
		}
		return fmt.Sprint("changed: ", disjoint.ID() != s.ID())
	}, "changed: true")
}

func TestSplit(t *testing.T) {
	check(t, func(t *rapid.T, comparisons bool) string {
		s, in := drawSet(t, comparisons)
		split := s.Split()
		expect(t, "the split form", split, in)
		for _, r := range slices.Concat(split...) {
			if !r.Except && len(r.Values) > 1 {
				t.Fatalf("%s still lists several values", show(split))
			}
		}
		return fmt.Sprint("longer: ", len(split) > len(s))
	}, "longer: true")
}

// Where a comparison would have to be negated, Covers and Within may say no to what is true, but never the reverse.
func TestCoversWithinMeets(t *testing.T) {
	check(t, func(t *rapid.T, comparisons bool) string {
		a, inA := drawSet(t, comparisons)
		b, inB := drawSet(t, comparisons)
		if got, want := a.SubsetOf(b), inA.within(inB); got != want && (got || !comparisons) {
			t.Fatalf("%s within %s: %t", show(a), show(b), got)
		}
		outcome := "not covered"
		for i, term := range a {
			in := extentOf(a[i : i+1])
			if got, want := b.Covers(term), in.within(inB); got != want && (got || !comparisons) {
				t.Fatalf("%s covers %s: %t", show(b), show(a[i:i+1]), got)
			} else if got && !slices.ContainsFunc(b, term.SubsetOf) {
				outcome = "covered only by several terms"
			}
			if b.Intersects(term) != in.and(inB).any() {
				t.Fatalf("%s meets %s: %t", show(b), show(a[i:i+1]), b.Intersects(term))
			}
			for j, other := range b {
				if term.SubsetOf(other) != in.within(extentOf(b[j:j+1])) {
					t.Fatalf("%s within %s: %t", show(a[i:i+1]), show(b[j:j+1]), term.SubsetOf(other))
				}
			}
		}
		return outcome
	}, "not covered", "covered only by several terms")
}

func TestTheNormalFormIgnoresOrder(t *testing.T) {
	check(t, func(t *rapid.T, comparisons bool) string {
		a, _ := drawSet(t, comparisons)
		b, _ := drawSet(t, comparisons)
		shuffled := rapid.Permutation(slices.Concat(a, b, a)).Draw(t, "shuffled")
		normal := must(t)(selector.Or(a, b))
		if other := must(t)(selector.Or(shuffled)); other.ID() != normal.ID() {
			t.Fatalf("or gives both %s and %s", show(normal), show(other))
		}
		if ab, ba := must(t)(a.And(b)), must(t)(b.And(a)); ab.ID() != ba.ID() {
			t.Fatalf("and gives both %s and %s", show(ab), show(ba))
		}
		return size(normal)
	}, "one term", "terms")
}

func TestWhatOneTermCanHoldBecomesThatTerm(t *testing.T) {
	check(t, func(t *rapid.T, comparisons bool) string {
		term, _ := drawTerm(t, comparisons)
		cut, _ := drawSet(t, false)
		inside, outside := must(t)(term.And(cut)), must(t)(term.And(must(t)(cut.Not())))
		if joined := must(t)(selector.Or(inside, outside)); !comparisons && joined.ID() != term.ID() {
			t.Fatalf("%s, cut by %s and joined, is %s", show(term), show(cut), show(joined))
		}
		return fmt.Sprint("cut: ", !comparisons && len(inside) > 0 && len(outside) > 0)
	}, "cut: true")
}

func TestIndexMissesNoSelector(t *testing.T) {
	check(t, func(t *rapid.T, comparisons bool) string {
		var index selector.Index
		var extents []extent
		for id := range 3 {
			s, in := drawSet(t, comparisons)
			index.Add(id, s)
			extents = append(extents, in)
		}
		narrowed := false
		for i, object := range objects {
			found := index.Candidates(object)
			narrowed = narrowed || len(found) < len(extents)
			for id, in := range extents {
				if in[i] && !slices.Contains(found, id) || !rising(found) {
					t.Fatalf("the candidates for %v are %v; selector %d matches: %t", object, found, id, in[i])
				}
			}
		}
		return fmt.Sprint("narrowed: ", narrowed)
	}, "narrowed: true")
}

func TestCensusMissesNoObject(t *testing.T) {
	var index selector.ObjectIndex
	for id, object := range objects {
		index.Add(id, object[:len(object)/2], object[len(object)/2:]...)
	}
	check(t, func(t *rapid.T, comparisons bool) string {
		s, in := drawTerm(t, comparisons)
		if len(s) == 0 {
			return "no term"
		}
		found := index.Candidates(s[0])
		if !rising(found) || !in.within(where(func(i int) bool { return slices.Contains(found, i) })) {
			t.Fatalf("the candidates for %s are %v", show(s), found)
		}
		return fmt.Sprint("narrowed: ", len(found) < len(objects))
	}, "narrowed: true", "narrowed: false")
}

func rising(ids []int) bool {
	return slices.IsSorted(ids) && len(slices.Compact(slices.Clone(ids))) == len(ids)
}

func TestComparisonsAtTheEndsOfTheRange(t *testing.T) {
	if s := slices.Concat(selector.Of(selector.Greater("n", math.MaxInt64)), selector.Of(selector.Less("n", math.MinInt64))); len(s) > 0 {
		t.Errorf("want nothing, got %s", show(s))
	}
}

func TestLimits(t *testing.T) {
	keys := func(prefix string, n int) (reqs []selector.Req) {
		for i := range n {
			reqs = append(reqs, selector.In(fmt.Sprint(prefix, i), "x"))
		}
		return reqs
	}
	either := func(reqs []selector.Req) (s selector.Set) {
		for _, r := range reqs {
			s = append(s, selector.Term{r})
		}
		return s
	}
	var pairs selector.Set // its complement has 2^11 terms
	for i := range 11 {
		pairs = append(pairs, selector.Of(keys(fmt.Sprint("k", i, "-"), 2)...)...)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	ample := func() selector.Budget { return selector.Budget{Meter: meter.New(t.Context(), meter.Unlimited)} }
	tiny := func() selector.Budget { return selector.Budget{Meter: meter.New(t.Context(), 10)} }
	above := selector.Of(selector.Greater("n", 1))
	errOf := func(_ selector.Set, err error) error { return err }
	for name, c := range map[string]struct{ got, want error }{
		"most terms":          {errOf(ample().Or(either(keys("a", limit.Terms)))), nil},
		"one term more":       {errOf(ample().Or(either(keys("a", limit.Terms+1)))), selector.ErrTooLarge},
		"large product":       {errOf(ample().And(either(keys("a", 200)), either(keys("b", 200)))), selector.ErrTooLarge},
		"large complement":    {errOf(ample().Not(pairs)), selector.ErrTooLarge},
		"large disjoint form": {errOf(ample().Disjoint(pairs)), selector.ErrTooLarge},
		"most keys":           {errOf(selector.Of(keys("a", limit.TermKeys-1)...).And(above)), nil},
		"one key more":        {errOf(selector.Of(keys("a", limit.TermKeys)...).And(above)), selector.ErrTooWide},
		"already too wide":    {errOf(selector.Of(keys("a", limit.TermKeys+1)...).And(above)), nil},
		"negated comparison":  {errOf(above.Not()), selector.ErrNegation},
		"two comparisons":     {errOf(selector.LocalBudget().Disjoint(slices.Concat(above, selector.Of(selector.Less("m", 5))))), selector.ErrNegation},
		"one comparison":      {errOf(selector.LocalBudget().Disjoint(slices.Concat(above, selector.Of(selector.Exists("a"))))), nil},
		"budget of Or":        {errOf(tiny().Or(pairs)), selector.ErrBudget},
		"budget of And":       {errOf(tiny().And(pairs, above)), selector.ErrBudget},
		"budget of Not":       {errOf(tiny().Not(pairs)), selector.ErrBudget},
		"budget of Disjoint":  {errOf(tiny().Disjoint(pairs)), selector.ErrBudget},
		"ended context":       {errOf(selector.NewBudget(ended).Or(pairs)), selector.ErrBudget},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}
