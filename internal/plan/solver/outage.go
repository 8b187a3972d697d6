package solver

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/kube"
)

// cohort is pods of which some must keep running: those of a budget, or else the replicas of a workload.
type cohort struct {
	groups       []*group // in order of id
	budget       *ir.DisruptionBudget
	pods, needed int
}

// spare returns how many of the pods may be lost at once.
func (c *cohort) spare() int { return max(c.pods-c.needed, 0) }

func (s *state) cohorts(budgets []*ir.DisruptionBudget) (all []*cohort) {
	serves := func(g *group) bool {
		return g.placed > 0 && !g.isTerminating() && !g.Kind.OnePerNode && !g.Kind.RunsToCompletion
	}
	guarded := map[*workload]bool{}
	for _, b := range budgets {
		var ids []int
		for _, t := range b.Selector {
			ids = append(ids, s.byLabel.Candidates(t)...)
		}
		groups := xslices.Filter(xslices.Map(xslices.SortedUnique(ids), func(id int) *group { return s.groups[id] }), func(g *group) bool {
			return serves(g) && g.Namespace == b.Namespace && g.pod.Labels.Match(b.Selector) == kube.Yes
		})
		c := &cohort{groups: groups, budget: b, pods: podsOf(groups)}
		expected := 0
		for _, w := range ownersOf(groups) {
			expected += w.Replicas
		}
		c.needed = b.DesiredHealthy(max(expected, c.pods))
		for _, w := range ownersOf(groups) {
			guarded[w] = guarded[w] || c.needed > 0
		}
		if c.pods > 0 {
			all = append(all, c)
		}
	}
	for _, w := range s.workloads {
		if groups := xslices.Filter(w.groups(), serves); podsOf(groups) > 1 && !guarded[w] {
			all = append(all, &cohort{groups: groups, pods: podsOf(groups), needed: 1})
		}
	}
	return all
}

// exposure is how many pods of a cohort one domain may hold.
type exposure struct {
	domain, pods int
	running      int // of those, the ones that are there already
}

// outages judges the pods that run where they are, and the new ones wherever their required constraints allow.
func (p *planner) outages(s *state, t *topology, cohorts []*cohort) (found diag.List) {
	planned := xslices.Filter(s.groups, (*group).isPlanned)
	wanted := make(counts, len(s.groups))
	for _, g := range planned {
		s.constrain(g.revision)
		wanted[g.id] = g.placed
	}
	shown := xslices.Map(cohorts, func(c *cohort) exposure { return c.worstIn(t) })
	gone := removal(planned...)
	s.replay(gone)
	defer s.undo(gone)
	for i, c := range cohorts {
		if p.untimed.Spent() {
			return nil
		}
		e := p.worstExposure(s, t, c, wanted)
		if shown[i].pods > e.pods {
			e = shown[i]
		}
		if e.pods > c.spare() {
			found.Add(p.explainOutage(s, t, c, e, wanted))
		}
	}
	return found
}

// worstIn returns the domain that holds the most of the cohort's pods at present.
func (c *cohort) worstIn(t *topology) (worst exposure) {
	byDomain := c.byDomain(t)
	for _, d := range slices.Sorted(maps.Keys(byDomain)) {
		if byDomain[d].pods > worst.pods {
			worst = byDomain[d]
		}
	}
	return worst
}

func (c *cohort) byDomain(t *topology) map[int]exposure {
	all := map[int]exposure{}
	for _, m := range removal(c.groups...) {
		if d := int(t.domain[m.node]); d >= 0 {
			e := all[d]
			if e.domain, e.pods = d, e.pods+1; !m.group.isPlanned() {
				e.running++
			}
			all[d] = e
		}
	}
	return all
}

