package selector

import (
	"maps"
	"slices"

	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/xslices"
)

// maxMinimized is the most terms on which widen and prune, which are costly, are tried.
const maxMinimized = 32

// normalize makes s small without changing what it matches, and the same whatever order its terms came in.
// If one term can hold it, it becomes that term: "required &" and spread depend on that.
func (b Budget) normalize(s Set) (Set, error) {
	if len(s) < 2 {
		return s, nil
	}
	if !b.Spend(s.Size()) {
		return nil, ErrBudget
	}
	s = b.merge(canonical(s))
	if b.Spent() {
		return nil, ErrBudget
	}
	if len(s) > 2*limit.Terms {
		return nil, ErrTooLarge
	}
	s = b.absorb(s)
	if len(s) > limit.Terms {
		return nil, ErrTooLarge
	}
	if len(s) == 1 {
		return s, nil
	}
	if bound, ok := s.boundingTerm(); ok && b.Covers(s, bound) {
		return Set{bound}, nil
	}
	if len(s) <= maxMinimized {
		s = b.prune(b.merge(canonical(b.widen(s))))
	}
	if b.Spent() { // a step was cut short, so s may not be the normal form
		return nil, ErrBudget
	}
	return s, nil
}

func canonical(s Set) Set {
	byID := make(map[string]Term, len(s))
	for _, t := range s {
		byID[t.ID()] = t
	}
	return xslices.Map(slices.Sorted(maps.Keys(byID)), func(id string) Term { return byID[id] })
}

// merge joins terms that differ in one key alone, until none do.
func (b Budget) merge(s Set) Set {
	for before := 0; before != len(s); {
		before = len(s)
		for key := ""; len(s) > 1 && b.Spend(s.Size()); {
			key = nextToMerge(s, key)
			if key == "" {
				break
			}
			b.Spend(2 * s.Size())
			s = mergeOn(key, s)
		}
	}
	return canonical(s)
}

// nextToMerge returns the first key after the given one that may be the only difference between two terms, or "".
func nextToMerge(s Set, after string) (next string) {
	seen := make(map[uint64]struct{}, len(s))
	var id []byte
	var hashes []uint64
	for _, t := range s {
		var whole uint64
		hashes = hashes[:0]
		for _, r := range t {
			id = r.appendID(id[:0])
			hashes = append(hashes, hash(id))
			whole += hashes[len(hashes)-1]
		}
		for i := range t {
			if key := t[i].Key; key > after && (next == "" || key < next) {
				rest := whole - hashes[i] + hash(key)
				if _, twice := seen[rest]; twice {
					next = key
				}
				seen[rest] = struct{}{}
			}
		}
	}
	return next
}

// hash is FNV-1a with a finalizer, so that sums of hashes seldom collide. It has no seed: every run must count the same steps.
func hash[T string | []byte](text T) uint64 {
	h := uint64(14695981039346656037)
	for i := range len(text) {
		h = (h ^ uint64(text[i])) * 1099511628211
	}
	h = (h ^ h>>32) * 0x9e3779b97f4a7c15
	return h ^ h>>29
}

func mergeOn(key string, s Set) Set {
	var merged, rests Set
	reqs := map[string][]Req{}
	for _, t := range s {
		if !t.HasKey(key) {
			merged = append(merged, t)
			continue
		}
		rest := t.Without(key)
		id := rest.ID()
		if reqs[id] == nil {
			rests = append(rests, rest)
		}
		reqs[id] = append(reqs[id], t.Get(key))
	}
	for _, rest := range rests {
		for _, r := range union(reqs[rest.ID()]) {
			merged = append(merged, rest.With(r))
		}
	}
	return merged
}

// union joins requirements on one key into as few as can be written.
func union(reqs []Req) []Req {
	ins, others := xslices.Partition(reqs, Req.IsIn)
	var listed []string // gathered first, so that a list of n names takes n log n
	for _, r := range ins {
		listed = append(listed, r.Values...)
	}
	var joined []Req
	if listed != nil {
		others = append(others, In(reqs[0].Key, listed...))
	}
	for _, r := range others {
		joined = slices.DeleteFunc(joined, func(earlier Req) bool {
			either, ok := r.or(earlier)
			if ok {
				r = either
			}
			return ok
		})
		joined = append(joined, r)
	}
	return joined
}

// absorb drops each term that lies within another. No two are equal.
func (b Budget) absorb(s Set) Set {
	signatures := xslices.Map(s, Term.signature)
	var kept Set
	for i, t := range s {
		within, tried := false, 0
		for j := 0; j < len(s) && !within; j++ {
			if signatures[j]&^signatures[i] == 0 && j != i {
				within = t.SubsetOf(s[j])
				tried++
			}
		}
		if !b.Spend(len(s)/32 + tried*(1+t.Size()/16)) {
			return s
		}
		if !within {
			kept = append(kept, t)
		}
	}
	return kept
}

// signature is a Bloom filter of the keys and single values. A term has every bit of one that it lies within.
func (t Term) signature() (bits uint64) {
	for _, r := range t {
		key := hash(r.Key)
		bits |= 1 << (key % 64)
		if value, ok := r.SingleValue(); ok {
			bits |= 1 << ((key ^ hash(value)) % 64)
		}
	}
	return bits
}

// boundingTerm returns the smallest term that holds all of s, if Kubernetes can say it.
func (s Set) boundingTerm() (Term, bool) {
	var bound Term
	for _, first := range s[0] {
		joined := union(xslices.Map(s, func(t Term) Req { return t.Get(first.Key) }))
		if len(joined) > 1 {
			return nil, false
		}
		bound = bound.With(joined[0])
	}
	return bound, true
}

// widen drops each requirement that the other terms make needless, as in "a, (not a and b)".
func (b Budget) widen(s Set) Set {
	s = slices.Clone(s)
	for i, t := range s {
		for _, r := range t {
			if wider := s[i].Without(r.Key); b.Covers(s, wider) {
				s[i] = wider
			}
		}
	}
	return s
}

// prune drops each term that the others cover between them.
func (b Budget) prune(s Set) Set {
	for i := len(s) - 1; i >= 0; i-- {
		if others := slices.Concat(s[:i], s[i+1:]); b.Covers(others, s[i]) {
			s = others
		}
	}
	return s
}
