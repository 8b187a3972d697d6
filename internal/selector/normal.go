package selector

import (
	"maps"
	"slices"

	"github.com/sclc/sclc/internal/limit"
)

// polishLimit is the most terms on which the costly steps of minimising are tried.
const polishLimit = 32

// normalize makes s small without changing what it matches, and the same whatever order its terms came in.
// If one term can hold it, it becomes that term: "required &" and spread depend on that.
func normalize(s Set) (Set, error) {
	if len(s) < 2 {
		return s, nil
	}
	s = merge(canonical(s))
	if len(s) > 2*limit.Terms {
		return nil, ErrTooLarge
	}
	if s = absorb(s); len(s) > limit.Terms {
		return nil, ErrTooLarge
	}
	if len(s) == 1 {
		return s, nil
	}
	if hull, ok := s.hull(); ok && s.Covers(hull) {
		return Set{hull}, nil
	}
	if len(s) <= polishLimit {
		s = prune(merge(canonical(widen(s))))
	}
	return s, nil
}

func canonical(s Set) Set {
	byID := make(map[string]Term, len(s))
	for _, t := range s {
		byID[t.ID()] = t
	}
	ordered := make(Set, 0, len(byID))
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		ordered = append(ordered, byID[id])
	}
	return ordered
}

// merge joins terms that differ in one key alone, until none do.
func merge(s Set) Set {
	for before := 0; before != len(s); {
		before = len(s)
		uses := map[string]int{}
		for _, t := range s {
			for _, r := range t {
				uses[r.Key]++
			}
		}
		for _, key := range slices.Sorted(maps.Keys(uses)) {
			if uses[key] > 1 {
				s = mergeOn(key, s)
			}
		}
	}
	return canonical(s)
}

func mergeOn(key string, s Set) Set {
	var merged, rests Set
	reqs := map[string][]Req{}
	for _, t := range s {
		if !t.Names(key) {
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
	var listed []string // gathered first, so that a list of n names takes n log n
	var others, joined []Req
	for _, r := range reqs {
		if r.Lists() {
			listed = append(listed, r.Values...)
		} else {
			others = append(others, r)
		}
	}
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
func absorb(s Set) Set {
	var kept Set
	for i, t := range s {
		if !slices.ContainsFunc(s[:i], t.Within) && !slices.ContainsFunc(s[i+1:], t.Within) {
			kept = append(kept, t)
		}
	}
	return kept
}

// hull returns the smallest term that holds all of s, if Kubernetes can say it.
func (s Set) hull() (Term, bool) {
	var hull Term
	for _, first := range s[0] {
		reqs := make([]Req, len(s))
		for i, t := range s {
			reqs[i] = t.Get(first.Key)
		}
		if reqs = union(reqs); len(reqs) > 1 {
			return nil, false
		}
		hull = hull.With(reqs[0])
	}
	return hull, true
}

// widen drops each requirement that the other terms make needless, as in "a, (not a and b)".
func widen(s Set) Set {
	s = slices.Clone(s)
	for i, t := range s {
		for _, r := range t {
			if wider := s[i].Without(r.Key); s.Covers(wider) {
				s[i] = wider
			}
		}
	}
	return s
}

// prune drops each term that the others cover between them.
func prune(s Set) Set {
	for i := len(s) - 1; i >= 0; i-- {
		if others := slices.Concat(s[:i], s[i+1:]); others.Covers(s[i]) {
			s = others
		}
	}
	return s
}
