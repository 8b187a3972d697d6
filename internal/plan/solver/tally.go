package solver

// tally counts pods by domain. A workload is on few of a large cluster's nodes, and seldom twice on one, so where the
// domains are many each takes only a bit.
type tally struct {
	few      []int32
	occupied bitset
	further  map[int32]int32 // the pods of a domain beyond its first
}

func newTally(domains int) tally {
	if domains <= 64 {
		return tally{few: make([]int32, domains)}
	}
	return tally{occupied: newBitset(domains)}
}

func (t *tally) of(d int32) int32 {
	switch {
	case t.few != nil:
		return t.few[d]
	case !t.occupied.has(int(d)):
		return 0
	}
	return 1 + t.further[d]
}

func (t *tally) set(d, pods int32) {
	if t.few != nil {
		t.few[d] = pods
		return
	}
	if t.occupied.add(int(d)); pods == 0 {
		t.occupied.remove(int(d))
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
