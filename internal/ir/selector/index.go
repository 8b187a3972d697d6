package selector

import (
	"slices"

	"github.com/sclc/sclc/internal/base/xslices"
)

// Index finds, among many selectors, the few that could match some labels, so that no pass compares every pair.
// The zero Index is empty.
type Index struct {
	byLabel   map[Label][]int
	unindexed []int // selectors with a term that has no In requirement, which are always candidates
}

func (x *Index) Add(id int, s Set) {
	if x.byLabel == nil {
		x.byLabel = map[Label][]int{}
	}
	for _, t := range s {
		// The term is filed under the In requirement that the fewest other terms are filed under.
		var anchor Req
		least := -1
		for _, r := range t {
			if !r.IsIn() {
				continue
			}
			if load := len(x.byLabel[Label{r.Key, r.Values[0]}]); least < 0 || load < least {
				anchor, least = r, load
			}
		}
		if least < 0 {
			x.unindexed = append(x.unindexed, id)
		}
		for _, v := range anchor.Values {
			x.byLabel[Label{anchor.Key, v}] = append(x.byLabel[Label{anchor.Key, v}], id)
		}
	}
}

// Candidates returns, in order, every selector that matches the labels, and perhaps some that do not.
func (x *Index) Candidates(labels Labels) []int {
	found := slices.Clone(x.unindexed)
	for _, label := range labels {
		found = append(found, x.byLabel[label]...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// ObjectIndex finds, among many labelled objects, the few that a term could match. The zero ObjectIndex is empty.
type ObjectIndex struct {
	byLabel map[Label][]int
	all     []int
}

// Add files object number id. The numbers must rise.
func (c *ObjectIndex) Add(id int, labels Labels, more ...Label) {
	if c.byLabel == nil {
		c.byLabel = map[Label][]int{}
	}
	c.all = append(c.all, id)
	for _, label := range slices.Concat(labels, more) {
		c.byLabel[label] = append(c.byLabel[label], id)
	}
}

// Candidates returns, in order, every object that t matches, and perhaps some that it does not.
// The caller must not change the result.
func (c *ObjectIndex) Candidates(t Term) []int {
	return candidates(t, c.all, func(label Label) []int { return c.byLabel[label] })
}

// candidates returns the objects that meet the requirement of t which the fewest do.
func candidates(t Term, all []int, having func(Label) []int) []int {
	var best Req
	fewest := len(all)
	for _, r := range t {
		if !r.IsIn() {
			continue
		}
		count := 0
		for _, v := range r.Values {
			count += len(having(Label{r.Key, v}))
		}
		if count < fewest {
			best, fewest = r, count
		}
	}
	switch len(best.Values) {
	case 0:
		return all
	case 1:
		return having(Label{best.Key, best.Values[0]})
	}
	found := make([]int, 0, fewest)
	for _, v := range best.Values {
		found = append(found, having(Label{best.Key, v})...)
	}
	slices.Sort(found)
	return found
}

// LazyIndex is ObjectIndex for objects that are all at hand. It files them under a key only once a term asks about
// that, since the terms of a project mostly ask about few of its labels. It is not safe for concurrent use.
type LazyIndex struct {
	all          []int
	appendLabels func(to Labels, id int) Labels
	byKey        map[string]map[string][]int // and then by value
	isComplete   bool
	first        Label // that was asked about. Often it is the only one, which needs no index.
	withFirst    []int
}

// NewLazyIndex takes the numbers of the objects, which must rise.
func NewLazyIndex(ids []int, appendLabels func(to Labels, id int) Labels) *LazyIndex {
	return &LazyIndex{all: ids, appendLabels: appendLabels, byKey: map[string]map[string][]int{}}
}

// Candidates is ObjectIndex.Candidates.
func (x *LazyIndex) Candidates(t Term) []int { return candidates(t, x.all, x.having) }

func (x *LazyIndex) having(wanted Label) []int {
	const fewKeys = 4 // each takes a pass over all the objects
	if x.first.Key == "" {
		var labels Labels
		x.first, x.withFirst = wanted, xslices.Filter(x.all, func(id int) bool {
			labels = x.appendLabels(labels[:0], id)
			return slices.Contains(labels, wanted)
		})
	}
	switch {
	case wanted == x.first:
		return x.withFirst
	case x.isComplete || x.byKey[wanted.Key] != nil:
	case len(x.byKey) < fewKeys:
		x.byKey[wanted.Key] = make(map[string][]int, len(x.all))
		x.file(func(key string) bool { return key == wanted.Key })
	default:
		clear(x.byKey)
		x.file(func(string) bool { return true })
		x.isComplete = true
	}
	return x.byKey[wanted.Key][wanted.Value]
}

func (x *LazyIndex) file(wanted func(key string) bool) {
	var labels Labels
	for i, id := range x.all {
		labels = x.appendLabels(labels[:0], id)
		for _, label := range labels {
			if !wanted(label.Key) {
				continue
			}
			byValue := x.byKey[label.Key]
			if byValue == nil {
				byValue = map[string][]int{}
				x.byKey[label.Key] = byValue
			}
			if ids := byValue[label.Value]; ids != nil {
				byValue[label.Value] = append(ids, id)
			} else { // most values are of one object, and need no list of their own
				byValue[label.Value] = x.all[i : i+1 : i+1]
			}
		}
	}
}
