// Package graph draws rules and hand-written constraints as a picture, in DOT or Mermaid.
package graph

import (
	"fmt"

	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// mostAlternatives is how many of a selector's alternatives get a box each. More share one.
const mostAlternatives = 6

// Graph is the picture, apart from its notation.
type Graph struct {
	boxes []box
	edges []edge
}

type shape uint8

const (
	pods  shape = iota
	own         // the pods of the same workload, in place of a loop: Mermaid shows only one loop to a box
	nodes       // nodes, or their taints
)

type box struct {
	shape shape
	label string
}

type edge struct {
	from, to int
	relation relation.Kind
	soft     bool
	conflict bool
	lines    []string
}

// group is the pods that a box stands for: one workload's, or all that a selector matches.
type group struct {
	workload *ir.Workload
	selector string
}

type boxKey struct {
	shape shape
	group
}

type builder struct {
	Graph
	spelling  selector.Spelling
	workloads []*ir.Workload
	census    selector.Census
	index     map[boxKey]int
	conflicts map[*ir.Origin][]int // the numbers of those that each place has a part in
}

// New draws a project's rules in the order of their file, and then its hand-written constraints.
// It marks those that have a part in a conflict.
func New(p *driver.Project) *Graph {
	b := &builder{spelling: p.Program.Spelling(), workloads: p.Workloads, index: map[boxKey]int{}, conflicts: map[*ir.Origin][]int{}}
	for i, conflict := range p.Conflicts {
		for _, origin := range conflict.Origins {
			b.conflicts[origin] = append(b.conflicts[origin], i+1)
		}
	}
	for i, w := range p.Workloads {
		b.census.Add(i, w.Identity())
	}
	for _, r := range p.Program.InFileOrder() {
		b.rule(r)
	}
	for _, w := range p.Workloads {
		for _, c := range w.Constraints {
			if !c.FromRule {
				b.constraint(group{workload: w}, c)
			}
		}
	}
	return &b.Graph
}

func (b *builder) rule(r *ir.Rule) {
	for _, primary := range alternatives(r.Primary) {
		from := b.group(primary, func(*ir.Workload) bool { return true })
		if r.Self == nil {
			b.constraint(from, &r.Constraint)
			continue
		}
		start, end := b.box(pods, from), boxKey{own, from}
		if !r.SelectsSelf() {
			end = boxKey{pods, group{selector: fmt.Sprintf("%s, for %s", r.TargetAt.Text(), b.boxes[start].label)}}
		}
		b.edge(start, b.box(end.shape, end.group), &r.Constraint, false)
	}
}

func (b *builder) constraint(from group, c *ir.Constraint) {
	start := b.box(pods, from)
	switch {
	case c.Relation == relation.NodeAffinity:
		b.edge(start, b.box(nodes, group{selector: "nodes " + written(selector.Spelling{Nodes: true}, c.Selector)}), c, false)
	case c.Relation == relation.Toleration:
		b.edge(start, b.box(nodes, group{selector: taint(c.Toleration)}), c, false)
	case c.ImplicitSelector:
		b.edge(start, b.box(own, from), c, false)
	case c.Relation.IsSpread(): // it counts all of its alternatives as one
		b.edge(start, b.target(from, c, c.Selector), c, false)
	default:
		targets := alternatives(c.Selector)
		for _, target := range targets {
			b.edge(start, b.target(from, c, target), c, c.Relation == relation.PodAffinity && len(targets) > 1)
		}
	}
}

func (b *builder) target(from group, c *ir.Constraint, s selector.Set) int {
	to := b.group(s, func(w *ir.Workload) bool {
		if from.workload == nil {
			return !c.CrossNamespace
		}
		selection := c.In(from.workload.AnyPod())
		return selection.LooksIn(kube.Namespace{Name: w.Namespace}) != kube.No
	})
	if to == from && !c.CrossNamespace {
		return b.box(own, from)
	}
	return b.box(pods, to)
}

// group takes a selector for a workload if it matches just that one among those in reach.
func (b *builder) group(s selector.Set, inReach func(*ir.Workload) bool) group {
	var only *ir.Workload
	if len(s) == 1 && !s.IsAll() {
		for _, i := range b.census.Candidates(s[0]) {
			if w := b.workloads[i]; inReach(w) && ir.PickedBy(s[0], w.Identity()) {
				if only != nil {
					return group{selector: written(b.spelling, s)}
				}
				only = w
			}
		}
	}
	if only == nil {
		return group{selector: written(b.spelling, s)}
	}
	return group{workload: only}
}

func alternatives(s selector.Set) (each []selector.Set) {
	terms := s.Split()
	if len(terms) == 0 || len(terms) > mostAlternatives {
		return []selector.Set{s}
	}
	for _, t := range terms {
		each = append(each, selector.Set{t})
	}
	return each
}

func (b *builder) box(s shape, g group) int {
	key := boxKey{s, g}
	if i, ok := b.index[key]; ok {
		return i
	}
	label := g.selector
	if s == own {
		label = "its own pods"
	} else if g.workload != nil {
		label = workloadName(g.workload)
	}
	b.index[key] = len(b.boxes)
	b.boxes = append(b.boxes, box{s, label})
	return len(b.boxes) - 1
}

func (b *builder) edge(from, to int, c *ir.Constraint, either bool) {
	numbers := b.conflicts[c.Origin]
	b.edges = append(b.edges, edge{from, to, c.Relation, c.Preferred, len(numbers) > 0, caption(c, either, numbers)})
}
