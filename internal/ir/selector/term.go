package selector

import (
	"slices"
	"sort"
	"strings"

	"github.com/sclc/sclc/internal/base/xslices"
)

// Term is requirements that must all hold, sorted by key and one to a key. The empty Term matches everything,
// and every Term matches something.
type Term []Req

type Label struct{ Key, Value string }

// Labels is what a pod or a node carries, sorted by key.
type Labels []Label

func (l Labels) Sort() Labels {
	slices.SortFunc(l, func(a, b Label) int { return strings.Compare(a.Key, b.Key) })
	return l
}

func (l Labels) Get(key string) (string, bool) {
	for i := range l {
		if l[i].Key == key {
			return l[i].Value, true
		}
	}
	return "", false
}

func (l Labels) With(key, value string) Labels {
	rest := xslices.Filter(l, func(label Label) bool { return label.Key != key })
	return append(rest, Label{key, value}).Sort()
}

// Term returns the term that asks for all of these labels.
func (l Labels) Term() Term {
	return xslices.Map(l, func(label Label) Req { return In(label.Key, label.Value) })
}

// Get returns what t requires of a key, which may be nothing.
func (t Term) Get(key string) Req {
	if i, ok := t.find(key); ok {
		return t[i]
	}
	return NotIn(key)
}

func (t Term) HasKey(key string) bool {
	_, ok := t.find(key)
	return ok
}

func (t Term) find(key string) (int, bool) {
	return sort.Find(len(t), func(i int) int { return strings.Compare(key, t[i].Key) }) // slices.BinarySearchFunc would copy each Req
}

// With returns t with r in place of what it required of r's key.
func (t Term) With(r Req) Term {
	i, had := t.find(r.Key)
	rest := t[i:]
	if had {
		rest = rest[1:]
	}
	if r.isAll() {
		return slices.Concat(t[:i], rest)
	}
	return slices.Concat(t[:i], Term{r}, rest)
}

func (t Term) Without(key string) Term { return t.With(NotIn(key)) }

func (t Term) Matches(labels Labels) bool {
	for i := range t {
		if value, ok := labels.Get(t[i].Key); ok && !t[i].Allows(value) || !ok && !t[i].Absent {
			return false
		}
	}
	return true
}

// And returns the intersection, unless it is empty.
func (t Term) And(other Term) (Term, bool) {
	if len(t) < len(other) {
		t, other = other, t
	}
	if len(other) == 0 {
		return t, true
	}
	if !t.Intersects(other) {
		return nil, false
	}
	both := make(Term, 0, len(t)+len(other))
	for _, r := range other {
		i, shared := t.find(r.Key)
		both = append(both, t[:i]...)
		if shared {
			r = t[i].and(r)
			i++
		}
		t = t[i:]
		if r.isNone() {
			return nil, false
		}
		both = append(both, r)
	}
	return append(both, t...), true
}

// Intersects reports whether some labels match both terms.
func (t Term) Intersects(other Term) bool {
	for _, r := range other {
		if i, ok := t.find(r.Key); ok && !t[i].Intersects(r) {
			return false
		}
	}
	return true
}

// SubsetOf reports whether other matches all that t does.
func (t Term) SubsetOf(other Term) bool {
	for _, r := range other {
		if i, ok := t.find(r.Key); !ok || !t[i].SubsetOf(r) {
			return false
		}
	}
	return true
}

// Anchor returns the In requirement with the fewest values, if t has any. An index files t under it.
func (t Term) Anchor() (best Req, ok bool) {
	for _, r := range t {
		if r.IsIn() && (!ok || len(r.Values) < len(best.Values)) {
			best, ok = r, true
		}
	}
	return best, ok
}

// minus returns disjoint terms that match what t does and other does not.
func (t Term) minus(other Term) ([]Term, bool) {
	if !t.Intersects(other) {
		return []Term{t}, true
	}
	var outside []Term
	for _, r := range other {
		mine := t.Get(r.Key)
		pieces, ok := mine.minus(r)
		if !ok {
			return nil, false
		}
		for _, piece := range pieces {
			outside = append(outside, t.With(piece))
		}
		t = t.With(mine.and(r))
	}
	return outside, true
}

func (t Term) hasComparison() bool {
	return slices.ContainsFunc(t, func(r Req) bool { return r.Range != nil })
}

// ID returns a text that only equal terms share.
func (t Term) ID() string { return string(t.appendID(make([]byte, 0, 128))) }

func (t Term) appendID(id []byte) []byte {
	for _, r := range t {
		id = r.appendID(id)
	}
	return id
}

// FixedLabels returns the labels that everything t matches has.
func (t Term) FixedLabels() Labels {
	known := make(Labels, 0, len(t))
	for _, r := range t {
		if value, ok := r.SingleValue(); ok {
			known = append(known, Label{r.Key, value})
		}
	}
	return known
}

// sample returns labels with one value from each of t's In requirements.
func (t Term) sample() (labels Labels) {
	for _, r := range t {
		if r.IsIn() && len(r.Values) > 0 {
			labels = append(labels, Label{r.Key, r.Values[0]})
		}
	}
	return labels
}

// WithoutFields returns t without what it requires of kind, name and namespace.
func (t Term) WithoutFields() Term {
	for len(t) > 0 && t[0].Key[0] == '(' { // "(" sorts before all that a key can start with
		t = t[1:]
	}
	return t
}
