package conflict

import (
	"slices"

	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/meter"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// premises are what a search takes for granted.
type premises struct {
	*world
	fork     string              // the topology key to follow where a pod has unrelated ones
	jobsStay bool                // no Job's pod finishes
	only     map[*ir.Origin]bool // the constraints that hold; nil for all
	except   []*ir.Origin
	cured    map[*pod]*finding // pods whose conflict has been reported, and that are now taken to run
}

func (pr *premises) holding(demands []*demand) []*demand {
	off := func(d *demand) bool {
		return pr.only != nil && !pr.only[d.Origin] || slices.Contains(pr.except, d.Origin)
	}
	if !slices.ContainsFunc(demands, off) {
		return demands
	}
	return slices.DeleteFunc(slices.Clone(demands), off)
}

// search looks for chains under one set of premises, and remembers what it learns.
type search struct {
	premises
	chain
	alive   map[*pod]*pod         // a pod that can be placed, and where its chain ends
	bears   map[*pod]selector.Set // the nodes that a pod was left when it was last placed
	dead    map[*pod]bool
	tried   map[*pod][]*link
	trace   *trace // nil unless a failure is to be explained
	gaveUp  bool
	allowed *meter.Meter // for the question at hand
}

func (pr premises) search() *search {
	return &search{premises: pr, allowed: pr.steps, alive: map[*pod]*pod{}, dead: map[*pod]bool{}, bears: map[*pod]selector.Set{}}
}

// placeable reports whether a chain for p exists. When the budget runs out, it says yes.
func (s *search) placeable(p *pod) bool {
	if s.alive[p] != nil {
		return true
	}
	s.tried, s.allowed = nil, s.steps.Sub(limit.QuestionSteps)
	end, _ := s.place(p, "")
	return end != nil
}

func (s *search) spend(steps int) {
	s.allowed.Spend(steps)
}

// place adds p to the chain, tied to its end by a topology key, and tries to finish the chain. It returns the pod
// that the chain ends in; or else the depth of the first link that had a part in the failure.
func (s *search) place(p *pod, key string) (end *pod, blame int) {
	depth := len(s.links)
	if s.spend(1); s.allowed.Spent() || s.algebra.Spent() {
		s.gaveUp = true
		return p, depth
	}
	if s.dead[p] {
		return nil, depth
	}
	l := s.extend(p, key, s.algebra)
	if blame, fits := s.fit(l); !fits {
		return nil, blame
	}
	if end := s.alive[p]; end != nil && (l.before == nil || l.before.carefree && (l.inherited.IsAll() || s.bears[p].Within(l.nodes))) {
		return end, depth
	}
	if s.triedBefore(l) {
		s.trace.cycle(s.latest[p] > 0)
		return nil, 0
	}
	end, blame = s.finish(l)
	if end != nil {
		s.alive[p], s.bears[p] = end, l.nodes
	} else if blame >= depth {
		s.dead[p] = true
	}
	return end, blame
}

// finish finds a partner for the end of the chain, if it needs one.
func (s *search) finish(l *link) (end *pod, blame int) {
	p, demands := l.pod, s.holding(l.pod.near)
	v := variant{alone: true}
	if p.variant != nil {
		v = *p.variant
	}
	if v.need == nil {
		if len(demands) == 0 || s.cured[p] != nil || v.alone && p.startsAlone(demands) {
			return p, l.depth
		}
		v.need = s.need(p, demands)
		s.trace.needs(p, demands, len(v.need.options) == 0)
	}
	if v.need.boundless {
		s.gaveUp = true
		return p, l.depth
	}
	key := v.need.keys[max(slices.Index(v.need.keys, s.fork), 0)]

	if s.tried == nil {
		s.tried = map[*pod][]*link{}
	}
	s.tried[p] = append(s.tried[p], l)
	s.push(l, s.holding(p.apart))
	defer s.pop()
	blame = l.depth
	for _, o := range v.need.options {
		if v.admit != nil && !v.admit(o) {
			continue
		}
		end, at := s.place(o.pod, key)
		if end != nil {
			return end, l.depth
		}
		blame = min(blame, at)
	}
	return nil, blame
}

// startsAlone reports whether p may match all of its own terms, which lets the first such pod start with no partner.
func (p *pod) startsAlone(demands []*demand) bool {
	return !slices.ContainsFunc(demands, func(d *demand) bool { return d.Selects(&p.Pod) == kube.No })
}

// fit reports whether a new link agrees with the chain before it, or else the depth of the link that it clashes with.
func (s *search) fit(l *link) (blame int, fits bool) {
	p := l.pod
	if l.nodes = s.confine(l.nodes, p); len(l.nodes) == 0 {
		return s.blameNodes(l), false
	}
	if l.before == nil {
		return 0, true
	}
	reach := 0
	if p.isJob() && !s.jobsStay { // it may be gone once the pod that needs it is placed
		reach = l.depth - 1
	}
	for _, d := range s.holding(p.apart) {
		for other := range s.holders(d.anchors(), max(reach, l.since(d.TopologyKey))) {
			if s.spend(1); s.repels(p, d, other.pod) {
				return other.depth, false
			}
		}
	}
	for other, d := range s.aimedAt(p.Labels.Known()) {
		if s.spend(1); other.depth >= max(reach, l.since(d.TopologyKey)) && s.repels(other.pod, d, p) {
			return other.depth, false
		}
	}
	return 0, true
}

func (s *search) repels(holder *pod, d *demand, other *pod) bool {
	sure := d.Selects(&other.Pod) == kube.Yes
	if sure {
		s.trace.repels(holder, d, other)
	}
	return sure
}

// triedBefore reports whether l's pod has been tried with no more company and no fewer nodes. That try has failed,
// or is still going on and will find all that this one could.
func (s *search) triedBefore(l *link) bool {
	return slices.ContainsFunc(s.tried[l.pod], func(old *link) bool {
		for other := old.touchyBefore; other != nil; other = other.touchyBefore {
			s.spend(1)
			for _, key := range s.keys {
				if other.depth >= old.since(key) && s.latest[other.pod]-1 < l.since(key) {
					return false
				}
			}
		}
		return l.nodes.Within(old.nodes)
	})
}
