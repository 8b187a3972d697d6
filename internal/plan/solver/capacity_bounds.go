package solver

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
)

// This file holds the counting proofs about what several groups share: resources, and domains.

// resourceShortage takes each set of nodes that some group is confined to, and all the groups confined to it.
func (s *state) resourceShortage(groups, suspects []*group, wanted demand) []shortage {
	sets, all := make(map[*group]bitset, len(groups)), newBitset(len(s.nodes))
	for _, g := range groups {
		if !s.clock.allows(len(s.nodes)) {
			return nil
		}
		set := newBitset(len(s.nodes))
		for _, node := range g.usable.list {
			if s.available(g, int(node)) {
				set.add(int(node))
				all.add(int(node))
			}
		}
		sets[g] = set
	}
	// In a large cluster most groups have a set of their own, and too few of those prove anything to try them all.
	affordable := max(1<<20/(len(groups)+len(s.nodes)), 1)
	var tried []bitset
	for _, g := range groups {
		if set := sets[g]; len(tried) < affordable && !slices.ContainsFunc(tried, func(other bitset) bool { return slices.Equal(set, other) }) &&
			slices.ContainsFunc(suspects, func(suspect *group) bool { return set.contains(sets[suspect]) }) {
			tried = append(tried, set)
		}
	}
	// Among many groups there are many narrow proofs, and one of the total says more than they do.
	const many = 32
	if len(groups) > many {
		if proof := s.overcommitted(groups, all, wanted, true); proof != nil {
			return proof
		}
	}
	for _, set := range append(tried, all) {
		confined := xslices.Filter(groups, func(g *group) bool { return set.contains(sets[g]) })
		if proof := s.overcommitted(confined, set, wanted, false); proof != nil {
			return proof
		}
	}
	return nil
}

// overcommitted looks for a resource of which some of the groups, or all as a whole, ask more than a set of nodes has.
func (s *state) overcommitted(groups []*group, set bitset, wanted demand, asAWhole bool) []shortage {
	var nodes []int
	for node := range s.nodes {
		if set.has(node) {
			nodes = append(nodes, node)
		}
	}
	for r := range s.resources {
		if some, text := s.outgrow(r, groups, nodes, wanted, asAWhole); some != nil {
			causes := xslices.Map(revisionsOf(some), func(of *revision) diag.Related { return s.relatedRequest(of, r) })
			return []shortage{{groups: some, text: text, causes: causes, help: fewerRequests}}
		}
	}
	return nil
}

// outgrow returns groups that ask more of a resource than the nodes have, and the arithmetic.
// It compares the sums, and then counts the large pods: a node holds only so many of each size.
func (s *state) outgrow(r int, groups []*group, nodes []int, wanted demand, asAWhole bool) ([]*group, string) {
	groups = xslices.Filter(groups, func(g *group) bool { return g.requests[r] > 0 })
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(b.requests[r], a.requests[r]) })
	name, where := s.resources[r], spell.Count(len(nodes), "node")+" that they may use"
	if len(nodes) == 1 {
		where += " has"
	} else {
		where += " have"
	}
	asked, free := 0.0, 0.0 // sums of bytes can overflow; the margin below covers the rounding
	for _, node := range nodes {
		free += float64(max(s.free[node][r], 0))
	}
	pods := 0
	for i, g := range groups {
		asked += float64(g.requests[r]) * float64(wanted[g.id])
		pods += wanted[g.id]
		if i+1 < len(groups) && (asAWhole || groups[i+1].requests[r] == g.requests[r]) {
			continue
		}
		if !s.clock.allows(len(nodes)) {
			break
		}
		slots := 0
		for n := 0; n < len(nodes) && slots < pods; n++ {
			slots += int(min(max(s.free[nodes[n]][r], 0)/g.requests[r], int64(pods)))
		}
		switch some := groups[:i+1]; {
		case name == corev1.ResourcePods && slots < pods:
			return some, fmt.Sprintf("%s need room for %d pods, and the %s room for %d", names(some), pods, where, slots)
		case asked > free*(1+1e-12):
			return some, fmt.Sprintf("%s request %s of %s in all, and the %s %s free", names(some), amount(name, asked), name, where, amount(name, free))
		case slots < pods:
			return some, fmt.Sprintf("%d pods of %s each request %s of %s or more, and the %s room for %d such pods",
				pods, names(some), amount(name, float64(g.requests[r])), name, where, slots)
		}
	}
	return nil, ""
}

