package plan_test

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

type bruteWorkload struct {
	kind, name string
	templates  []*corev1.Pod // by revision; the controller works toward the last
	replicas   int
	claims     bool // a StatefulSet has a claim template, and the pods of a Deployment share a claim
	absent     bool // it has not been created yet

	recreate           bool
	surge, unavailable intstr.IntOrString
	parallel           bool
	partition          int
}

func (w bruteWorkload) revision() int { return len(w.templates) - 1 }

// outdated reports whether the controller means to replace a pod.
func (w bruteWorkload) outdated(p brutePod) bool {
	return p.revision != w.revision() && (w.kind != "StatefulSet" || p.slot >= w.partition)
}

func bruteShare(amount intstr.IntOrString, total int, roundUp bool) int {
	n, _ := intstr.GetScaledValueFromIntOrPercent(&amount, total, roundUp) // the amounts are the tests' own
	return n
}

func bruteStarted(pods []brutePod) int {
	return len(bruteFilter(pods, func(p brutePod) bool { return p.started }))
}

func (c bruteCluster) done(s bruteState, w int) bool {
	own, pods := c.workloads[w], s.of(w)
	if bruteStarted(pods) < len(pods) || slices.ContainsFunc(pods, own.outdated) {
		return false
	}
	switch {
	case own.absent:
		return true
	case own.kind == "DaemonSet":
		return len(pods) == c.daemons(w)
	case own.kind == "StatefulSet":
		return len(pods) == own.replicas && !slices.ContainsFunc(pods, func(p brutePod) bool { return p.slot >= own.replicas })
	}
	return len(pods) == own.replicas
}

func (c bruteCluster) controllerSteps(s bruteState, w int) []bruteState {
	switch own := c.workloads[w]; {
	case own.absent:
		return nil
	case own.kind == "DaemonSet":
		return c.daemonSetSteps(s, w)
	case own.kind == "StatefulSet":
		return c.statefulSetSteps(s, w)
	}
	return c.deploymentSteps(s, w)
}

// create adds a pod with no node, unless the API server refuses it.
func (c bruteCluster) create(s bruteState, w, revision, slot int) []bruteState {
	p := brutePod{owner: w, revision: revision, slot: slot, node: noNode}
	if c.refuses(s, p) {
		return nil
	}
	return []bruteState{s.with(p)}
}

func deleteAnyOf(s bruteState, pods []brutePod) (next []bruteState) {
	for _, p := range pods {
		next = append(next, s.without(p))
	}
	return next
}

// replicaSetSteps leaves it open which pod goes, except that those that have not started go first.
func (c bruteCluster) replicaSetSteps(s bruteState, w, revision, size int) (next []bruteState, pods []brutePod) {
	pods = bruteFilter(s.of(w), func(p brutePod) bool { return p.revision == revision })
	switch {
	case len(pods) < size:
		next = c.create(s, w, revision, 0)
	case len(pods) > size:
		first := bruteFilter(pods, func(p brutePod) bool { return p.node == noNode })
		if len(first) == 0 {
			first = bruteFilter(pods, func(p brutePod) bool { return !p.started || bruteStarted(pods) == len(pods) })
		}
		next = deleteAnyOf(s, first)
	}
	return next, pods
}

func (c bruteCluster) deploymentSteps(s bruteState, w int) []bruteState {
	own, size := c.workloads[w], s.sizes[w]
	next, current := c.replicaSetSteps(s, w, own.revision(), size.current)
	more, old := c.replicaSetSteps(s, w, own.revision()-1, size.old)
	next = append(next, more...)
	if len(old) > size.old || len(current) > size.current {
		return next
	}
	surge, unavailable := bruteShare(own.surge, own.replicas, true), bruteShare(own.unavailable, own.replicas, false)
	if surge == 0 && unavailable == 0 {
		unavailable = 1
	}
	needed := max(own.replicas-unavailable, 0)
	room := min(own.replicas+surge-size.old-size.current, own.replicas-size.current)
	spare := size.old + bruteStarted(current) - needed
	switch {
	case own.recreate && size.old > 0:
		size.old = 0
	case own.recreate:
		size.current = own.replicas
	case room > 0:
		size.current += room
	case spare > 0:
		size.old -= min(spare, size.old-bruteStarted(old))
		size.old -= min(size.old, max(bruteStarted(old)+bruteStarted(current)-needed, 0))
	}
	if size != s.sizes[w] {
		s.sizes[w] = size
		next = append(next, s)
	}
	return next
}

