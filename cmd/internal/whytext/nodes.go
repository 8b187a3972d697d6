package whytext

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
)

// mostLines is about how many lines the groups of nodes may take. The rest is counted, by at most mostCauses.
const mostLines, mostCauses = 28, 8

type node struct {
	name    string
	reasons []solver.Reason
}

// group is nodes that fail alike.
type group []node

func (g group) names() []string { return xslices.Map(g, func(n node) string { return n.name }) }

// groupNodes puts those first that come nearest to taking the pod. A pod that is tied to a node has only that.
func groupNodes(nodes []solver.Node, pod plan.Explained) []group {
	var all []node
	for i, n := range nodes {
		if pod.TiedTo == "" || pod.TiedTo == n.Name {
			all = append(all, node{n.Name, pod.Reasons[i]})
		}
	}
	groups := xslices.Map(xslices.GroupBy(all, func(n node) string { return solver.Likeness(n.reasons) }), func(g []node) group { return g })
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Or(len(a[0].causes())-len(b[0].causes()), len(b)-len(a)) })
	return groups
}

func (n node) causes() []*solver.Cause {
	return xslices.Unique(xslices.Map(n.reasons, func(r solver.Reason) *solver.Cause { return r.Cause }))
}

func (p *page) groups(groups []group) {
	for lines := 0; len(groups) > 0 && (lines < mostLines || len(groups) == 1); groups = groups[1:] {
		g := groups[0]
		if len(g) == 1 {
			p.line("  ", g[0].name)
		} else {
			p.line("  ", spell.Count(len(g), "node"), ": ", few(g.names()))
		}
		for _, cause := range g[0].causes() {
			p.line("    ", string(cause.Filter), ": ", g.message(cause))
		}
		lines += 1 + len(g[0].causes())
	}
	if len(groups) > 0 {
		p.tally(slices.Concat(groups...))
	}
}

// tally counts the nodes that each cause holds against.
func (p *page) tally(rest group) {
	p.line("  ", spell.Count(len(rest), "more node"), ", counted by reason (--format json lists each):")
	causes := xslices.GroupBy(slices.Concat(xslices.Map(rest, node.causes)...), func(c *solver.Cause) *solver.Cause { return c })
	slices.SortStableFunc(causes, func(a, b []*solver.Cause) int { return len(b) - len(a) })
	for _, same := range causes[:min(len(causes), mostCauses)] {
		p.line("    ", string(same[0].Filter), ": ", same[0].Text, fmt.Sprintf(" (%d)", len(same)))
	}
	if len(causes) > mostCauses {
		p.line("    and ", spell.Count(len(causes)-mostCauses, "rarer reason"))
	}
}

// message words a cause for all of the group's nodes: with the range of what they have free, or with an example.
func (g group) message(cause *solver.Cause) string {
	var reasons []solver.Reason
	for _, n := range g {
		reasons = append(reasons, xslices.Filter(n.reasons, func(r solver.Reason) bool { return r.Cause == cause })...)
	}
	frees := xslices.Map(reasons, func(r solver.Reason) int64 { return r.Free })
	details := xslices.Unique(xslices.Map(reasons, func(r solver.Reason) string { return r.Detail }))
	detail := cmp.Or(details...)
	if len(details) > 1 && len(g) > 1 {
		detail = "for example, " + detail
	} else if len(details) > 1 {
		detail = spell.List(details, "and")
	}
	return message(cause, slices.Min(frees), slices.Max(frees), detail)
}

// Message words a reason for its node alone.
func Message(r solver.Reason) string { return message(r.Cause, r.Free, r.Free, r.Detail) }

func message(cause *solver.Cause, least, most int64, detail string) string {
	text := cause.Text
	if cause.Resource != "" && cause.Resource != corev1.ResourcePods {
		free := solver.Quantity(cause.Resource, least)
		if most == 0 {
			free = "none"
		} else if most > least {
			free += " to " + solver.Quantity(cause.Resource, most)
		}
		text += ", and " + free + " is free"
	}
	if detail != "" {
		text += " (" + detail + ")"
	}
	return text
}
