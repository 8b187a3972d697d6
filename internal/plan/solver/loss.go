package solver

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// A lost node stays in the API, tainted as unreachable, so a spread that ignores taints goes on counting it.
var unreachable = []corev1.Taint{
	{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule},
	{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute},
}

// shortfall is one workload, or several that compete, whose pods do not all come back.
type shortfall struct {
	shortage
	workloads []*revision
	missing   int      // pods; 0 if nothing even tries to create them again
	domains   []string // whose loss causes it; the other fields are about the first
	nodes     []int
}

// losses takes away each domain of a key in turn. The pods elsewhere stay where they are.
func (p *planner) losses(s *state, key string) (found diag.List) {
	t := s.topology(key)
	if key == corev1.LabelHostname {
		t = s.topology(selector.NameField)
	}
	if len(t.values) == 0 {
		return diag.List{code.UnknownNodeLabel.Warning(diag.Span{}, "no node has the label %s, so there is no %s to lose", key, t.noun()).
			WithHelp("label the nodes, or ask for --lose node")}
	}
	nodes := map[int32][]int{}
	for node, d := range t.domain {
		nodes[d] = append(nodes[d], node)
	}
	var all []shortfall
	var undecided []string
	for d, domain := range t.values {
		if p.untimed.Spent() {
			return nil
		}
		shortfalls, decided := p.lose(s, nodes[int32(d)])
		if !decided {
			undecided = append(undecided, domain)
		}
		for _, f := range shortfalls {
			if i := slices.IndexFunc(all, func(known shortfall) bool { return slices.Equal(known.workloads, f.workloads) }); i >= 0 {
				all[i].domains = append(all[i].domains, domain)
			} else {
				f.domains, f.nodes = []string{domain}, nodes[int32(d)]
				all = append(all, f)
			}
		}
	}
	for _, f := range all {
		if f.missing > 0 {
			f.help = p.lossHelp(f, t.noun())
		}
		found.Add(f.diagnostic(code.LostReplicas, diag.Warning, f.message(t.noun())))
	}
	if len(undecided) > 0 {
		found.Add(code.Budget.Warning(diag.Span{}, "the time ran out before the loss of %s was settled", spell.List(undecided, "and")).WithHelp("allow more time with --timeout"))
	}
	return found
}

// lose returns the workloads whose pods on some nodes do not all come back, and leaves the state as it found it.
func (p *planner) lose(s *state, nodes []int) (shortfalls []shortfall, decided bool) {
	var evicted []binding
	wanted := make(counts, len(s.groups))
	for _, node := range nodes {
		for _, g := range s.pods[node] {
			evicted = append(evicted, binding{g, node})
			if !g.Kind.OnePerNode && (!g.Kind.Bare || g.NodeName == "") { // a running pod's owner is not known
				wanted[g.id]++
			}
		}
	}
	for _, r := range revisionsOf(s.having(wanted)) {
		if why, help := r.neverReplaced(); why != "" {
			clear(wanted.of(r))
			shortfalls = append(shortfalls, shortfall{shortage: shortage{groups: r.groups, text: why, help: help}, workloads: []*revision{r}})
		}
	}
	s.undo(evicted)
	defer s.replay(evicted)
	s.setLost(nodes, true)
	defer s.setLost(nodes, false)
	var proofs []shortage // each stays true while the others are dealt with
	for wanted.sum() > 0 {
		if len(proofs) == 0 {
			o := p.solve(s, wanted)
			if o.verdict != Impossible {
				return shortfalls, o.verdict == Fits
			}
			proofs = o.proofs
			if proofs == nil {
				proofs = []shortage{{groups: p.unsatisfiableCore(s, wanted.only(o.stuck), quickSteps), text: "every order and every choice of nodes leaves a pod pending"}}
			}
		}
		// Others may fail too. The pods that do come back stay, as they may be partners.
		f := shortfall{shortage: proofs[0], workloads: revisionsOf(proofs[0].groups)}
		proofs = proofs[1:]
		dependencies := s.withDependencies(f.groups)
		back, _ := s.greedy(s.partnersFirst(dependencies), wanted.only(dependencies), scoring{lookAhead: true})
		defer s.undo(back)
		for _, b := range back {
			wanted[b.group.id]--
		}
		if g := f.groups[0]; len(f.workloads) == 1 && wanted[g.id] > 0 && len(g.affinity) > 0 && !g.selfAffine && g.affinity[0].total == 0 {
			f.text, f.causes = "the pods that it must run beside are lost, and do not come back", []diag.Related{g.affinity[0].related()}
		}
		for _, r := range f.workloads {
			f.missing += wanted.of(r).sum()
			clear(wanted.of(r))
		}
		if f.missing > 0 {
			shortfalls = append(shortfalls, f)
		}
	}
	return shortfalls, true
}

