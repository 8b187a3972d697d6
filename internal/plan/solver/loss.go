package solver

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
)

// A lost node stays in the API, tainted as unreachable, so a spread that ignores taints goes on counting it.
var unreachable = []corev1.Taint{
	{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule},
	{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute},
}

// shortfall is one workload, or several that compete, whose pods do not all come back.
type shortfall struct {
	shortage
	workloads []*workload
	missing   int                  // pods; 0 if nothing even tries to create them again
	held      *volume              // that keeps one of them from every node that is left
	domains   []string             // whose loss causes it; the fields above are about the first
	budget    *ir.DisruptionBudget // that the survivors of each of those losses meet
}

// loss is what becomes of the pods on some nodes.
type loss struct {
	shortfalls []shortfall
	missing    map[*group]int
	back       []step // the pods that come back
	isDecided  bool
}

// failureDomains is topology, but that each node is a host of its own, whatever its label says.
func (s *state) failureDomains(key string) *topology {
	if key == corev1.LabelHostname {
		return s.perNode()
	}
	return s.topology(key)
}

// lossesOf asks how many pods keep running, and how many come back, when one domain of a key is lost.
func (p *planner) lossesOf(s *state, key string) diag.List {
	t := s.failureDomains(key)
	if len(t.values) == 0 {
		return diag.List{code.UnknownNodeLabel.Warning(diag.Span{}, "no node has the label %s, so there is no %s to lose", key, t.noun()).
			WithHelp("label the nodes, or ask for --lose node")}
	}
	cohorts := s.cohorts(p.Budgets)
	return append(p.lostReplicas(s, t, cohorts), p.outages(s, t, cohorts)...)
}

// lostReplicas takes away each domain in turn. The pods elsewhere stay where they are.
func (p *planner) lostReplicas(s *state, t *topology, cohorts []*cohort) (found diag.List) {
	guards := map[*workload][]*cohort{}
	for _, c := range cohorts {
		for _, w := range ownersOf(c.groups) {
			guards[w] = append(guards[w], c)
		}
	}
	var all []*shortfall
	var undecided []string
	known := map[*workload][]*shortfall{} // by the first workload
	for d, domain := range t.values {
		l := p.lose(s, t.nodes[d], func(l *loss) {
			for _, f := range l.shortfalls {
				budget, first := metBudget(f.workloads, guards, l.missing), f.workloads[0]
				if i := slices.IndexFunc(known[first], func(other *shortfall) bool {
					return slices.Equal(other.workloads, f.workloads) && other.budget == budget
				}); i >= 0 {
					known[first][i].domains = append(known[first][i].domains, domain)
					continue
				}
				if f.domains, f.budget = []string{domain}, budget; f.missing > 0 && !p.isTerse {
					f.help = p.lossHelp(s, &f, l, t.noun())
				}
				all, known[first] = append(all, &f), append(known[first], &f)
			}
		})
		if p.losses != nil {
			p.losses[t] = append(p.losses[t], l)
		}
		if !l.isDecided {
			undecided = append(undecided, domain)
		}
	}
	for _, f := range all {
		severity := diag.Note
		if f.budget == nil {
			severity, p.crowded = diag.Warning, p.crowded || f.missing > 0
		}
		found.Add(p.fault(f.diagnostic(code.LostReplicas, severity, f.message(t.noun())), xslices.Map(f.workloads, (*workload).subject)...))
	}
	if len(undecided) > 0 {
		found.Add(p.outOfTime(diag.Span{}, "the loss of "+spell.List(undecided, "and")))
	}
	return found
}

// metBudget returns a budget of the workloads, if each has one and the survivors meet them all.
func metBudget(workloads []*workload, guards map[*workload][]*cohort, missing map[*group]int) (met *ir.DisruptionBudget) {
	for _, w := range workloads {
		if len(guards[w]) == 0 {
			return nil
		}
		for _, c := range guards[w] {
			survivors := c.pods
			for _, g := range c.groups {
				survivors -= missing[g]
			}
			if met = c.budget; met == nil || survivors < c.needed {
				return nil
			}
		}
	}
	return met
}

func ownersOf(groups []*group) []*workload {
	return xslices.Unique(xslices.Map(groups, func(g *group) *workload { return g.owner }))
}

