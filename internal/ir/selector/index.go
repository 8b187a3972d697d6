package selector

import "slices"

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
	var best Req
	fewest := len(c.all)
	for _, r := range t {
		count := 0
		for _, v := range r.Values {
			count += len(c.byLabel[Label{r.Key, v}])
		}
		if r.IsIn() && count < fewest {
			best, fewest = r, count
		}
	}
	switch len(best.Values) {
	case 0:
		return c.all
	case 1:
		return c.byLabel[Label{best.Key, best.Values[0]}]
	}
	found := make([]int, 0, fewest)
	for _, v := range best.Values {
		found = append(found, c.byLabel[Label{best.Key, v}]...)
	}
	slices.Sort(found)
	return found
}