// worstExposure places the cohort's wanted pods so as to crowd one domain. It stops looking once that is an outage.
func (p *planner) worstExposure(s *state, t *topology, c *cohort, wanted counts) exposure {
	worst := c.worstIn(t)
	groups := xslices.Filter(c.groups, func(g *group) bool { return wanted[g.id] > 0 })
	if len(groups) == 0 {
		return worst
	}
	room := s.roomByDomain(t, c, groups, wanted)
	var risky []int
	for d, pods := range room {
		if pods > max(c.spare(), worst.pods) {
			risky = append(risky, d)
		}
	}
	slices.SortStableFunc(risky, func(a, b int) int { return room[b] - room[a] })
	some := wanted.only(s.withDependencies(groups))
	const tries = 4
	for _, d := range risky[:min(len(risky), tries)] {
		steps, left := s.greedy(s.partnersFirst(s.having(some)), some, scoring{toward: t.nodes[d], lookAhead: true})
		if e := c.worstIn(t); e.pods > worst.pods && left.only(groups).sum() == 0 {
			worst = e
		}
		if s.undo(steps); worst.pods > c.spare() {
			return worst
		}
	}
	if len(risky) > 0 && len(s.having(some))*len(s.nodes) <= 1<<10 {
		x := newSearcher(p, s, s.having(some), s.briefSteps())
		x.distinguish(c.groups)
		for node, d := range t.domain {
			if !t.perNode || d < 0 {
				x.nodeHash[node] += mix(^uint64(d + 1))
			}
		}
		x.findPlacement(some, func() bool {
			if e := c.worstIn(t); e.pods > worst.pods {
				worst = e
			}
			return worst.pods > c.spare()
		})
	}
	return worst
}

// roomByDomain bounds the pods of a cohort that each domain can come to hold.
func (s *state) roomByDomain(t *topology, c *cohort, groups []*group, wanted counts) counts {
	room := make(counts, len(t.values))
	for d, e := range c.byDomain(t) {
		room[d] = e.pods
	}
	for _, r := range revisionsOf(groups) {
		own, most := make(counts, len(t.values)), wanted.of(r).sum()
		whole := cmp.Or(r.merged, r.groups[0])
		if slices.ContainsFunc(whole.antiAffinity, func(apart *counter) bool { return apart.topology == t && apart.has(whole) }) {
			most = 1
		}
		for _, g := range xslices.Filter(r.groups, func(g *group) bool { return wanted[g.id] > 0 }) {
			domains, _ := t.byDomain(s.capacity(g, wanted[g.id]))
			for d, pods := range domains {
				own[d] += min(pods, wanted[g.id])
			}
		}
		for d, pods := range own {
			room[d] += min(pods, most)
		}
	}
	return room
}

func (p *planner) explainOutage(s *state, t *topology, c *cohort, e exposure, wanted counts) diag.Diagnostic {
	w, domain := c.groups[0].owner, t.values[e.domain]
	who := w.Template.String()
	if len(ownersOf(c.groups)) > 1 {
		who = names(c.groups)
	}
	left := fmt.Sprintf("%s with none of its %d pods running", who, c.pods)
	if c.budget != nil {
		left = fmt.Sprintf("%s with %d of %d pods running, and the budget %s asks for %d", who, c.pods-e.pods, c.pods, c.budget.Name, c.needed)
	}
	held := 0
	for _, g := range c.groups {
		isElsewhere := func(node int32) bool { return int(t.domain[node]) != e.domain }
		if wanted[g.id] > 0 && g.usable != g.allowed && !slices.ContainsFunc(g.usable.list, isElsewhere) && slices.ContainsFunc(g.allowed.list, isElsewhere) {
			held += wanted[g.id]
		}
	}
	severity, verb, why := diag.Warning, "leaves", fmt.Sprintf("it runs %d of them", e.running)
	switch {
	case e.running > c.spare():
	case e.running+held > c.spare():
		why = fmt.Sprintf("it holds the volumes of %d of them", e.running+held)
	case c.prefersApart(t, wanted):
		severity, verb, why = diag.Note, "can leave", fmt.Sprintf("only a preferred constraint keeps %d of them from sharing a %s", e.pods, t.noun())
	default:
		verb, why = "can leave", fmt.Sprintf("nothing keeps %d of them from sharing a %s", e.pods, t.noun())
	}
	if c.pods == 1 && e.running+held == 0 {
		severity, verb, why = diag.Warning, "leaves", "it has only one"
	}
	d := code.Outage.At(severity, w.At, "the loss of %s %s %s: %s", label(t.noun(), domain), verb, left, why).WithHelp("%s", p.outageHelp(s, t, c, e, held, wanted))
	if c.budget != nil {
		d = d.WithRelated(c.budget.LimitAt, "the budget")
	}
	return d
}

// prefersApart reports whether each new pod of the cohort would rather not share a domain with its like.
func (c *cohort) prefersApart(t *topology, wanted counts) bool {
	return !slices.ContainsFunc(c.groups, func(g *group) bool {
		return wanted[g.id] > 0 && !slices.ContainsFunc(g.preferred, func(soft *counter) bool {
			return soft.weight < 0 && soft.has(g) && (t.perNode || soft.topology == t)
		})
	})
}

