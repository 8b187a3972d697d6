package conflict

import (
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// link is a pod in a chain. It stays valid after the search has moved on.
type link struct {
	pod              *pod
	depth            int
	key              string       // the topology key that ties it to the link before
	previousMayHit   *link        // the nearest link before it whose pod has mayHitAntiAffinity
	wideTies         []*link      // for each topology key wider than a node, the latest link that it ties
	inherited, nodes selector.Set // where it may run, before and after its own node affinity

	anchors  selector.Labels // under which its anti-affinity is indexed
	shadowed int             // the entry of chain.latest that it replaced
}

// sharedSince returns the depth from which on every pod shares l's domain of the key.
func (l *link) sharedSince(key string) (depth int) {
	for _, tie := range l.wideTies {
		if !kube.Within(tie.key, key) {
			depth = max(depth, tie.depth)
		}
	}
	return depth
}

// chain is the links so far, indexed by label so that a new link costs the same however long the chain is.
type chain struct {
	links    []*link
	byLabel  map[selector.Label][]*link
	byAnchor map[selector.Label][]antiAffinityTerm // that could select a pod with the label
	latest   map[*pod]int                          // 1 + the depth of a pod's latest link
}

type antiAffinityTerm struct {
	*link
	term *constraint
}

func (c *chain) nextLink(p *pod, key string, budget selector.Budget) *link {
	if len(c.links) == 0 {
		return &link{pod: p, inherited: selector.All()}
	}
	last := c.links[len(c.links)-1]
	l := &link{pod: p, key: key, depth: len(c.links), previousMayHit: last.previousMayHit, wideTies: last.wideTies}
	l.inherited = nodesInSameDomain(last.nodes, key, budget)
	if last.pod.mayHitAntiAffinity {
		l.previousMayHit = last
	}
	if !kube.Within(key, "") {
		others := xslices.Filter(l.wideTies, func(tie *link) bool { return tie.key != key })
		l.wideTies = append(others, l)
	}
	return l
}

func (c *chain) push(l *link, antiAffinity []*constraint) {
	c.links = append(c.links, l)
	l.shadowed = c.latest[l.pod]
	c.latest[l.pod] = l.depth + 1
	for _, label := range l.pod.indexLabels {
		c.byLabel[label] = append(c.byLabel[label], l)
	}
	for _, term := range antiAffinity {
		for _, anchor := range anchorsOf(term) {
			l.anchors = append(l.anchors, anchor)
			c.byAnchor[anchor] = append(c.byAnchor[anchor], antiAffinityTerm{l, term})
		}
	}
}

func (c *chain) pop() {
	l := c.links[len(c.links)-1]
	c.links = c.links[:l.depth]
	c.latest[l.pod] = l.shadowed
	for _, label := range l.pod.indexLabels {
		c.byLabel[label] = c.byLabel[label][:len(c.byLabel[label])-1]
	}
	for _, anchor := range l.anchors {
		c.byAnchor[anchor] = c.byAnchor[anchor][:len(c.byAnchor[anchor])-1]
	}
}

// nodesInSameDomain returns the nodes that may share a domain of the key with one of the given nodes.
func nodesInSameDomain(nodes selector.Set, key string, budget selector.Budget) selector.Set {
	if nodes.IsAll() || kube.Within(key, "") {
		return nodes
	}
	shared := make([]selector.Set, len(nodes))
	for i, t := range nodes {
		shared[i] = selector.Set{xslices.Filter(t, func(r selector.Req) bool { return kube.Within(key, r.Key) })}
	}
	union, err := budget.Or(shared...)
	if err != nil {
		return selector.All()
	}
	return union
}
