// Package graph draws rules and hand-written constraints as a picture, in DOT or Mermaid.
package graph

import (
	"fmt"
	"slices"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// maxAlternatives is how many of a selector's alternatives get a box each. More share one.
const maxAlternatives = 6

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
	from, to  int
	relation  relation.Kind
	preferred bool
	conflict  bool
	lines     []string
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
	byLabel   selector.ObjectIndex
	index     map[boxKey]int
	conflicts map[*ir.Origin][]string // for each constraint, the numbers of the conflicts that it is part of
}

// New draws a project's rules in the order of their file, and then its hand-written constraints.
// It marks those that have a part in a conflict.
func New(p *driver.Project) *Graph {
	b := &builder{spelling: p.Program.Spelling(), workloads: p.Workloads, index: map[boxKey]int{}, conflicts: map[*ir.Origin][]string{}}
	for i, conflict := range p.Conflicts {
		for _, origin := range conflict.Origins {
			b.conflicts[origin] = append(b.conflicts[origin], fmt.Sprint(i+1))
		}
	}
	for i, w := range p.Workloads {
		b.byLabel.Add(i, w.Identity())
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
		start := b.box(pods, from)
		end := boxKey{own, from}
		if !r.SelectsSelf() {
			end = boxKey{pods, group{selector: fmt.Sprintf("%s, for %s", r.TargetAt.Text(), b.boxes[start].label)}}
		}
		b.edge(start, b.box(end.shape, end.group), &r.Constraint, false)
	}
}

func (b *builder) constraint(from group, c *ir.Constraint) {
	start := b.box(pods, from)
	switch operand := c.Relation.Row().Operand; {
	case operand == relation.Nodes:
		b.edge(start, b.box(nodes, group{selector: "nodes " + selectorText(selector.Spelling{Nodes: true}, c.Selector)}), c, false)
	case operand == relation.Taints:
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

// group returns the workload that a selector matches, if it matches just one in scope, and otherwise the selector.
func (b *builder) group(s selector.Set, inScope func(*ir.Workload) bool) group {
	if len(s) == 1 && !s.IsAll() {
		matches := func(i int) bool { return inScope(b.workloads[i]) && ir.PickedBy(s[0], b.workloads[i].Identity()) }
		candidates := b.byLabel.Candidates(s[0])
		if first := slices.IndexFunc(candidates, matches); first >= 0 && !slices.ContainsFunc(candidates[first+1:], matches) {
			return group{workload: b.workloads[candidates[first]]}
		}
	}
	return group{selector: selectorText(b.spelling, s)}
}

func alternatives(s selector.Set) []selector.Set {
	terms := s.Split()
	if len(terms) == 0 || len(terms) > maxAlternatives {
		return []selector.Set{s}
	}
	return xslices.Map(terms, func(t selector.Term) selector.Set { return selector.Set{t} })
}

func (b *builder) box(s shape, g group) int {
	key := boxKey{s, g}
	if i, ok := b.index[key]; ok {
		return i
	}
	label := g.selector
	switch w := g.workload; {
	case s == own:
		label = "its own pods"
	case w != nil && w.Namespace != "":
		label = w.String() + " in " + w.Namespace
	case w != nil:
		label = w.String()
	}
	b.index[key] = len(b.boxes)
	b.boxes = append(b.boxes, box{s, label})
	return len(b.boxes) - 1
}

func (b *builder) edge(from, to int, c *ir.Constraint, anyOne bool) {
	numbers := b.conflicts[c.Origin]
	b.edges = append(b.edges, edge{from, to, c.Relation, c.Preferred, len(numbers) > 0, caption(c, anyOne, numbers)})
}