// neverReplaced says why no pod is created elsewhere for one on a lost node, if none is.
func (r *revision) neverReplaced() (why, help string) {
	forever := slices.DeleteFunc(r.tolerations(), func(t corev1.Toleration) bool { return t.TolerationSeconds != nil })
	switch {
	case r.Kind.Bare:
		return "nothing creates a bare Pod again", "run it from a Deployment"
	case r.NodeName != "":
		return "its nodeName ties it to that one", "remove the nodeName, so that the scheduler places it"
	case tolerates(forever, unreachable[1]):
		return "it tolerates an unreachable node without end, so its pods are not evicted",
			"tolerate only the taints that it needs, or set tolerationSeconds"
	}
	return "", ""
}

// setLost marks nodes as lost or back, and takes them out of the spreads that honor taints.
func (s *state) setLost(nodes []int, lost bool) {
	by := int32(1)
	if lost {
		by = -1
	}
	for _, node := range nodes {
		s.lost[node] = lost
	}
	for _, g := range s.groups {
		for _, c := range g.spreads {
			if c.owner != g || !c.constraint.HonorTaints || toleratesAll(g.tolerations(), unreachable) {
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

func (f shortfall) message(noun string) string {
	w, lost := f.workloads[0], f.domains[0]
	if f.missing == 0 {
		return fmt.Sprintf("%s does not come back after the loss of its %s: %s", w.Workload, noun, f.text)
	}
	if !strings.Contains(lost, noun) {
		lost = noun + " " + lost
	}
	left := fmt.Sprintf("%s with %d of its %d replicas", w.Workload, w.Replicas-f.missing, w.Replicas)
	if len(f.workloads) > 1 {
		all := xslices.Map(f.workloads, func(r *revision) string { return r.ShortName() })
		left = spell.List(slices.Compact(all), "and") + " unable to get all their replicas back"
	} else if f.missing == w.Replicas {
		left = w.String() + " with no pod"
	}
	text := fmt.Sprintf("the loss of %s leaves %s: %s", lost, left, f.text)
	if len(f.domains) > 1 {
		text += ". The loss of " + spell.List(f.domains[1:], "or") + " costs replicas too"
	}
	return text
}

// lossHelp replaces the help of a proof, which is meant for the first start.
func (p *planner) lossHelp(f shortfall, noun string) string {
	g, lost := f.groups[0], f.domains[0]
	blamed := func(c *counter) bool {
		return c.constraint != nil && slices.ContainsFunc(f.causes, func(r diag.Related) bool { return r.Span == c.constraint.At })
	}
	for _, c := range g.spreads {
		if !blamed(c) || !p.honorHelps(g, c.constraint, f.nodes) {
			continue
		}
		if c.constraint.FromRule {
			return `remove "with tainted" from the rule, so that lost nodes do not count`
		}
		return `add "nodeTaintsPolicy: Honor" to the spread, so that lost nodes do not count`
	}
	elsewhere := slices.Clone(g.allowed)
	for _, node := range f.nodes {
		elsewhere[node] = false
	}
	if !slices.Contains(elsewhere, true) {
		return fmt.Sprintf("it can run only in %s: add a %s that it can use, or let it use more of them", lost, noun)
	}
	if slices.ContainsFunc(g.affinity, blamed) {
		return "see that its partner has pods outside " + lost + " with room beside them, or make the affinity preferred"
	}
	for _, c := range slices.Concat(g.antiAffinity, g.spreads) {
		if blamed(c) {
			return fmt.Sprintf("keep a %s to spare or relax the constraint, unless fewer replicas will do until %s is back", c.noun(), lost)
		}
	}
	return "keep room to spare on the other nodes, unless fewer replicas will do until " + lost + " is back"
}

// honorHelps reports whether a workload would get its pods back if a spread left tainted nodes out.
func (p *planner) honorHelps(g *group, spread *ir.Constraint, nodes []int) bool {
	if spread.HonorTaints || spread.Relation == relation.Max || p.Version.Lacks(kube.NodeTaintsPolicy) || p.timed.Spent() {
		return false
	}
	changed := p.replayedOn(p.withEdited(g, []*ir.Constraint{spread}, func(c *ir.Constraint) { c.HonorTaints = true }))
	shortfalls, decided := p.lose(changed, nodes)
	return decided && !slices.ContainsFunc(shortfalls, func(f shortfall) bool { return slices.Contains(f.workloads, changed.groups[g.id].revision) })
}
