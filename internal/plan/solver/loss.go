package solver

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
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
	missing int      // pods; 0 if nothing even tries to create them again
	domains []string // whose loss does it; the rest speaks of the first
}

// losses takes away each domain of a key in turn. The pods elsewhere stay where they are.
func (p *planner) losses(s *state, key string) (found diag.List) {
	domains, nodes := s.domainsOf(key)
	if len(domains) == 0 {
		return diag.List{code.UnknownNodeLabel.Warning(diag.Span{}, "no node has the label %s, so there is no %s to lose", key, ir.DomainNoun(key)).
			WithHelp("label the nodes, or ask for --lose node")}
	}
	var all []shortfall
	var undecided []string
	for _, domain := range domains {
		shortfalls, decided := p.lose(s, nodes[domain])
		if !decided {
			undecided = append(undecided, domain)
		}
		for _, c := range shortfalls {
			i := slices.IndexFunc(all, func(known shortfall) bool { return slices.Equal(known.groups, c.groups) })
			if i < 0 {
				i, all = len(all), append(all, c)
			}
			all[i].domains = append(all[i].domains, domain)
		}
	}
	for _, c := range all {
		if c.missing > 0 {
			c.help = p.lossHelp(s, c, key, nodes[c.domains[0]])
		}
		found.Add(c.diagnostic(code.LostReplicas, diag.Warning, c.message(ir.DomainNoun(key))))
	}
	if len(undecided) > 0 {
		found.Add(code.Budget.Warning(diag.Span{}, "the time ran out before the loss of %s was settled", spell.List(undecided, "and")).WithHelp("allow more time with --timeout"))
	}
	return found
}

func (s *state) domainsOf(key string) (domains []string, nodes map[string][]int) {
	nodes = map[string][]int{}
	for i, n := range s.nodes {
		value, has := n.Labels.Get(key)
		if key == corev1.LabelHostname {
			value, has = n.Name, true
		}
		if has && nodes[value] == nil {
			domains = append(domains, value)
		}
		if has {
			nodes[value] = append(nodes[value], i)
		}
	}
	return domains, nodes
}

// lose returns the workloads whose pods on some nodes do not all come back, and leaves the state as it found it.
func (p *planner) lose(s *state, nodes []int) (shortfalls []shortfall, decided bool) {
	var evicted []binding
	wanted := make(counts, len(s.groups))
	for _, node := range nodes {
		for _, g := range s.pods[node] {
			evicted = append(evicted, binding{g, node})
			wanted[g.id]++
		}
	}
	for _, g := range s.having(wanted) {
		if g.Kind.OnePerNode || g.Kind.Bare && g.NodeName != "" { // a running pod's owner is not known
			wanted[g.id] = 0
		} else if why, help := g.neverReplaced(); why != "" {
			wanted[g.id], shortfalls = 0, append(shortfalls, shortfall{shortage: shortage{groups: []*group{g}, text: why, help: help}})
		}
	}
	s.undo(evicted)
	defer s.replay(evicted)
	s.setLost(nodes, true)
	defer s.setLost(nodes, false)
	var back []binding
	defer func() { s.undo(back) }()
	var proofs []shortage // each stays true while the others are dealt with
	for wanted.sum() > 0 {
		if len(proofs) == 0 {
			o := p.solve(s, wanted)
			if o.verdict != Impossible {
				return shortfalls, o.verdict == Fits
			}
			if proofs = o.proofs; proofs == nil {
				proofs = []shortage{{groups: p.culprits(s, wanted.only(o.stuck)), text: "every order and every choice of nodes leaves a pod pending"}}
			}
		}
		// Others may fail too. The pods that do come back stay, as they may be partners.
		proof := proofs[0]
		proofs = proofs[1:]
		dependencies := s.withDependencies(proof.groups)
		bindings, left := s.greedy(s.partnersFirst(dependencies), wanted.only(dependencies), scoring{lookAhead: true})
		for _, m := range bindings {
			wanted[m.group.id]--
		}
		for _, g := range proof.groups {
			wanted[g.id] = 0
		}
		back = append(back, bindings...)
		if g := proof.groups[0]; len(proof.groups) == 1 && len(g.affinity) > 0 && !g.selfAffine && g.affinity[0].total == 0 {
			proof.text, proof.causes = "the pods that it must run beside are lost, and do not come back", []diag.Related{g.affinity[0].related()}
		}
		if missing := left.only(proof.groups).sum(); missing > 0 {
			shortfalls = append(shortfalls, shortfall{shortage: proof, missing: missing})
		}
	}
	return shortfalls, true
}

// culprits drops each group without which the rest still cannot be placed.
func (p *planner) culprits(s *state, wanted counts) []*group {
	const glance = 50_000
	for _, g := range s.having(wanted) {
		rest := wanted.only(s.withDependencies(slices.DeleteFunc(s.having(wanted), func(other *group) bool { return other == g })))
		if rest.sum() < wanted.sum() {
			if verdict, _ := p.search(s, rest, glance); verdict == Impossible {
				wanted = rest
			}
		}
	}
	return s.having(wanted)
}

// neverReplaced says why no pod is created elsewhere for one on a lost node, if none is.
func (g *group) neverReplaced() (why, help string) {
	forever := slices.DeleteFunc(g.tolerations(), func(t corev1.Toleration) bool { return t.TolerationSeconds != nil })
	switch {
	case g.Kind.Bare:
		return "nothing creates a bare Pod again", "run it from a Deployment"
	case g.NodeName != "":
		return "its nodeName ties it to that one", "remove the nodeName, so that the scheduler places it"
	case tolerated(unreachable[1], forever):
		return "it tolerates an unreachable node without end, so its pods are not evicted",
			"tolerate only the taints that it needs, or set tolerationSeconds"
	}
	return "", ""
}

func (s *state) setLost(nodes []int, down bool) {
	by := int32(1)
	if down {
		by = -1
	}
	for _, node := range nodes {
		s.lost[node] = down
	}
	for _, g := range s.groups {
		for _, c := range g.spreads {
			if !c.constraint.HonorTaints || blockingTaint(unreachable, g.tolerations()) == nil {
				continue
			}
			for _, node := range nodes {
				if c.eligible[node] {
					c.eligibleNodes[c.domain[node]] += by
				}
			}
		}
	}
}
