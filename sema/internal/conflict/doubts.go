package conflict

import (
	"math"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// doubts asks the further questions about a pod that can be placed once.
func (pf *proof) doubts(s *search, p *pod) {
	if !pf.replicas(s, p) && !pf.order(s, p) {
		pf.alternatives(s, p)
	}
	for _, wish := range p.wishes {
		if wish.Relation == relation.PodAffinity && s.obstacle || wish.Relation != relation.PodAffinity && len(p.near)+len(p.on) > 0 {
			pf.ask(s, code.UnmetWish, p, &subject{demand: wish}, granting(p, wish))
		}
	}
}

// joining asks whether p can be placed beside a pod of another kind. If not, all of its replicas end up with the first.
func joining(p *pod) question {
	return func(s *search) bool {
		return s.placeable(p.vary(variant{admit: func(o option) bool { return o.pod != p }}))
	}
}

// room returns the most replicas of p that can run, as far as its own caps show.
func (s *search) room(p *pod) int {
	most := math.MaxInt32
	for _, limit := range s.holding(p.caps) {
		domains := math.MaxInt32
		nodeRules := s.holding(p.on)
		if values := pinned(s.within(selector.All(), nodeRules), limit.TopologyKey); values > 0 {
			s.trace.nodes(p, nodeRules)
			domains = values
		}
		if slices.ContainsFunc(s.holding(p.near), func(d *demand) bool { return kube.Within(d.TopologyKey, limit.TopologyKey) }) &&
			len(s.need(p, s.holding(p.near)).keys) == 1 && !joining(p)(s) {
			domains = 1
		}
		if domains < math.MaxInt32 {
			s.trace.add(reason{holder: p, demand: limit, other: p})
			most = min(most, domains*max(int(limit.MaxSkew), 1))
		}
	}
	return most
}

// pinned returns how many domains of a key the nodes lie in, or 0 if they do not list them.
func pinned(nodes selector.Set, key string) int {
	values := map[string]bool{}
	for _, t := range nodes {
		if !t.Get(key).Lists() {
			return 0
		}
		for _, v := range t.Get(key).Values {
			values[v] = true
		}
	}
	return len(values)
}

// replicas reports whether it found that p's replicas cannot all run.
func (pf *proof) replicas(s *search, p *pod) bool {
	if len(p.caps) == 0 || len(p.near)+len(p.on) == 0 {
		return false
	}
	room, wanted := s.room(p), 1
	if p.workload != nil {
		wanted = p.workload.Replicas
	}
	if room >= wanted && (room > 1 || len(p.near) == 0 || joining(p)(s)) {
		return false
	}
	f := pf.ask(s, code.SingleReplica, p, &subject{room: room, wanted: wanted}, func(s *search) bool { return s.room(p) >= max(wanted, 2) })
	if f != nil && room < wanted && !p.isJob() { // a Job's pods can take turns
		f.code, f.severity = code.Conflict, diag.Error
	}
	return f != nil
}

// order reports whether it found that p can start only alone, which another pod that it selects would stop.
func (pf *proof) order(s *search, p *pod) bool {
	if len(p.near) == 0 || !p.startsAlone(p.near) {
		return false
	}
	options := s.need(p, p.near).options
	i := slices.IndexFunc(options, func(o option) bool { return o.pod != p && s.placeable(o.pod) })
	if i < 0 {
		return false
	}
	return pf.ask(s, code.OrderDependent, p, &subject{rival: options[i].pod}, func(s *search) bool {
		demands := s.holding(p.near)
		return len(demands) < len(p.near) || joining(p)(s)
	}) != nil
}

// alternatives finds each alternative of a required term that can never be p's partner.
func (pf *proof) alternatives(s *search, p *pod) {
	if len(p.near) == 0 || len(p.near) == 1 && !s.obstacle {
		return
	}
	n := s.need(p, p.near)
	for i, d := range p.near {
		for j, alternative := range n.alternatives[i] {
			if len(n.alternatives[i]) == 1 || s.steps.Spent() || s.algebra.Spent() {
				break
			}
			s.spend(len(n.options) / 16)
			own := p.Labels.MatchTerm(alternative) != kube.No
			// If its pods cannot be placed at all, that is the finding.
			if own || slices.ContainsFunc(n.options, func(o option) bool { return o.via[i] == j && !s.placeable(o.pod) && o.pod.isRoot() }) {
				continue
			}
			pf.ask(s, code.DeadAlternative, p, &subject{demand: d, alternative: alternative}, func(s *search) bool {
				at := slices.Index(s.holding(p.near), d)
				return at < 0 || s.placeable(p.vary(variant{admit: func(o option) bool { return o.via[at] == j }}))
			})
		}
	}
}

// granting asks whether a wish can be met.
func granting(p *pod, wish *demand) question {
	return func(s *search) bool {
		if len(s.holding([]*demand{wish})) == 0 {
			return true
		}
		s.trace.add(reason{holder: p, demand: wish})
		if wish.Relation != relation.PodAffinity {
			q := p.vary(variant{alone: true})
			if wish.Relation == relation.NodeAffinity {
				q.on = append(slices.Clip(q.on), wish)
			} else {
				q.apart = append(slices.Clip(q.apart), wish)
				q.touchy = q.touchy || slices.ContainsFunc(wish.anchors(), func(l selector.Label) bool { return s.heldByOther(p, l) })
			}
			return s.placeable(q)
		}
		// The partner's chain must bear p's company, and p's own chain the partner's.
		n := s.need(p, []*demand{wish})
		beside := func(a, b *pod) bool {
			return s.placeable(a.vary(variant{need: &need{keys: n.keys, options: []option{{pod: b}}}}))
		}
		return n.boundless || len(n.options) == 0 || slices.ContainsFunc(n.options, func(o option) bool {
			return s.trace == nil && !s.placeable(o.pod) || beside(p, o.pod) && (len(p.near) == 0 || beside(o.pod, p))
		})
	}
}
