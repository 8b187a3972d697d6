package solver

import (
	"fmt"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
)

// This file words the findings about updates that do not finish.

// explainStuck takes a format for the start of its message, with a place for the workload.
func (p *planner) explainStuck(s *state, u stuckUpdate, severity diag.Severity, outlook string) diag.Diagnostic {
	p.crowded, p.isStuck[u.workload] = true, true
	s.replay(u.before)
	defer s.undo(u.before)
	help := p.fixes(s, u)
	s.replay(u.steps)
	defer s.undo(u.steps)
	waiting := append(u.creatable(), u.fresh...)[0]
	var why string
	switch u.strategy {
	case byReplicaSet:
		why = fmt.Sprintf("with %s, maxUnavailable comes to %d and maxSurge to %d, and the next new pod has no node to go to while the old ones run",
			spell.Count(u.Replicas, "replica"), u.unavailable, u.surge)
	case byOrdinal:
		why = fmt.Sprintf("it stops at %s-%d, whose new pod has no node to go to while the old ones run", u.Name, u.Ordinals.Start+waiting.first+waiting.placed)
	case byNode, allAtOnce:
		why = fmt.Sprintf("maxUnavailable comes to %d and maxSurge to %d, and the next new pod cannot start while the old ones run", u.unavailable, u.surge)
	}
	v := s.survey(waiting, func(node int, reasons []reason) bool {
		return waiting.usable.has[node] && !slices.ContainsFunc(reasons, isOccupied)
	})
	proof := shortage{groups: u.fresh, causes: v.blockers(u.workload), help: help}
	d := proof.diagnostic(code.StuckRollout, severity, fmt.Sprintf(outlook, u.Template.Workload)+": "+v.after(why))
	if severity == diag.Error {
		p.fault(d, u.subject())
	}
	return d
}

func isOccupied(why reason) bool { return why.kind == occupied }

// blockers returns what keeps the pod off some node, the constraints of its own workload first.
func (v survey) blockers(w *workload) (causes []diag.Related) {
	for _, why := range moveFirst(v.all, func(why reason) bool {
		return why.counter != nil && why.counter.owner.owner == w && why.kind != noPartner
	}) {
		if cause := v.related(why); cause.Span.Source != nil {
			causes = addCause(causes, cause)
		}
	}
	return causes
}

func (p *planner) explainStall(s *state, u stuckUpdate) diag.Diagnostic {
	s.replay(u.before)
	defer s.undo(u.before)
	v := s.survey(u.fresh[0], nil)
	proof := shortage{groups: u.fresh, causes: v.blockers(u.workload), help: p.fixes(s, u)}
	return proof.diagnostic(code.StuckRollout, diag.Warning, fmt.Sprintf("this update of %s can stall for minutes at each pod: only the old pods' anti-affinity "+
		"keeps the new ones out, and the scheduler does not notice when such a pod has gone", u.Template.Workload))
}

// attachedElsewhere reports each update whose new pod may land on another node than the old one that holds its volume.
func (p *planner) attachedElsewhere(s *state, updates []*update) (found diag.List) {
	for _, u := range updates {
		if v, node := u.wrongNode(s); v != nil && !p.isStuck[u.workload] {
			p.isStuck[u.workload] = true
			which := "this"
			if u.fresh[0] == u.next {
				which = "an"
			}
			found.Add(code.StuckRollout.At(u.severity(), v.At, "%s update of %s can hang: the claim %s is ReadWriteOnce, which the scheduler ignores, so a new pod may land on %s "+
				"and wait there for a volume that an old pod keeps", which, u.Template.Workload, v.Claim, s.nodes[node].Name).WithHelp("%s", p.fixes(s, stuckUpdate{update: u})))
		}
	}
	return found
}

func (u *update) wrongNode(s *state) (*volume, int) {
	if u.strategy != byReplicaSet || u.unavailable >= u.Replicas {
		return nil, -1
	}
	// Pods that may be deleted at once make room for the new ones, and the rest go on holding the volume.
	gone := removal(u.old...)
	gone = gone[:max(min(u.unavailable, len(gone)-1), 0)]
	s.replay(gone)
	defer s.undo(gone)
	return s.wrongNode(u.fresh[0])
}

// blockedByPending reports each StatefulSet whose update waits for a Pending pod of the old revision.
func (p *planner) blockedByPending(s *state) (found diag.List) {
	for _, g := range s.groups {
		if !g.isOutdated() || g.size > 0 || !g.inOrder() || g.awaitsTurn() {
			continue
		}
		s.constrain(g.revision)
		others := func(test func(*group) bool) []*group {
			return xslices.Filter(s.groups, func(m *group) bool { return m.owner != g.owner && test(m) })
		}
		restore := s.relax([]*group{g}, slices.Concat(others((*group).isOutdated), s.terminating(), s.victimsOf([]*group{g})), others(func(m *group) bool { return m.replicas > 0 }))
		node := s.picker(g, g.usable.list, nil, scoring{}).best()
		restore()
		if _, byEviction := s.preempt(g); node < 0 || byEviction < 0 && s.picker(g, g.usable.list, nil, scoring{}).best() < 0 {
			severity, outlook := diag.Error, "cannot finish"
			if node >= 0 {
				severity, outlook = diag.Warning, "can hang"
			}
			p.isStuck[g.owner] = true
			pod := fmt.Sprint(g.Name, "-", g.stored.Ordinal)
			why := s.survey(g, nil).after(fmt.Sprintf("it waits for %s, which is Pending with the old template", pod))
			found.Add(code.StuckRollout.At(severity, g.owner.At, "this update of %s %s: %s", g.owner.Template.Workload, outlook, why).
				WithRelated(g.At, "the Pending pod").WithHelp("once the change is applied, delete that pod: kubectl delete pod %s -n %s", pod, g.Namespace))
		}
	}
	return found
}
