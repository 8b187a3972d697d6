package solver

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

const fewerRequests = "add nodes, or lower the requests or the replicas"

func (proof shortage) diagnostic(c code.Code, severity diag.Severity, message string) diag.Diagnostic {
	d := c.At(severity, proof.groups[0].At, "%s", message)
	d.Help = proof.help
	if causes := located(proof.causes); len(causes) > 0 {
		d.Span, d.Related = causes[0].Span, causes[1:]
	}
	return d
}

// located returns the causes that have a place in the input.
func located(causes []diag.Related) []diag.Related {
	return xslices.Filter(causes, func(cause diag.Related) bool { return cause.Span.Source != nil })
}

// names lists the workloads of some groups, each once. One that is there only in part has its indexes beside it.
func names(groups []*group) string {
	var all []string
	isNamed := make(map[*group]bool, len(groups))
	for _, g := range groups {
		isNamed[g] = true
	}
	for _, r := range revisionsOf(groups) {
		name := r.ShortName()
		if some := xslices.Filter(r.groups, func(g *group) bool { return isNamed[g] }); len(some) < len(r.groups) {
			name += " (index " + indexes(some) + ")"
		}
		all = append(all, name)
	}
	return spell.List(xslices.Unique(all), "and")
}

func indexes(groups []*group) string {
	var ranges []string
	start := 0
	for i, g := range groups {
		if i+1 < len(groups) && groups[i+1].id == g.id+1 {
			continue
		}
		first, last := g.Ordinals.Start+groups[start].first, g.Ordinals.Start+g.first+g.size-1
		ranges = append(ranges, strings.Join(slices.Compact([]string{fmt.Sprint(first), fmt.Sprint(last)}), " to "))
		start = i + 1
	}
	return spell.List(ranges, "and")
}

func (t *topology) noun() string {
	if t.key == selector.NameField {
		return "node"
	}
	return ir.DomainNoun(t.key)
}

func (c *counter) related() diag.Related {
	switch {
	case c.port != nil:
		return diag.Related{Span: c.port.At, Message: fmt.Sprintf("%s takes host port %d", c.owner.ShortName(), c.port.Port)}
	case c.constraint == nil:
		return diag.Related{Span: c.owner.At, Message: c.owner.ShortName() + " runs once on each node"}
	}
	return c.owner.relatedConstraint(c.constraint)
}

func (r *revision) relatedConstraint(c *ir.Constraint) diag.Related {
	return diag.Related{Span: c.At, Message: "the " + c.Relation.Row().Noun + " of " + r.subject()}
}

func (r *revision) subject() string {
	if r.stored != nil && r.stored.Outdated {
		return "the old pods of " + r.ShortName()
	}
	return r.ShortName()
}

func (r *revision) relatedRequests() diag.Related {
	return diag.Related{Span: r.RequestsAt, Message: "the requests of " + r.ShortName()}
}

func (s *state) relatedRequest(r *revision, resource int) diag.Related {
	name := s.resources[resource]
	if name == corev1.ResourcePods || r.RequestsAt.Source == nil {
		return diag.Related{Span: r.At, Message: r.String()}
	}
	return diag.Related{Span: r.RequestsAt, Message: fmt.Sprintf("each %s pod requests %s of %s", r.ShortName(), amount(name, float64(r.requests[resource])), name)}
}

// addCause adds a cause unless its span is there already.
func addCause(causes []diag.Related, cause diag.Related) []diag.Related {
	if slices.ContainsFunc(causes, func(known diag.Related) bool { return known.Span == cause.Span }) {
		return causes
	}
	return append(causes, cause)
}

func amount(name corev1.ResourceName, value float64) string {
	n := int64(min(value, math.MaxInt64/2))
	switch {
	case name == corev1.ResourceCPU:
		return resource.NewMilliQuantity(n, resource.DecimalSI).String()
	case n >= 1<<20 && n%(1<<20) != 0:
		return fmt.Sprintf("%.1fMi", value/(1<<20))
	}
	return resource.NewQuantity(n, resource.BinarySI).String()
}

func (s *state) explainCapacity(g *group, capacity counts) shortage {
	v := s.survey(g, func(node int, reasons []reason) bool {
		return leavesNoRoom(node, reasons) && (!g.Kind.OnePerNode || g.picked.has[node] && !slices.ContainsFunc(reasons, isOccupied))
	})
	proof := shortage{text: v.after(""), causes: v.causes, help: cmp.Or(v.help(), "add nodes")}
	node := slices.IndexFunc(capacity, func(room int) bool { return room > 0 })
	port := slices.IndexFunc(g.antiAffinity, func(c *counter) bool { return c.port != nil })
	switch {
	case g.Kind.OnePerNode:
		if slices.ContainsFunc(v.first, func(why reason) bool { return why.kind == insufficient }) {
			proof.text += ", and the pod of a DaemonSet can go to no other node"
			proof.causes = addCause(proof.causes, g.relatedRequests())
			proof.help = "lower its requests, or give it a priorityClassName above that of the pods there, so that it evicts them"
		}
	case port >= 0 && node >= 0:
		proof.text = v.after(fmt.Sprintf("each takes host port %d, and so a node of its own", g.antiAffinity[port].port.Port))
		proof.causes = addCause(proof.causes, g.antiAffinity[port].related())
		proof.help = "add nodes, lower the replicas, or use a Service in place of the host port"
	case node >= 0:
		tightest := 0
		for r, each := range g.requests {
			if each > 0 && (g.requests[tightest] == 0 || s.free[node][r]/each < s.free[node][tightest]/g.requests[tightest]) {
				tightest = r
			}
		}
		name := s.resources[tightest]
		proof.text = v.after(fmt.Sprintf("the nodes then run out of %s (each pod takes %s, and %s has %s free)",
			name, amount(name, float64(g.requests[tightest])), s.nodes[node].Name, amount(name, float64(s.free[node][tightest]))))
		proof.causes = slices.Insert(proof.causes, 0, s.relatedRequest(g.revision, tightest))
		proof.help = fewerRequests
	case len(proof.causes) == 0 && g.RequestsAt.Source != nil && slices.ContainsFunc(v.first, func(why reason) bool { return why.kind == insufficient }):
		proof.causes = append(proof.causes, g.relatedRequests())
	}
	return proof
}

