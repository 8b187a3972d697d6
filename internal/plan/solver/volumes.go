package solver

import (
	"cmp"
	"slices"

	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/plan/cluster"
)

// volume is a claim of a group's pods.
type volume struct {
	cluster.Volume
	users *claim // nil unless it is shared, and keeps its pods together or admits one alone
	stock *stock
	nth   int32 // among the pod's claims on that stock, from 1
}

// claim counts the pods that mount one.
type claim struct {
	*topology
	pods  map[int32]int32 // by domain
	total int32
}

// stock is the static volumes that are left.
type stock struct {
	*topology
	class string
	left  []int32 // by domain
}

type claimID struct{ namespace, name string }

func (s *state) addVolumes(g *group) {
	for _, v := range g.Volumes.Of(g.first) {
		g.volumes = append(g.volumes, volume{Volume: v})
	}
	taken := map[*stock]int32{}
	for i := range g.volumes {
		v := &g.volumes[i]
		if v.Stock != nil {
			v.stock = s.stockOf(v.Stock)
			taken[v.stock]++
			v.nth = taken[v.stock]
		}
		if t := s.bindingOf(v); t != nil && i < len(g.Volumes.Shared) {
			id := claimID{g.Namespace, v.Claim}
			if s.claims[id] == nil {
				s.claims[id] = &claim{topology: t, pods: map[int32]int32{}}
			}
			v.users = s.claims[id]
		}
	}
}

// bindingOf returns the topology of which all the users of a claim must share one domain, if there is one.
func (s *state) bindingOf(v *volume) *topology {
	switch v.Access {
	case cluster.OneNode:
		return s.perNode()
	case cluster.OnePod:
		return s.partition("")
	case cluster.AnyNodes:
	}
	return s.diskDomains(v)
}

// diskDomains returns the topology in one of whose domains the disk of an unbound claim will lie, or nil.
func (s *state) diskDomains(v *volume) *topology {
	switch {
	case v.stock != nil:
		return v.stock.topology
	case v.TiedTo != "":
		return s.partition(v.TiedTo)
	}
	return nil
}

func (s *state) stockOf(of *cluster.Stock) *stock {
	if s.stocks[of] == nil {
		t := &topology{key: selector.NameField, domain: of.Domain, values: make([]string, len(of.Free)), nodes: make([][]int32, len(of.Free))}
		for node := range s.nodes {
			if node >= len(of.Domain) { // one that a fix adds
				t.domain = append(slices.Clip(t.domain), -1)
			}
			if d := t.domain[node]; d >= 0 {
				t.values[d], t.nodes[d] = cmp.Or(t.values[d], s.nodes[node].Name), append(t.nodes[d], int32(node))
			}
		}
		s.stocks[of] = &stock{t, of.Class, slices.Clone(of.Free)}
	}
	return s.stocks[of]
}

// use counts a pod that mounts the claim on a node, or with -1 one that ceases to.
func (v *volume) use(node int, by int32) {
	if u := v.users; u != nil {
		u.pods[u.domain[node]] += by
		if u.total += by; max(u.total, u.total-by) > 1 { // only the first takes a volume
			return
		}
	}
	if v.stock != nil && v.stock.domain[node] >= 0 {
		v.stock.left[v.stock.domain[node]] -= by
	}
}

func (v *volume) isMounted() bool { return v.users != nil && v.users.total > 0 }

// obstacle is the filter of a claim that depends on the pods that are placed.
func (v *volume) obstacle(node int) reasonKind {
	switch {
	case !v.isMounted():
		if v.stock != nil && v.stock.at(node) < v.nth {
			return outOfStock
		}
	case v.Access == cluster.OnePod:
		return claimInUse
	case v.users.pods[v.users.domain[node]] > 0:
	case v.Access == cluster.OneNode:
		return attachedElsewhere
	default:
		return tiedElsewhere
	}
	return noReason
}

func (s *stock) at(node int) int32 {
	if d := s.domain[node]; d >= 0 {
		return s.left[d]
	}
	return 0
}

// checkReach is the filter of the volumes' node affinity. No volume is known to reach a node that a fix adds.
func checkReach(volumes []volume, node int, yield func(reason) bool) bool {
	for i, v := range volumes {
		if v.Reach != nil && (node >= len(v.Reach.Nodes) || !v.Reach.Nodes[node]) && !yield(reason{kind: outOfReach, volume: &volumes[i]}) {
			return false
		}
	}
	return true
}

type narrowing struct {
	*nodeSet
	*cluster.Reach
}

// withinReach returns the nodes of a set that pass checkReach.
func (s *state) withinReach(set *nodeSet, volumes []volume) *nodeSet {
	for i, v := range volumes {
		if v.Reach == nil {
			continue
		}
		id := narrowing{set, v.Reach}
		if s.narrowed[id] == nil {
			s.narrowed[id] = newNodeSet(len(s.nodes), func(node int) bool { return id.has[node] && checkReach(volumes[i:i+1], node, stop) })
		}
		set = s.narrowed[id]
	}
	return set
}

type domainID struct {
	*topology
	number int32
}

// hold makes the disks of a group's unbound claims, those that pass a test, where a pod on the node would have them.
// It returns the function that undoes this.
func (s *state) hold(g *group, node int, which func(*volume) bool) (release func()) {
	volumes, usable := g.volumes, g.usable
	g.volumes = slices.Clone(volumes)
	for i := range g.volumes {
		v := &g.volumes[i]
		t := s.diskDomains(v)
		if t == nil || t.domain[node] < 0 || !which(v) {
			continue
		}
		id := domainID{t, t.domain[node]}
		if s.reaches[id] == nil {
			s.reaches[id] = cluster.ReachOf(t.domain, id.number, t.values[id.number])
		}
		v.Reach = s.reaches[id]
	}
	g.usable = s.withinReach(usable, g.volumes)
	return func() { g.volumes, g.usable = volumes, usable }
}

// outlivesPod reports whether the next pod of a replica gets the same volume.
func (v *volume) outlivesPod() bool { return !v.Ephemeral }
