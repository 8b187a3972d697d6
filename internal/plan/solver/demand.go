package solver

import (
	"slices"

	"github.com/sclc/sclc/internal/base/xslices"
)

// demand is a number of pods for some groups, by their ids. Most questions are about a few of a large cluster's groups,
// and must not pay for the rest.
type demand map[int]int

func (d demand) sum() (pods int) {
	for _, n := range d {
		pods += n
	}
	return pods
}

// of returns how many pods of a revision are wanted.
func (d demand) of(r *revision) (pods int) {
	for _, g := range r.groups {
		pods += d[g.id]
	}
	return pods
}

func (d demand) only(groups []*group) demand {
	some := make(demand, min(len(d), len(groups)))
	for _, g := range groups {
		if d[g.id] > 0 {
			some[g.id] = d[g.id]
		}
	}
	return some
}

// wanted returns the pods that the change must place.
func (s *state) wanted() demand {
	all := make(demand, len(s.workloads))
	for _, g := range s.groups {
		if g.replicas > 0 {
			all[g.id] = g.replicas
		}
	}
	return all
}

// having returns the groups of which a pod is wanted, in order of id.
func (s *state) having(wanted demand) []*group {
	var ids []int
	for id, pods := range wanted {
		if pods > 0 {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return xslices.Map(ids, func(id int) *group { return s.groups[id] })
}

// counts is a number of pods for each node or domain, or for each group of a list.
type counts []int

func (c counts) sum() (total int) {
	for _, n := range c {
		total += n
	}
	return total
}
