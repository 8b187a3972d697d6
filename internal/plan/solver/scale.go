package solver

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
)

// This file asks whether the autoscalers can reach their maxima. The pods that have nodes stay on them.

// Surge is the replicas that an autoscaler may add to a workload.
type Surge struct {
	Workload     // applied, with just those replicas
	Of       int // among the cluster's workloads
	From     int // the count that it has
	At       diag.Span
}

// withSurges returns the state after the history, with a workload for each surge. The other groups keep their ids.
func (p *planner) withSurges() (*state, []*workload) {
	c, known := p.Cluster, len(p.Workloads)
	c.Workloads = slices.Clone(c.Workloads)
	for _, surge := range p.Surges {
		surge.Hash = cmp.Or(surge.Hash, c.Workloads[surge.Of].Hash, strconv.Itoa(surge.Of))
		c.Workloads = append(c.Workloads, surge.Workload)
	}
	c, _ = c.split() // past the limit the replicas are taken to be alike
	copy(c.Workloads, p.Workloads)
	s := replayedOn(c, len(c.Nodes), p.history)
	return s, s.workloads[known:]
}

// scales tries every autoscaler at once and, if that fails, each alone.
func (p *planner) scales() (found diag.List) {
	if len(p.Surges) == 0 {
		return nil
	}
	s, surges := p.withSurges()
	surgeOf := func(w *workload) Surge { return p.Surges[w.index-len(p.Workloads)] }
	steps, verdict := p.scaleUp(s, surges)
	if verdict != Fits {
		var fitAlone []*workload
		for _, w := range surges {
			if _, alone := p.scaleUp(s, []*workload{w}); alone == Fits {
				fitAlone = append(fitAlone, w)
			} else if alone == Impossible {
				found.Add(p.fault(p.explainSurge(s, w, surgeOf(w)), w.subject()))
			}
		}
		if verdict == Unknown && len(found) == 0 || p.timed.Spent() && len(fitAlone)+len(found) < len(surges) {
			return append(found, p.outOfTime(p.Surges[0].At, "the maximum of every autoscaler"))
		} else if steps, verdict = p.scaleUp(s, fitAlone); verdict != Fits {
			found.Add(p.fault(p.explainSurges(s, fitAlone, surgeOf), "every autoscaler"))
		}
	}
	for _, d := range s.preemptions(steps) {
		d.Message = "at its maximum, " + d.Message
		found.Add(d)
	}
	if !slices.ContainsFunc(found, func(d diag.Diagnostic) bool { return d.Severity != diag.Note }) {
		added := s.wanted().only(groupsOf(surges)).sum()
		p.assurances = append(p.assurances, fmt.Sprintf("Every autoscaler's maximum fits, all at once: %s more.", spell.Count(added, "pod")))
	}
	return found
}

func groupsOf(workloads []*workload) []*group {
	return slices.Concat(xslices.Map(workloads, (*workload).groups)...)
}

// scaleUp leaves the state as it found it.
func (p *planner) scaleUp(s *state, surges []*workload) ([]step, Verdict) {
	wanted := s.wanted().only(groupsOf(surges))
	o := p.solve(s, wanted)
	if o.verdict != Fits && len(s.victimsOf(s.having(wanted))) > 0 {
		if steps, _ := s.placeSurges(surges); countPlaced(steps, surges) == wanted.sum() {
			return steps, Fits
		}
	}
	return o.steps, o.verdict
}

// placeSurges places as many as a greedy pass can, and returns a group that is left over. It leaves the state as it found it.
func (s *state) placeSurges(surges []*workload) (steps []step, stuck *group) {
	wanted := s.wanted().only(groupsOf(surges))
	steps, left := s.tryGreedy(s.hardestFirst(wanted), wanted, scoring{lookAhead: true, preempt: true})
	if short := s.having(left.only(groupsOf(surges))); len(short) > 0 {
		stuck = short[0]
	}
	return steps, stuck
}

func countPlaced(steps []step, surges []*workload) (pods int) {
	for _, m := range steps {
		if slices.Contains(surges, m.group.owner) {
			pods += int(m.by())
		}
	}
	return pods
}

// explainShortSurge says what stops the next pod after the steps.
func (s *state) explainShortSurge(steps []step, stuck *group) shortage {
	s.replay(steps)
	defer s.undo(steps)
	v := s.survey(stuck, nil)
	return shortage{text: v.after(""), causes: xslices.Filter(v.causes, func(cause diag.Related) bool { return cause.Span.Source != nil }), help: v.helpWithRoom()}
}

func (p *planner) explainSurge(s *state, w *workload, surge Surge) diag.Diagnostic {
	p.crowded = true
	alone := []*workload{w}
	steps, stuck := s.placeSurges(alone)
	fit, about := countPlaced(steps, alone), "only"
	for !p.isTerse { // another order, or other nodes, may take one more
		wanted, more := make(counts, len(s.groups)), fit+1
		for _, g := range w.current.groups {
			wanted[g.id] = min(g.size, more)
			more -= wanted[g.id]
			if wanted[g.id] > 0 {
				stuck = g
			}
		}
		o := p.solve(s, wanted)
		if o.verdict == Unknown {
			about = "perhaps only"
		}
		if o.verdict != Fits {
			break
		}
		fit, steps = fit+1, o.steps
	}
	why := s.explainShortSurge(steps, stuck)
	d := code.CannotScale.Warning(surge.At, "%s may scale to %d, and %s %d of its pods fit: %s", w.Template.Workload, surge.From+w.Replicas, about, surge.From+fit, why.text)
	d.Related = why.causes
	return d.WithHelp("lower the maximum to %d; or %s", surge.From+fit, why.help)
}

func (p *planner) explainSurges(s *state, surges []*workload, surgeOf func(*workload) Surge) diag.Diagnostic {
	p.crowded = true
	steps, stuck := s.placeSurges(surges)
	why, surge := s.explainShortSurge(steps, stuck), surgeOf(stuck.owner)
	d := code.CannotScale.Warning(surge.At, "the maxima of %s each fit alone, but not all at once: with the others scaled up, %s gets %d of its %d pods: %s",
		names(groupsOf(surges)), stuck.Workload, surge.From+countPlaced(steps, []*workload{stuck.owner}), surge.From+stuck.owner.Replicas, why.text)
	d.Related = why.causes
	return d.WithHelp("unless they never peak together, lower a maximum; or %s", why.help)
}