// domainShortage looks for groups that all avoid each other. Each needs domains of its own, which is a matching.
func (s *state) domainShortage(groups, suspects []*group, wanted demand) []shortage {
	tried, suspected := map[*counter]bool{}, wanted.only(suspects)
	for _, seed := range groups {
		for _, c := range seed.antiAffinity {
			if tried[c] || !s.clock.allows(len(c.members)) {
				continue
			}
			clique := cliqueOf(seed, c.topology, wanted)
			for _, g := range clique {
				for _, own := range g.antiAffinity {
					tried[own] = tried[own] || own.topology == c.topology && (g == seed || len(own.members) <= len(clique))
				}
			}
			if len(clique) < 2 || len(suspected.only(clique)) == 0 {
				continue
			}
			if proofs := s.match(clique, c.topology, wanted); proofs != nil {
				return proofs
			}
		}
	}
	return nil
}

// antiAffinityTo returns a counter that keeps g out of the domains that hold another group.
func (g *group) antiAffinityTo(other *group, t *topology) *counter {
	for _, c := range g.antiAffinity {
		if c.topology == t && c.has(other) {
			return c
		}
	}
	return nil
}

// cliqueOf grows a set of groups that avoid each other, those with the most pods first.
func cliqueOf(seed *group, t *topology, wanted demand) []*group {
	var avoided []*group
	for _, c := range seed.antiAffinity {
		if c.topology == t {
			avoided = append(avoided, c.members...)
		}
	}
	slices.SortStableFunc(avoided, func(a, b *group) int { return wanted[b.id] - wanted[a.id] })
	clique := []*group{seed}
	for _, g := range avoided {
		if wanted[g.id] > 0 && !slices.ContainsFunc(clique, func(m *group) bool { return m == g || g.antiAffinityTo(m, t) == nil }) {
			clique = append(clique, g)
		}
	}
	return clique
}

// matching gives domains to the groups of a clique.
type matching struct {
	capacity []counts // by member and domain
	holder   []int    // by domain: 1 + the member that has it
	visited  []bool
}

// claim finds one more domain for a member, by an augmenting path.
func (m *matching) claim(member int) bool {
	m.visited[member] = true
	for _, evict := range []bool{false, true} {
		for d, room := range m.capacity[member] {
			if other := m.holder[d] - 1; room > 0 && (other < 0 || evict && !m.visited[other] && m.claim(other)) {
				m.holder[d] = member + 1
				return true
			}
		}
	}
	return false
}

func (s *state) match(clique []*group, t *topology, wanted demand) []shortage {
	m := matching{holder: make([]int, len(t.values)), visited: make([]bool, len(clique))}
	needs := make(counts, len(clique))
	for i, g := range clique {
		domains, outside := t.byDomain(s.capacity(g, wanted[g.id]))
		each := 1
		if g.antiAffinityTo(g, t) == nil && len(domains) > 0 {
			each = max(slices.Max(domains), 1)
		}
		m.capacity = append(m.capacity, domains)
		needs[i] = (max(wanted[g.id]-outside, 0) + each - 1) / each
	}
	for i := range clique {
		for range needs[i] {
			if clear(m.visited); !s.clock.allows(len(t.values)) {
				return nil
			} else if !m.claim(i) {
				return []shortage{m.explain(clique, needs, t)}
			}
		}
	}
	return nil
}
