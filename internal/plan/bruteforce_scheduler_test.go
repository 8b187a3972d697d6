package plan_test

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

func (c bruteCluster) judge(s bruteState) *bruteForce {
	b := &bruteForce{nodes: c.nodes}
	for _, p := range s.pods {
		if p.node != noNode {
			b.placed = append(b.placed, seated{c.pod(p), &c.nodes[p.node]})
		}
	}
	return b
}

func (c bruteCluster) passes(s bruteState, b *bruteForce, p brutePod, node int) bool {
	_, mounts := c.diskOn(s, p, node)
	return mounts && b.admits(c.pod(p), &c.nodes[node])
}

func (c bruteCluster) bind(s bruteState, p brutePod, node int) bruteState {
	if c.hasClaim(p) {
		s.disks[p.owner][p.slot], _ = c.diskOn(s, p, node)
	}
	s = s.without(p)
	p.node = node
	return s.with(p)
}

// schedulerSteps binds any pending pod to any node that passes the filters. Only a pod that has none may preempt.
func (c bruteCluster) schedulerSteps(s bruteState) (next []bruteState) {
	b := c.judge(s)
	for _, p := range slices.Compact(bruteFilter(s.pods, func(p brutePod) bool { return p.node == noNode })) {
		before := len(next)
		for node := range c.nodes {
			if c.passes(s, b, p, node) {
				next = append(next, c.bind(s, p, node))
			}
		}
		if len(next) > before || !c.preempts || *c.pod(p).Spec.PreemptionPolicy == corev1.PreemptNever {
			continue
		}
		for node := range c.nodes {
			if b.findsPartners(c.pod(p), &c.nodes[node]) { // the scheduler takes it that no eviction brings a partner
				next = append(next, c.preemptions(s, p, node)...)
			}
		}
	}
	return next
}

// preemptions evicts each set of lower pods from a node that lets a pod in, and from which none can be spared.
func (c bruteCluster) preemptions(s bruteState, p brutePod, node int) (next []bruteState) {
	lower := bruteFilter(s.pods, func(other brutePod) bool {
		return other.node == node && *c.pod(other).Spec.Priority < *c.pod(p).Spec.Priority
	})
	if bare := s.without(lower...); !c.passes(bare, c.judge(bare), p, node) {
		return nil
	}
	var enough []int
	for set := range 1 << len(lower) {
		if slices.ContainsFunc(enough, func(fewer int) bool { return set&fewer == fewer }) {
			continue
		}
		after := s
		for i, victim := range lower {
			if set>>i&1 == 1 {
				after = after.without(victim)
			}
		}
		if c.passes(after, c.judge(after), p, node) {
			enough, next = append(enough, set), append(next, c.bind(after, p, node))
		}
	}
	return next
}
