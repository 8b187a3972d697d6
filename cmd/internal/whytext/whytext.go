// Package whytext words and lays out why pods have no node.
package whytext

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sclc/sclc/cmd/internal/report"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
)

// page is lines of text, in which no name can break a line or command the terminal.
type page struct{ strings.Builder }

func (p *page) line(parts ...string) { p.WriteString(report.Visible(strings.Join(parts, "")) + "\n") }

// Text tells of each pod, and of the replicas that fare alike once.
func Text(e plan.Explanation) string {
	grouped := map[*solver.Judgement][]group{}
	fates := map[*solver.Judgement]string{}
	for _, pod := range e.Pods {
		if _, known := grouped[pod.Judgement]; !known {
			grouped[pod.Judgement] = groupNodes(e.Nodes, pod)
			fates[pod.Judgement] = fate(pod, grouped[pod.Judgement])
		}
	}
	type likeness struct{ namespace, owner, fate string }
	var p page
	for i, like := range xslices.GroupBy(e.Pods, func(pod plan.Explained) likeness {
		return likeness{pod.Namespace, cmp.Or(pod.Owner, pod.Name), fates[pod.Judgement]}
	}) {
		if i > 0 {
			p.line()
		}
		p.pod(like, grouped[like[0].Judgement], len(e.Nodes))
	}
	return p.String()
}

// fate is the same for pods that the same causes keep from the same nodes, or each from its own.
func fate(pod plan.Explained, groups []group) string {
	parts := []string{solver.Likeness(pod.Held), pod.Nominated}
	for _, g := range groups {
		if parts = append(parts, solver.Likeness(g[0].reasons)); pod.TiedTo == "" {
			parts = append(parts, g.names()...)
		}
	}
	return strings.ReplaceAll(strings.Join(parts, "\n"), "-"+pod.Name, "") // as in the name of a StatefulSet's claim
}

func (p *page) pod(like []plan.Explained, groups []group, nodes int) {
	pod := like[0]
	var open group
	if len(groups) > 0 && len(groups[0][0].reasons) == 0 {
		open, groups = groups[0], groups[1:]
	}
	p.line(headline(pod, open, nodes))
	if len(like) > 1 {
		p.line("The same goes for ", spell.Count(len(like)-1, "more pod"), " of ", pod.Owner, ", each judged by itself: ",
			few(xslices.Map(like[1:], func(other plan.Explained) string { return other.Name })), ".")
	}
	for _, remark := range remarks(pod) {
		p.line(remark)
	}
	for _, r := range pod.Held {
		p.line("  ", string(r.Filter), ": ", Message(r))
	}
	if len(groups) > 0 {
		p.line()
		p.groups(groups)
	}
	if pod.Fits() {
		return
	}
	if p.line(); len(pod.Fixes) == 0 {
		p.line("No change that was tried gives it a node.")
		for _, advice := range pod.Advice {
			p.line("  help: ", advice)
		}
		return
	}
	p.line("Each of these was tried, and gives it a node:")
	for _, fix := range Fixes(pod) {
		p.line("  - ", fix)
	}
}

func headline(pod plan.Explained, open group, nodes int) string {
	name := pod.Namespace + "/" + pod.Name
	verdict := fmt.Sprintf("fits %d of %s", len(open), spell.Count(nodes, "node"))
	switch {
	case len(open) > 0:
		verdict += ": " + spell.List(open.names(), "and")
	case pod.TiedTo != "":
		verdict = "does not fit " + pod.TiedTo + ", the node that its DaemonSet has made it for"
	case nodes == 1:
		verdict = "does not fit the only node"
	default:
		verdict = "fits none of the " + spell.Count(nodes, "node")
	}
	if len(pod.Held) > 0 {
		verdict = "is held back, and otherwise " + verdict
	}
	switch pod.State {
	case plan.Scheduled:
		return name + " has a node already, " + pod.Node + ". Taken off it, it " + verdict
	case plan.Finished:
		return name + " has ended, and needs no node. A pod like it " + verdict
	case plan.Next:
		next := "Its next pod "
		if pod.OwnerKind.Numbered {
			next = "Its next pod, " + pod.Name + ", "
		} else if pod.OwnerKind.OnePerNode {
			next = "In place of those that it has, its pod "
		}
		return pod.Owner + " in " + pod.Namespace + " has no Pending pod. " + next + verdict
	case plan.Pending:
	}
	return name + " " + verdict
}

func remarks(pod plan.Explained) (all []string) {
	if pod.Nominated != "" {
		all = append(all, "It is nominated for "+pod.Nominated+", where the scheduler has evicted pods of lower priority for it.")
	}
	if pod.State == plan.Pending && pod.Fits() && pod.SchedulerSaid != "" {
		all = append(all, "The scheduler has not tried it since, or goes by something that is not judged here. It last said: "+pod.SchedulerSaid)
	}
	return all
}

// few lists the first of some names, and counts the rest.
func few(names []string) string {
	const most = 3
	if len(names) > most+1 {
		names = append(slices.Clone(names[:most]), fmt.Sprint(len(names)-most, " more"))
	}
	return spell.List(names, "and")
}
