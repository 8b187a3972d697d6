package solver

import (
	"maps"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/plan/cluster"
)

// This file finds the ways in which a pod and its volume can end up apart.

// strandedInTime is strandedByVolumes for the whole change. Without a claim there is no question to run out of time on.
func (p *planner) strandedInTime(s *state) diag.List {
	if !slices.ContainsFunc(s.groups, func(g *group) bool { return g.stored == nil && len(g.volumes) > 0 }) {
		return nil
	}
	return p.ask("the reach of the new pods' volumes", func() diag.List { return p.strandedByVolumes(s, s.workloads) })
}

// strandedByVolumes reports the new pods that may land apart from their volumes. The state is that after the change.
func (p *planner) strandedByVolumes(s *state, workloads []*workload) (found diag.List) {
	reported := map[*claim]bool{}
	for _, w := range workloads {
		if !w.Applied || podsOf(w.current.groups) == 0 || !p.allows(len(w.current.groups[0].volumes)*len(s.nodes)) {
			continue
		}
		found.Add(p.madeElsewhere(s, w.current)...)
		for _, g := range w.current.groups {
			if g.placed == 0 || !slices.ContainsFunc(g.volumes, func(v volume) bool { return v.Access == cluster.OneNode && v.isMounted() && v.users.total > 1 }) {
				continue
			}
			last := removal(g)[:1]
			s.replay(last)
			v, node := s.wrongNode(g)
			s.undo(last)
			if v != nil && !reported[v.users] {
				reported[v.users] = true
				found.Add(code.DeadEnd.Warning(v.At, "%d pods mount the claim %s, which is ReadWriteOnce, and the scheduler does not keep them on one node: a pod of %s on %s would never start",
					v.users.total, v.Claim, g.Workload, s.nodes[node].Name).WithHelp(ownClaims + ", use a ReadWriteMany volume, or require the pods to share a node"))
			}
		}
	}
	return found
}

// wrongNode returns a node that the scheduler may choose for the group's next pod, though a volume is attached to another.
func (s *state) wrongNode(g *group) (*volume, int) {
	i := slices.IndexFunc(g.volumes, func(v volume) bool { return v.Access == cluster.OneNode && v.isMounted() })
	if i < 0 {
		return nil, -1
	}
	users := g.volumes[i].users
	holder := slices.IndexFunc(users.domain, func(d int32) bool { return users.pods[d] > 0 })
	defer s.hold(g, holder, func(v *volume) bool { return v.users == users })()
	for node, reasons := range s.rejections(g) {
		if len(reasons) > 0 && !slices.ContainsFunc(reasons, func(why reason) bool { return why.kind != attachedElsewhere }) && s.nodes[node].Pool == "" {
			return reasons[0].volume, node
		}
	}
	return nil, -1
}

// madeElsewhere tries the disks that are made without regard to their pods in each domain where that may happen.
func (p *planner) madeElsewhere(s *state, r *revision) diag.List {
	isImmediate := func(v *volume) bool { return v.Immediate && s.diskDomains(v) != nil }
	groups := xslices.Filter(r.groups, func(g *group) bool {
		return g.placed > 0 && slices.ContainsFunc(g.volumes, func(v volume) bool { return isImmediate(&v) })
	})
	if len(groups) == 0 {
		return nil
	}
	volumes := xslices.Filter(groups[0].volumes, func(v volume) bool { return isImmediate(&v) })
	v, t := &volumes[0], s.diskDomains(&volumes[0])
	var samples []int // a node of each domain in which the disk may be made
	for d, nodes := range t.nodes {
		if i := slices.IndexFunc(nodes, func(node int32) bool { return checkReach(volumes[:1], int(node), stop) && s.nodes[node].Pool == "" }); i >= 0 && (v.stock == nil || v.Stock.Free[d] > 0) {
			samples = append(samples, int(nodes[i]))
		}
	}
	if len(samples) < 2 {
		return nil
	}
	warn := func(outcome string) diag.List {
		return diag.List{code.DeadEnd.Warning(v.At, "the volume of the claim %s is chosen without regard to its pod, as the binding mode is Immediate: %s", v.Claim, outcome).
			WithHelp("use a StorageClass with volumeBindingMode: WaitForFirstConsumer")}
	}
	if len(volumes) > 1 {
		return warn("it may lie apart from that of " + volumes[1].Claim + ", and then no node reaches both")
	}
	wanted := demand{}
	for _, g := range groups {
		wanted[g.id] = g.placed
	}
	if v.stock != nil { // the domain may have no volume for the others
		groups, wanted = groups[:1], wanted.only(groups[:1])
		wanted[groups[0].id] = 1
	}
	gone := removal(groups...)[:wanted.sum()]
	s.replay(gone)
	defer s.undo(gone)
	const tries = 16
	samples = moveFirst(samples, func(node int) bool { return !groups[0].usable.has[node] })
	samples = samples[:min(len(samples), tries)]
	domain := func(node int) string { return t.values[t.domain[node]] }
	for _, node := range samples {
		if s.strands(groups, wanted, node, node, isImmediate) {
			return warn("in " + domain(node) + " it leaves a pod of " + r.String() + " with no node")
		}
	}
	for i, node := range samples {
		if other := samples[(i+1)%len(samples)]; wanted.sum() > 1 && len(r.Volumes.Own) > 0 && v.users == nil && s.strands(groups, wanted, node, other, isImmediate) {
			return warn("in " + domain(node) + ", with the others in " + domain(other) + ", it leaves a pod of " + r.String() + " with no node")
		}
	}
	return nil
}

// strands reports whether a pod is left over if the first one's disks are made by one node, and the others' by another.
func (s *state) strands(groups []*group, wanted demand, first, rest int, which func(*volume) bool) bool {
	one, others := demand{}, maps.Clone(wanted)
	one[groups[0].id] = 1
	release := s.hold(groups[0], first, which)
	steps, _ := s.greedy(groups[:1], one, scoring{})
	release()
	defer s.undo(steps)
	others[groups[0].id] -= len(steps)
	for _, g := range groups {
		defer s.hold(g, rest, which)()
	}
	_, left := s.tryGreedy(groups, others, scoring{})
	return left.sum() > 0
}
