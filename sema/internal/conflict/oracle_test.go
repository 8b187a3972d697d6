package conflict_test

import (
	"slices"
	"strings"
)

// The oracle shares nothing with the prover. It creates pods on a small cluster in every order, by the rules of
// the scheduler's filters, and knows nothing of chains.

// kinds is a set of the pods a, b, c and d, one bit each.
type kinds uint8

const (
	names    = "abcd"
	allKinds = kinds(1<<len(names) - 1)
	mostPods = 6
)

var tiers = [len(names)]string{"web", "db", "web", "db"}

func (k kinds) has(kind int) bool { return k&(1<<kind) != 0 }

// rule is a line such as "a, b ^ c per zone" or "a @ disk:ssd".
type rule struct {
	text, relation, target string
	primary, partners      kinds
	perZone                bool
}

func readRule(text string) rule {
	at := strings.IndexAny(text, "&^@")
	r := rule{text: text, relation: text[at : at+1], primary: readKinds(text[:at-1])}
	r.target, r.perZone = strings.CutSuffix(text[at+2:], " per zone")
	r.partners = readKinds(r.target)
	return r
}

func readKinds(list string) (set kinds) {
	for word := range strings.SplitSeq(list, ", ") {
		for kind, name := range strings.Split(names, "") {
			if word == name || word == "app:"+name || word == "tier:"+tiers[kind] {
				set |= 1 << kind
			}
		}
	}
	return set
}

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
	partners := allKinds // that match every affinity term
	for _, r := range rules {
		switch own := r.primary.has(kind); {
		case r.relation == "@" && own && r.target != "disk:"+diskOf(node) && r.target != "zone:"+zoneOf(node),
			r.relation == "^" && own && c.around(node, r.perZone)&r.partners != 0,
			r.relation == "^" && r.partners.has(kind) && c.around(node, r.perZone)&r.primary != 0:
			return false
		case r.relation == "&" && own:
			partners &= r.partners
		}
	}
	if partners.has(kind) && (c.around(0, true)|c.around(2*rack, true))&partners == 0 {
		return true // the first of its kind
	}
	return !slices.ContainsFunc(rules, func(r rule) bool {
		return r.relation == "&" && r.primary.has(kind) && c.around(node, r.perZone)&partners == 0
	})
}

type move struct{ kind, node int }

// witness returns a shortest order of creation that ends in so many replicas of the goal, or nil if there is none.
func witness(rules []rule, goal, replicas int) []move {
	type state struct {
		cluster
		moves []move
	}
	disks := slices.ContainsFunc(rules, func(r rule) bool { return strings.HasPrefix(r.target, "disk:") })
	wanted, seen := wantedFor(rules, goal), map[cluster]bool{}
	for queue := []state{{}}; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		for kind := range len(names) {
			for node := range s.cluster {
				if !wanted.has(kind) || !disks && diskOf(node) == "hdd" || !s.fits(rules, kind, node) {
					continue
				}
				if kind == goal && s.count(goal)+1 == replicas {
					return append(s.moves, move{kind, node})
				}
				next := s.cluster
				next[node] |= 1 << kind
				if id := next.sorted(); !seen[id] && len(s.moves)+1 < mostPods {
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
func wantedFor(rules []rule, goal int) kinds {
	wanted := kinds(1 << goal)
	for range names {
		for _, r := range rules {
			if r.relation == "&" && r.primary&wanted != 0 {
				wanted |= r.partners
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
