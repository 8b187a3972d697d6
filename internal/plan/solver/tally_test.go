package solver

import (
	"math/rand/v2"
	"testing"
)

func TestTallyCountsAsASliceDoes(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	for _, domains := range []int{3, fewDomains, fewDomains + 1, 200} {
		for _, used := range []int{1, mostListed, mostListed + 1, 3 * mostListed} {
			got, want, some := newTally(domains), make([]int32, domains), dice.Perm(domains)[:min(used, domains)]
			for range 200 {
				d := some[dice.IntN(len(some))]
				want[d] = dice.Int32N(4)
				got.set(int32(d), want[d])
				for d, pods := range want {
					if got.of(int32(d)) != pods {
						t.Fatalf("%d of %d domains: domain %d has %d pods, want %d", used, domains, d, got.of(int32(d)), pods)
					}
				}
			}
		}
	}
}