// lose takes some nodes away, and shows the aftermath to a function, if one is given. It leaves the state as it found it.
func (p *planner) lose(s *state, nodes []int32, inspect func(*loss)) loss {
	if !p.allows(len(nodes)) {
		return loss{}
	}
	var evicted []step
	for _, node := range nodes {
		for _, g := range s.pods[node] {
			evicted = append(evicted, step{g, int(node), deleted})
		}
	}
	l := loss{missing: map[*group]int{}, isDecided: true}
	if len(evicted) == 0 {
		return l
	}
	wanted, abandoned := demand{}, map[*workload]bool{}
	for _, m := range evicted {
		g := m.group
		if g.Kind.OnePerNode {
			continue
		}
		if why, help := g.neverReplaced(); why != "" {
			if l.missing[g]++; !abandoned[g.owner] {
				abandoned[g.owner] = true
				l.shortfalls = append(l.shortfalls, shortfall{shortage: shortage{groups: []*group{g}, text: why, help: help}, workloads: []*workload{g.owner}})
			}
		} else if wanted[g.id]++; wanted[g.id] == 1 {
			s.constrain(g.revision)
			if len(g.volumes) > 0 { // a disk stays where its first pod was
				defer s.hold(g, m.node, (*volume).outlivesPod)()
			}
		}
	}
	s.replay(evicted)
	defer s.undo(evicted)
	s.setLost(nodes, 1)
	defer s.setLost(nodes, -1)
	p.bringBack(s, wanted, &l)
	defer s.undo(l.back)
	if p.isLate() {
		return loss{}
	} else if inspect != nil {
		inspect(&l)
	}
	return l
}

// bringBack places what it can of the wanted pods, and adds the rest to the missing. The pods stay on their nodes.
func (p *planner) bringBack(s *state, wanted demand, l *loss) {
	defer p.halve()()
	var proofs []shortage // each stays true while the others are dealt with
	for pods := wanted.sum(); pods > 0 && !p.isLate(); {
		if len(proofs) == 0 {
			o := p.solve(s, wanted)
			if o.verdict != Impossible {
				s.replay(o.steps)
				l.back, l.isDecided = append(l.back, o.steps...), o.verdict == Fits
				return
			}
			proofs = o.proofs
			if proofs == nil {
				proofs = []shortage{{groups: p.unsatisfiableCore(s, wanted.only(o.stuck), quickSteps), text: "every order and every choice of nodes leaves a pod pending"}}
			}
		}
		// Others may fail too. The pods that do come back stay, as they may be partners.
		f := shortfall{shortage: proofs[0], workloads: ownersOf(proofs[0].groups)}
		proofs = proofs[1:]
		var groups []*group
		for _, w := range f.workloads {
			groups = append(groups, w.groups()...)
		}
		some := wanted.only(s.withDependencies(groups))
		back, _ := s.greedy(s.partnersFirst(s.having(some)), some, scoring{lookAhead: true})
		l.back = append(l.back, back...)
		for _, m := range back {
			wanted[m.group.id]--
		}
		if g := f.groups[0]; len(f.workloads) == 1 && wanted[g.id] > 0 && len(g.affinity) > 0 && !g.selfAffine && g.affinity[0].total == 0 {
			f.text, f.causes = "the pods that it must run beside are lost, and do not come back", []diag.Related{g.affinity[0].related()}
		}
		for _, g := range groups {
			if wanted[g.id] > 0 && f.held == nil {
				f.held = s.holder(g)
			}
			f.missing += wanted[g.id]
			l.missing[g] += wanted[g.id]
			wanted[g.id] = 0
		}
		if pods -= len(back) + f.missing; f.missing > 0 {
			l.shortfalls = append(l.shortfalls, f)
		}
	}
}

// holder returns a volume of the group that only lost nodes reach, or nil.
func (s *state) holder(g *group) *volume {
	for i := range g.volumes {
		if g.volumes[i].Reach != nil && !slices.ContainsFunc(s.withinReach(g.allowed, g.volumes[i:i+1]).list, func(node int32) bool { return !s.lost[node] }) {
			return &g.volumes[i]
		}
	}
	return nil
}

// neverReplaced says why no pod is created elsewhere for one on a lost node, if none is.
func (g *group) neverReplaced() (why, help string) {
	switch t := firstToleration(tolerationsOf(g.Template), unreachable[1]); {
	case g.Kind.Bare && !g.owner.Controlled:
		return "nothing creates a bare Pod again", "run it from a Deployment"
	case g.NodeName != "":
		return "its nodeName ties it to that one", "remove the nodeName, so that the scheduler places it"
	case t != nil && t.TolerationSeconds == nil:
		return "it tolerates an unreachable node without end, so its pods are not evicted",
			"tolerate only the taints that it needs, or set tolerationSeconds"
	}
	return "", ""
}

// setLost marks nodes as lost, or with -1 as back, and takes them out of the spreads that honor taints.
func (s *state) setLost(nodes []int32, by int32) {
	for _, node := range nodes {
		s.lost[node] = by > 0
	}
	for _, e := range s.eligibilities {
		for _, node := range nodes {
			if e.losesNodes {
				e.setLost(int(node), by)
			}
		}
	}
}
