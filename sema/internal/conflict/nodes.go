package conflict

import (
	"slices"

	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// confine returns those of the nodes that p's node rules allow.
func (s *search) confine(nodes selector.Set, p *pod) selector.Set {
	if s.cured[p] != nil {
		return nodes
	}
	return s.within(nodes, s.holding(p.on))
}

// within narrows the nodes by each rule. It leaves out one that multiplies too far, which can only hide a conflict.
func (w *world) within(nodes selector.Set, nodeRules []*demand) selector.Set {
	for _, d := range nodeRules {
		if both, err := w.algebra.And(nodes, d.Selector); err == nil {
			nodes = both
		}
	}
	return nodes
}

// blameNodes walks back from a link that has no node left, and returns the depth at which that is first plain.
func (s *search) blameNodes(l *link) int {
	first := l
	for nodes := s.confine(selector.All(), l.pod); len(nodes) > 0 && first.before != nil; first = first.before {
		s.spend(1)
		nodes = s.confine(carry(nodes, first.key, s.algebra), first.before.pod)
	}
	for _, earlier := range s.links[first.depth:] {
		s.trace.nodes(earlier.pod, s.holding(earlier.pod.on))
	}
	s.trace.nodes(l.pod, s.holding(l.pod.on))
	return first.depth
}

// carry returns what the nodes on one side of a link say about the nodes on the other: the labels of the
// domains that the two share.
func carry(nodes selector.Set, key string, budget selector.Budget) selector.Set {
	if nodes.IsAll() || kube.Within(key, "") {
		return nodes
	}
	shared := make([]selector.Set, len(nodes))
	for i, t := range nodes {
		shared[i] = selector.Set{slices.DeleteFunc(slices.Clone(t), func(r selector.Req) bool { return !kube.Within(key, r.Key) })}
	}
	carried, err := budget.Or(shared...)
	if err != nil {
		return selector.All()
	}
	return carried
}