// outageHelp tries a spread and then a cap, with all of the cohort's pods placed anew and on new volumes.
func (p *planner) outageHelp(s *state, t *topology, c *cohort, e exposure, held int, wanted counts) string {
	key := t.key
	if t == s.perNode() {
		key = corev1.LabelHostname
	}
	for _, g := range c.groups {
		s.constrain(g.revision)
	}
	rules := []*ir.Constraint{
		{Relation: relation.Spread, TopologyKey: key, SpreadPolicy: ir.SpreadPolicy{MaxSkew: 1, HonorTaints: true}},
		{Relation: relation.Max, TopologyKey: key, SpreadPolicy: ir.SpreadPolicy{MaxSkew: int32(min(c.spare(), 1<<30))}},
	}
	for _, rule := range rules {
		if p.timed.Spent() {
			return "raise --timeout, which ran out before a fix was tried"
		}
		rule.Origin = &ir.Origin{At: c.groups[0].At}
		if c.spare() == 0 || rule.Relation == relation.Max && p.Version.Lacks(kube.MinDomains) || !p.prevents(s, t, c, rule, wanted) {
			continue
		}
		help := fmt.Sprintf("add the rule %q", p.spellRule(c, rule, t))
		if slices.ContainsFunc(c.groups, func(g *group) bool { return g.usable != g.allowed }) && e.running+held > 0 {
			help += fmt.Sprintf(", and give %d of those replicas a new volume in another %s", max(e.running+held-c.spare(), 1), t.noun())
		} else if e.running > 0 {
			help += "; it holds once the pods have been replaced"
		}
		return help
	}
	if c.spare() == 0 {
		return "add replicas, or ask for fewer in the budget"
	} else if c.budget != nil {
		return fmt.Sprintf("let the pods use more %ss, add replicas, or ask for fewer in the budget", t.noun())
	}
	return fmt.Sprintf("let the pods use another %s", t.noun())
}

// prevents reports whether the cohort's pods fit under one more constraint, and cannot then have an outage.
func (p *planner) prevents(s *state, t *topology, c *cohort, rule *ir.Constraint, wanted counts) bool {
	// Kubernetes takes one hard spread for each key.
	if slices.ContainsFunc(c.groups, func(g *group) bool {
		return slices.ContainsFunc(g.spreads, func(own *counter) bool { return own.key == rule.TopologyKey })
	}) {
		return false
	}
	wanted = slices.Clone(wanted)
	for _, g := range c.groups {
		wanted[g.id] += g.placed
	}
	gone := removal(c.groups...)
	s.replay(gone)
	defer s.undo(gone)
	domains := s.topology(rule.TopologyKey)
	trial := s.newCounter(c.groups[0], rule, domains, c.groups)
	defer trial.untrack()
	for _, g := range c.groups {
		volumes, usable := g.volumes, g.usable
		g.volumes, g.usable = nil, g.allowed
		if len(g.Volumes.Own) == 0 && !g.Kind.Numbered { // a claim that the replicas share cannot be made anew for one
			g.volumes, g.usable = volumes, usable
		}
		if slices.Contains(domains.domain, -1) {
			within := g.usable
			g.usable = newNodeSet(len(s.nodes), func(node int) bool { return within.has[node] && domains.domain[node] >= 0 })
		}
		defer func() { g.volumes, g.usable = volumes, usable }()
		defer g.withSpreads(append(slices.Clip(g.spreads), trial))()
	}
	some := wanted.only(s.withDependencies(c.groups))
	_, left := s.tryGreedy(s.hardestFirst(some), some, scoring{lookAhead: true})
	return left.sum() == 0 && p.worstExposure(s, t, c, wanted).pods <= c.spare()
}

func (p *planner) spellRule(c *cohort, rule *ir.Constraint, t *topology) string {
	w := c.groups[0].owner
	pods, of := fmt.Sprintf("kind(%s) and name(%s)", w.Kind.Name, w.Name), ""
	if len(ownersOf(c.groups)) > 1 {
		pods = p.Spelling.Set(c.budget.Selector)
		of = " of " + pods
	} else if len(w.Self) > 0 && !w.SelfByRevision {
		pods = p.Spelling.Term(w.Self)
	}
	verb := "spread"
	if rule.Relation == relation.Max {
		verb = fmt.Sprint("max ", rule.MaxSkew)
	}
	return fmt.Sprintf("required: %s %s%s per %s", pods, verb, of, t.noun())
}
