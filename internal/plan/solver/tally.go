package solver

import "slices"

// tally counts pods by domain. A workload is on few of a large cluster's nodes, and seldom twice on one, so where the
// domains are many it lists those that have a pod, or gives each a bit once the list is long.
type tally struct {
	few      []int32
	listed   []int32
	occupied bitset
	further  map[int32]int32 // the pods of a domain beyond its first
	domains  int
}

const (
	fewDomains = 64
	mostListed = 8
)

func newTally(domains int) tally {
	if domains <= fewDomains {
		return tally{few: make([]int32, domains)}
	}
	return tally{domains: domains}
}

func (t *tally) of(d int32) int32 {
	switch {
	case t.few != nil:
		return t.few[d]
	case !t.isOccupied(d):
		return 0
	}
	return 1 + t.further[d]
}

func (t *tally) isOccupied(d int32) bool {
	if t.occupied != nil {
		return t.occupied.has(int(d))
	}
	return slices.Contains(t.listed, d)
}

func (t *tally) set(d, pods int32) {
	switch {
	case t.few != nil:
		t.few[d] = pods
		return
	case pods == 0:
		t.vacate(d)
	case !t.isOccupied(d):
		t.occupy(d)
	}
	switch {
	case pods <= 1:
		delete(t.further, d)
	case t.further == nil:
		t.further = map[int32]int32{d: pods - 1}
	default:
		t.further[d] = pods - 1
	}
}

func (t *tally) occupy(d int32) {
	if t.occupied != nil {
		t.occupied.add(int(d))
	} else if t.listed = append(t.listed, d); len(t.listed) > mostListed {
		t.occupied = newBitset(t.domains)
		for _, d := range t.listed {
			t.occupied.add(int(d))
		}
		t.listed = nil
	}
}

func (t *tally) vacate(d int32) {
	if t.occupied != nil {
		t.occupied.remove(int(d))
	} else if i := slices.Index(t.listed, d); i >= 0 {
		t.listed = slices.Delete(t.listed, i, i+1)
	}
}
