package solver

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/spell"
)

// This file holds the counting proofs about what several groups share: resources, and domains.

// resourceShortages takes each set of nodes that some group is confined to, and all the groups confined to it.
func (s *state) resourceShortages(groups []*group, capacity []counts, wanted counts) []shortage {
	sets := make([]*big.Int, len(s.groups))
	all, seen := new(big.Int), map[string]bool{}
	var distinct []*big.Int
	for _, g := range groups {
		words := make([]big.Word, len(s.nodes)/bits.UintSize+1)
		for node, room := range capacity[g.id] {
			if room > 0 {
				words[node/bits.UintSize] |= 1 << (node % bits.UintSize)
			}
		}
		set := new(big.Int).SetBits(words)
		if sets[g.id] = set; !seen[string(set.Bytes())] {
			seen[string(set.Bytes())], distinct = true, append(distinct, set)
		}
		all.Or(all, set)
	}
	outside := new(big.Int)
	for _, set := range append(distinct, all) {
		confined := slices.DeleteFunc(slices.Clone(groups), func(g *group) bool { return outside.AndNot(sets[g.id], set).Sign() != 0 })
		var nodes []int
		for node := range s.nodes {
			if set.Bit(node) == 1 {
				nodes = append(nodes, node)
			}
		}
		for r := range s.resources {
			if proof, short := s.resourceShortage(r, confined, nodes, wanted); short {
				return []shortage{proof}
			}
		}
	}
	return nil
}

// resourceShortage compares the sums, and then counts the large pods: a node holds only so many of each size.
func (s *state) resourceShortage(r int, groups []*group, nodes []int, wanted counts) (shortage, bool) {
	groups = slices.DeleteFunc(slices.Clone(groups), func(g *group) bool { return g.requests[r] == 0 })
	slices.SortStableFunc(groups, func(a, b *group) int { return int(min(max(b.requests[r]-a.requests[r], -1), 1)) })
	name, where := s.resources[r], spell.Count(len(nodes), "node")+" that they may use"
	asked, free := 0.0, 0.0 // sums of bytes can overflow; the margin below covers the rounding
	for _, node := range nodes {
		free += float64(max(s.free[node][r], 0))
	}
	pods := 0
	for i, g := range groups {
		asked, pods = asked+float64(g.requests[r])*float64(wanted[g.id]), pods+wanted[g.id]
		if i+1 < len(groups) && groups[i+1].requests[r] == g.requests[r] {
			continue
		}
		slots := 0
		for _, node := range nodes {
			if slots += int(min(max(s.free[node][r], 0)/g.requests[r], int64(pods))); slots >= pods {
				break
			}
		}
		switch some := groups[:i+1]; {
		case name == corev1.ResourcePods && slots < pods:
			return requestsOf(some, r, name, "%s need room for %d pods, and the %s have room for %d", names(some), pods, where, slots), true
		case asked > free*(1+1e-12):
			return requestsOf(some, r, name, "%s request %s of %s in all, and the %s have %s free", names(some), amount(name, asked), name, where, amount(name, free)), true
		case slots < pods:
			return requestsOf(some, r, name, "%d pods of %s each request %s of %s or more, and the %s have room for %d such pods",
				pods, names(some), amount(name, float64(g.requests[r])), name, where, slots), true
		}
	}
	return shortage{}, false
}

func requestsOf(groups []*group, r int, name corev1.ResourceName, format string, args ...any) shortage {
	proof := shortage{groups: groups, text: fmt.Sprintf(format, args...), help: "add nodes, or lower the requests or the replicas"}
	for _, g := range groups {
		proof.causes = append(proof.causes, g.requestLine(name, g.requests[r]))
	}
	return proof
}

func (g *group) requestLine(name corev1.ResourceName, each int64) diag.Related {
	if name == corev1.ResourcePods || g.RequestsAt.Source == nil {
		return diag.Related{Span: g.At, Message: g.String()}
	}
	return diag.Related{Span: g.RequestsAt, Message: fmt.Sprintf("each %s pod requests %s of %s", g.Name, amount(name, float64(each)), name)}
}

func amount(name corev1.ResourceName, value float64) string {
	n := int64(min(value, math.MaxInt64/2))
	switch {
	case name == corev1.ResourceCPU:
		return resource.NewMilliQuantity(n, resource.DecimalSI).String()
	case n >= 1<<20 && n%(1<<20) != 0:
		return fmt.Sprintf("%.1fMi", value/(1<<20))
	}
	return resource.NewQuantity(n, resource.BinarySI).String()
}

// domainShortages looks for groups that all avoid each other. Each needs domains of its own, which is a matching.
func (s *state) domainShortages(groups []*group, capacity []counts, wanted counts) []shortage {
	tried := map[*counter]bool{}
	for _, seed := range groups {
		for _, c := range seed.antiAffinity {
			if tried[c] {
				continue
			}
			clique := cliqueOf(seed, c.topology, wanted)
			for _, g := range clique {
				for _, own := range g.antiAffinity {
					tried[own] = tried[own] || own.topology == c.topology && (g == seed || len(own.members) <= len(clique))
				}
			}
			if proof, short := match(clique, c.topology, capacity, wanted); short {
				return []shortage{proof}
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

// cliqueOf grows a set of groups that avoid each other, the neediest first.
func cliqueOf(seed *group, t *topology, wanted counts) []*group {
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

// claim finds one more domain for a member, moving others on if need be.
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

func match(clique []*group, t *topology, capacity []counts, wanted counts) (shortage, bool) {
	if len(clique) < 2 {
		return shortage{}, false
	}
	m := matching{holder: make([]int, len(t.values)), visited: make([]bool, len(clique))}
	needs := make(counts, len(clique))
	for i, g := range clique {
		domains, outside := t.byDomain(capacity[g.id])
		each := 1
		if g.antiAffinityTo(g, t) == nil && len(domains) > 0 {
			each = max(slices.Max(domains), 1)
		}
		m.capacity, needs[i] = append(m.capacity, domains), (max(wanted[g.id]-outside, 0)+each-1)/each
	}
	for i := range clique {
		for range needs[i] {
			if clear(m.visited); !m.claim(i) {
				return m.explain(clique, needs, t), true // those that it visited want more domains than they can reach
			}
		}
	}
	return shortage{}, false
}