func (s *state) explainOnePerDomain(g *group, c *counter, domains int) shortage {
	v := s.survey(g, leavesNoRoom)
	text := fmt.Sprintf("each needs a %s of its own, and it can use %d", c.noun(), domains)
	return shortage{
		text: v.after(text), causes: append([]diag.Related{c.related()}, xslices.Filter(v.causes, func(cause diag.Related) bool { return cause.Span != c.constraint.At })...),
		help: fmt.Sprintf("add a %s for each further replica, or make the anti-affinity preferred", c.noun()),
	}
}

func (s *state) explainSpread(g *group, c *counter, blocker int) shortage {
	proof := shortage{causes: []diag.Related{c.related()}, help: "add nodes, raise the limit, or lower the replicas"}
	if blocker < 0 {
		text := fmt.Sprintf("a %s may hold at most %d", c.noun(), c.constraint.MaxSkew)
		if c.constraint.Relation != relation.Max {
			text += fmt.Sprintf(" while there are fewer than minDomains, %d, of them", c.constraint.MinDomains)
		}
		proof.text = s.survey(g, leavesNoRoom).after(text)
		return proof
	}
	problem := "has no more room"
	v := s.survey(g, func(node int, reasons []reason) bool {
		return c.eligible[node] && int(c.domain[node]) == blocker && leavesNoRoom(node, reasons)
	})
	if len(v.first) > 0 && c.perNode {
		problem = "is " + v.text(v.first[0])
	} else if len(v.first) > 0 {
		problem = "has too little room, as " + strings.Join(v.clauses, " and ")
	}
	proof.text = fmt.Sprintf("%s is counted by the spread on line %s but %s, and no %s may hold more than %d above it",
		c.values[blocker], c.constraint.Line(), problem, c.noun(), c.constraint.MaxSkew)
	proof.causes = append(proof.causes, v.causes...)
	proof.help = "make room in " + c.values[blocker] + ", raise maxSkew, or make the spread preferred"
	if !s.version.Lacks(kube.NodeTaintsPolicy) && slices.ContainsFunc(v.first, func(r reason) bool { return r.kind == tainted || r.kind == nodeLost }) {
		proof.help = `set nodeTaintsPolicy: Honor (in a rule, leave out "with tainted"), so that tainted nodes do not count`
	}
	return proof
}

func explainAffinity(g *group, c *counter, partners int) shortage {
	proof := shortage{causes: []diag.Related{c.related()}}
	switch {
	case partners == 0:
		proof.text, proof.help = "no pod among the inputs matches all of its required affinity terms", "add the partner's manifest or its running pods to the inputs"
	case g.selfAffine && partners == 1:
		proof.text, proof.help = fmt.Sprintf("they must all share one %s, and none has room for more", c.noun()), "ask for a wider domain, or lower the replicas"
	case partners == 1:
		proof.text = fmt.Sprintf("each must share a %s with the one partner pod, and there is room for no more", c.noun())
		proof.help = "raise the partner's replicas, or ask for a wider domain"
	default:
		proof.text = fmt.Sprintf("each must share a %s with one of %s, and those have room for no more", c.noun(), spell.Count(partners, "partner pod"))
		proof.help = "raise the partner's replicas, or ask for a wider domain"
	}
	for _, own := range g.antiAffinity {
		if partners > 0 && own.has(g) {
			proof.causes = addCause(proof.causes, own.related())
		}
	}
	return proof
}

// explain words a failed claim: the members that it visited need more domains than they can reach.
func (m *matching) explain(clique []*group, needs counts, t *topology) shortage {
	var proof shortage
	needed, reached := map[*revision]int{}, map[int]bool{}
	total := 0
	for i, g := range clique {
		if !m.visited[i] {
			continue
		}
		proof.groups = append(proof.groups, g)
		needed[g.revision] += needs[i]
		total += needs[i]
		for d, room := range m.capacity[i] {
			if room > 0 {
				reached[d] = true
			}
		}
	}
	for _, g := range proof.groups {
		for _, other := range proof.groups {
			if c := g.antiAffinityTo(other, t); c != nil {
				proof.causes = addCause(proof.causes, c.related())
			}
		}
	}
	terms := xslices.Map(revisionsOf(proof.groups), func(r *revision) string { return fmt.Sprint(needed[r]) })
	if len(terms) > 8 {
		terms = append(terms[:7], "…")
	}
	who, sum := names(proof.groups), fmt.Sprint(strings.Join(terms, " + "), " = ", total)
	if len(terms) == 1 && len(proof.groups) > 1 {
		who, sum = "the pods of "+who, terms[0]
	}
	proof.text = fmt.Sprintf("%s may not share a %s, so they need %s, and can use %d", who, t.noun(), sum, len(reached))
	proof.help = fmt.Sprintf("add %s, lower the replicas, or let some of them share", spell.Count(total-len(reached), t.noun()))
	return proof
}