func (c bruteCluster) statefulSetSteps(s bruteState, w int) (next []bruteState) {
	own := c.workloads[w]
	var pods [bruteReplicas]*brutePod
	for _, p := range s.of(w) {
		pods[p.slot] = &p
	}
	for ordinal, p := range pods[:own.replicas] {
		if p == nil {
			next = append(next, c.create(s, w, own.revision()-bruteBit(ordinal < own.partition), ordinal)...)
		}
		if !own.parallel && (p == nil || !p.started) {
			return next
		}
	}
	for ordinal := bruteReplicas - 1; ordinal >= own.replicas; ordinal-- {
		if p := pods[ordinal]; p != nil {
			if next = append(next, s.without(*p)); !own.parallel {
				return next
			}
		}
	}
	for ordinal := own.replicas - 1; ordinal >= own.partition; ordinal-- {
		if p := pods[ordinal]; p != nil && own.outdated(*p) {
			return append(next, s.without(*p))
		} else if p == nil || !p.started {
			break
		}
	}
	return next
}

func (c bruteCluster) wantsDaemon(w, node int) bool {
	template := c.workloads[w].templates[c.workloads[w].revision()]
	return bruteSelects(template, &c.nodes[node]) && bruteTolerates(template, c.nodes[node].Spec.Taints)
}

func (c bruteCluster) daemons(w int) (n int) {
	for node := range c.nodes {
		n += bruteBit(c.wantsDaemon(w, node))
	}
	return n
}

func (c bruteCluster) daemonSetSteps(s bruteState, w int) (next []bruteState) {
	own := c.workloads[w]
	surge, unavailable := bruteShare(own.surge, c.daemons(w), true), bruteShare(own.unavailable, c.daemons(w), true)
	var waiting []brutePod // old pods that run, with no new one beside them
	busy := 0              // nodes that count against the surge, or else as unavailable
	for node := range c.nodes {
		here := bruteFilter(s.of(w), func(p brutePod) bool { return p.slot == node })
		old := bruteFilter(here, own.outdated)
		switch {
		case !c.wantsDaemon(w, node):
			next = append(next, deleteAnyOf(s, here)...)
		case len(here) == 0:
			next = append(next, c.create(s, w, own.revision(), node)...)
			busy += bruteBit(surge == 0)
		case len(old) == 0:
			busy += bruteBit(surge == 0 && !here[0].started)
		case len(here) == 2 && bruteStarted(old) == 1 && bruteStarted(here) == 1:
			busy++
		case len(here) == 1 && here[0].started:
			waiting = append(waiting, old[0])
		case len(here) == 1 && surge > 0:
			next = append(next, c.create(s, w, own.revision(), node)...)
		default:
			next = append(next, s.without(old[0]))
			busy += bruteBit(surge == 0)
		}
	}
	for _, p := range waiting {
		if busy < surge {
			next = append(next, c.create(s, w, own.revision(), p.slot)...)
		} else if surge == 0 && busy < unavailable {
			next = append(next, s.without(p))
		}
	}
	return next
}

// applied returns the state just after a Deployment has been changed. If its count and its template both change, the
// controller scales the old ReplicaSet first.
func (c bruteCluster) applied(s bruteState, w int, updated bool) bruteState {
	s.sizes[w].old, s.sizes[w].current = 0, c.workloads[w].replicas
	if updated {
		s.sizes[w].old, s.sizes[w].current = c.workloads[w].replicas, 0
	}
	return s
}

// cleared returns the state without the pods that are to be replaced. From there a run only has to place pods.
func (c bruteCluster) cleared(s bruteState) bruteState {
	for w, own := range c.workloads {
		s = c.applied(s.without(bruteFilter(s.of(w), own.outdated)...), w, false)
	}
	return s
}

// updatedAgain returns the start of an update that changes nothing but its revision.
func (c bruteCluster) updatedAgain(s bruteState, w int) (bruteCluster, bruteState) {
	return c.edited(func(c *bruteCluster) {
		own := &c.workloads[w]
		own.templates = append(slices.Clip(own.templates), own.templates[own.revision()])
	}), c.applied(c.later(s), w, true)
}
