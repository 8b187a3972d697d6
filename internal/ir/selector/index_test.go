package selector_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sclc/sclc/internal/ir/selector"
)

// The terms ask about so many keys that the lazy index goes over to filing them all.
func TestLazyIndexAnswersAsObjectIndexDoes(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	word := func(prefix string, choices int) string { return fmt.Sprint(prefix, dice.IntN(choices)) }
	var eager selector.ObjectIndex
	var ids []int
	labels := map[int]selector.Labels{}
	for id := 3; id < 600; id += 1 + dice.IntN(3) {
		for range dice.IntN(5) {
			labels[id] = labels[id].With(word("k", 8), word("v", 40))
		}
		ids = append(ids, id)
		eager.Add(id, labels[id])
	}
	narrowed := 0
	for range 20 {
		lazy := selector.NewLazyIndex(ids, func(to selector.Labels, id int) selector.Labels { return append(to, labels[id]...) })
		for range 30 {
			term := selector.Term{selector.In(word("k", 9), word("v", 40), word("v", 40))}.With(selector.NotIn(word("k", 9), "v0"))
			got, want := lazy.Candidates(term), eager.Candidates(term)
			if !slices.Equal(got, want) {
				t.Fatalf("the candidates for %v are %v, want %v", term, got, want)
			}
			if 0 < len(got) && len(got) < len(ids) {
				narrowed++
			}
		}
	}
	if narrowed < 100 {
		t.Errorf("only %d terms had some candidates and not all", narrowed)
	}
}
