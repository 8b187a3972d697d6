package planner

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/code"
	"github.com/sclc/sclc/internal/placement"
	"github.com/sclc/sclc/internal/selector"
	"github.com/sclc/sclc/internal/spell"
)

// A lost node stays in the API, tainted as unreachable, so a spread that ignores taints goes on counting it.
var unreachable = []corev1.Taint{
	{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule},
	{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute},
}

// casualty is a workload that does not get all of its replicas back.
type casualty struct {
	domains []string
	proof   shortage // for the first of them
}

// losses takes away each domain of a key in turn. The pods elsewhere stay where they are.
func (p *planner) losses(s *state, key string) (found diag.List) {
	var domains []string
	nodes := map[string][]int{}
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
	if len(domains) == 0 {
		return diag.List{code.UnknownNodeLabel.Warning(diag.Span{}, "no node has the label %s, so there is no %s to lose", key, selector.NodeKey(key))}
	}
	casualties := make([]casualty, len(s.groups))
	var unsettled []string
	for _, domain := range domains {
		proofs, settled := p.lose(s, nodes[domain])
		if !settled {
			unsettled = append(unsettled, domain)
		}
		for _, proof := range proofs {
			for _, g := range proof.groups {
				if c := &casualties[g.id]; !slices.Contains(c.domains, domain) {
					if c.domains = append(c.domains, domain); len(c.domains) == 1 {
						c.proof = proof
					}
				}
			}
		}
	}
	for _, g := range s.groups {
		if c := casualties[g.id]; len(c.domains) > 0 {
			c.proof.groups = []*group{g}
			found.Add(c.proof.diagnostic(code.LostReplicas, diag.Warning, fmt.Sprintf("%s cannot get all its replicas back after the loss of %s %s. Without %s, %s",
				g.Workload, placement.Domain(key), spell.List(c.domains, "or"), c.domains[0], c.proof.text)))
		}
	}
	if len(unsettled) > 0 {
		found.Add(code.Budget.Warning(diag.Span{}, "the time ran out before the loss of %s was settled", spell.List(unsettled, "and")).WithHelp("allow more time with --timeout"))
	}
	return found
}

// lose returns why the pods of some nodes cannot all come back, and leaves the state as it found it.
func (p *planner) lose(s *state, nodes []int) (proofs []shortage, settled bool) {
	var evicted []move
	wanted := make(tally, len(s.groups))
	for _, node := range nodes {
		for _, g := range s.pods[node] {
			if evicted = append(evicted, move{g, node}); g.NodeName != "" || g.Kind.Daemon {
				continue
			}
			if len(g.Kind.Templates) == 1 && g.Kind.Templates[0] == "" {
				proofs = append(proofs, shortage{groups: []*group{g}, text: "nothing creates a bare Pod again", help: "run it from a Deployment or a StatefulSet"})
			} else {
				wanted[g.id]++
			}
		}
	}
	s.undo(evicted)
	defer s.replay(evicted)
	s.setDown(nodes, true)
	defer s.setDown(nodes, false)
	for wanted.sum() > 0 {
		o := p.solve(s, wanted)
		if o.verdict != Impossible {
			return proofs, o.verdict == Fits
		}
		if o.proofs == nil {
			stuck := s.having(wanted.only(o.stuck))
			o.proofs = []shortage{{groups: stuck, text: "the pods of " + names(stuck) + " cannot all be placed again in any order", help: "add spare nodes, or relax their constraints"}}
		}
		// The others may fail too. Those that have failed keep the pods that do come back, which may be partners.
		for _, proof := range o.proofs {
			back, _ := s.greedy(proof.groups, wanted.only(proof.groups), tactic{foresight: true})
			defer s.undo(back)
			for _, g := range proof.groups {
				wanted[g.id] = 0
			}
		}
		proofs = append(proofs, o.proofs...)
	}
	return proofs, true
}

func (s *state) setDown(nodes []int, down bool) {
	by := int32(1)
	if down {
		by = -1
	}
	for _, node := range nodes {
		s.down[node] = down
	}
	for _, g := range s.groups {
		for _, c := range g.spreads {
			if !c.why.HonorTaints || blockingTaint(unreachable, g.tolerations()) == nil {
				continue
			}
			for _, node := range nodes {
				if c.counted[node] {
					c.present[c.domain[node]] += by
				}
			}
		}
	}
}
