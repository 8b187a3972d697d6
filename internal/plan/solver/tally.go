package solver

// tally counts pods by domain. A workload is on few of a large cluster's nodes, and seldom twice on one, so where the
// domains are many each takes only a bit.
type tally struct {
	few      []int32
	occupied []uint64
	further  map[int32]int32 // the pods of a domain beyond its first
}

func newTally(domains int) tally {
	if domains <= 64 {
		return tally{few: make([]int32, domains)}
	}
	return tally{occupied: make([]uint64, (domains+63)/64)}
}

func (t *tally) of(d int32) int32 {
	switch {
	case t.few != nil:
		return t.few[d]
	case t.occupied[d>>6]&(1<<(d&63)) == 0:
		return 0
	}
	return 1 + t.further[d]
}

func (t *tally) set(d, pods int32) {
	if t.few != nil {
		t.few[d] = pods
		return
	}
	t.occupied[d>>6] = t.occupied[d>>6]&^(1<<(d&63)) | uint64(min(pods, 1))<<(d&63)
	switch {
	case pods <= 1:
		delete(t.further, d)
	case t.further == nil:
		t.further = map[int32]int32{d: pods - 1}
	default:
		t.further[d] = pods - 1
	}
}
