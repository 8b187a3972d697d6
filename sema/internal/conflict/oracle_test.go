package conflict_test

import (
	"math/bits"
	"slices"
	"strings"
)

// The oracle shares nothing with the prover. It creates pods on a small cluster in every order, by the rules of
// the scheduler's filters, and knows nothing of chains.

const mostPods = 6

// cluster is the pods on each node: two zones, each with a rack of ssd nodes and a rack of hdd nodes.
type cluster [4 * rack]kinds

const rack = 3

func zoneOf(node int) string { return [...]string{"x", "y"}[node/(2*rack)] }
func diskOf(node int) string { return [...]string{"ssd", "hdd"}[node/rack%2] }

func (c *cluster) around(node int, perZone bool) (found kinds) {
	if !perZone {
		return c[node]
	}
	for _, pods := range c[node/(2*rack)*2*rack:][:2*rack] {
		found |= pods
	}
	return found
}

// fits is the scheduler's filter.
func (c *cluster) fits(rules []rule, kind, node int) bool {
	partners, ignored := allKinds, kinds(0) // that match every affinity term
	for i := range rules {
		r := &rules[i]
		if r.relation == "^" {
			for holders := c.around(node, r.perZone) & r.primary; holders != 0; holders &= holders - 1 {
				if r.partners[bits.TrailingZeros16(uint16(holders))].has(kind) {
					return false
				}
			}
		}
		switch {
		case !r.primary.has(kind):
		case r.relation == "@" && !r.allowsNode(node),
			r.relation == "^" && c.around(node, r.perZone)&r.partners[kind] != 0,
			r.relation == "max" && c.countedWith(rules, r, kind, node) > r.most:
			return false
		case r.relation == "&":
			partners &= r.partners[kind]
			ignored |= r.ignored[kind]
		}
	}
	if partners.has(kind) && c.all()&partners == 0 {
		return true // the first of its kind
	}
	for i := range rules {
		if r := &rules[i]; r.relation == "&" && r.primary.has(kind) && c.around(node, r.perZone)&partners&^ignored == 0 {
			return false
		}
	}
	return true
}

func (c *cluster) all() kinds { return c.around(0, true) | c.around(2*rack, true) }

func (r *rule) allowsNode(node int) bool {
	return strings.Contains(r.target, "disk:"+diskOf(node)) || strings.Contains(r.target, "zone:"+zoneOf(node))
}

// countedWith returns how many pods a "max" counts in a node's domain once the pod is there. It leaves out the nodes
// that the pod's node rules forbid.
func (c *cluster) countedWith(rules []rule, limit *rule, kind, node int) (pods int) {
	for other := range c {
		forbids := func(r rule) bool { return r.relation == "@" && r.primary.has(kind) && !r.allowsNode(other) }
		if c[other] != 0 && (other == node || limit.perZone && zoneOf(other) == zoneOf(node)) && !slices.ContainsFunc(rules, forbids) {
			pods += (c[other] & limit.partners[kind]).size()
		}
	}
	return pods + (limit.partners[kind] & (1 << kind)).size()
}

func (k kinds) size() int { return bits.OnesCount16(uint16(k)) }

type move struct{ kind, node int }

// witness returns a shortest order of creation that ends in so many replicas of the goal, or nil if there is none.
func witness(rules []rule, goal, replicas int) []move {
	return explore(rules, 1<<goal, mostPods, func(c *cluster) bool { return c.count(goal)+1 == replicas })
}

// witnessOfSet is witness for so many different pods of a set, with a few others to help.
func witnessOfSet(rules []rule, goal kinds, pods int) []move {
	return explore(rules, goal, min(pods+3, 5), func(c *cluster) bool { return (c.all()&goal).size()+1 == pods })
}

// explore creates up to so many pods in every order, until a pod of the goal fits a cluster that lacks only one.
func explore(rules []rule, goal kinds, most int, lacksOne func(*cluster) bool) []move {
	type state struct {
		cluster
		moves []move
	}
	disks := slices.ContainsFunc(rules, func(r rule) bool { return strings.HasPrefix(r.target, "disk:") })
	wanted, seen := wantedFor(rules, goal), map[cluster]bool{}
	for queue := []state{{}}; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		for kind := range mostKinds {
			last := goal.has(kind) && (goal.size() == 1 || !s.all().has(kind)) && lacksOne(&s.cluster)
			if !wanted.has(kind) || !last && len(s.moves)+1 == most {
				continue
			}
			for node := range s.cluster {
				if !disks && diskOf(node) == "hdd" || !s.fits(rules, kind, node) {
					continue
				}
				if last {
					return append(s.moves, move{kind, node})
				}
				next := s.cluster
				next[node] |= 1 << kind
				if id := next.sorted(); !seen[id] {
					seen[id], queue = true, append(queue, state{next, append(slices.Clip(s.moves), move{kind, node})})
				}
			}
		}
	}
	return nil
}

func (c *cluster) count(kind int) (nodes int) {
	for _, pods := range c {
		if pods.has(kind) {
			nodes++
		}
	}
	return nodes
}

// sorted is the same for clusters that differ only in the names of like nodes.
func (c *cluster) sorted() cluster {
	id := *c
	for nodes := range slices.Chunk(id[:], rack) {
		slices.Sort(nodes)
	}
	return id
}

// wantedFor returns the goal and whatever it asks for, at any depth. No filter is passed thanks to another pod.
func wantedFor(rules []rule, goal kinds) kinds {
	wanted := goal
	for range mostPods {
		for _, r := range rules {
			for kind := range mostKinds {
				if r.relation == "&" && (r.primary & wanted).has(kind) {
					wanted |= r.partners[kind] &^ r.ignored[kind]
				}
			}
		}
	}
	return wanted
}

// stuck returns the pods that some rule is about and that can never be placed.
func stuck(rules []rule) (found kinds) {
	for kind := range len(names) {
		if slices.ContainsFunc(rules, func(r rule) bool { return r.primary.has(kind) }) && witness(rules, kind, 1) == nil {
			found |= 1 << kind
		}
	}
	return found
}
