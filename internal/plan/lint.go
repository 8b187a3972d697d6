package plan

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/code"
	"github.com/sclc/sclc/internal/nodelabel"
	"github.com/sclc/sclc/internal/placement"
	"github.com/sclc/sclc/internal/planner"
	"github.com/sclc/sclc/internal/selector"
	"github.com/sclc/sclc/internal/spell"
)

// nodeLinter judges constraints by the labels that the nodes really have.
type nodeLinter struct {
	nodes  []planner.Node
	values map[string]map[string]bool
	idle   map[string]bool // of node selectors, which many workloads share: it excludes no node
	found  diag.List
	moved  map[diag.Span]diag.Span // from a node constraint to the label in it that no node has
}

// sharpen adds what only real nodes can show, in place of the guesses that check makes without them.
func sharpen(found diag.List, c planner.Cluster) diag.List {
	l := nodeLinter{nodes: c.Nodes, values: map[string]map[string]bool{}, idle: map[string]bool{}, moved: map[diag.Span]diag.Span{}}
	for _, n := range c.Nodes {
		for _, label := range n.Labels.With(selector.NameField, n.Name) {
			if l.values[label.Key] == nil {
				l.values[label.Key] = map[string]bool{}
			}
			l.values[label.Key][label.Value] = true
		}
	}
	seen := map[*placement.Origin]bool{}
	for _, p := range c.Pods {
		for _, constraint := range p.Constraints {
			if !seen[constraint.Origin] && p.NodeName == "" {
				seen[constraint.Origin] = true
				l.constraint(constraint)
			}
		}
	}
	for i, d := range found {
		if at, ok := l.moved[d.Span]; ok && d.Code == string(code.NoFit) {
			found[i].Span = at
		}
	}
	return append(slices.DeleteFunc(found, func(d diag.Diagnostic) bool { return d.Code == string(code.SuspectKey) }), l.found...)
}

func (l *nodeLinter) constraint(c *placement.Constraint) {
	if c.Topology != "" && l.values[c.Topology] == nil {
		effect := "this does nothing"
		if c.Requires(placement.Near) || c.Requires(placement.Spread) {
			effect = "no node passes this"
		}
		l.unknown(c, c.Topology, slices.Sorted(maps.Keys(l.values)), "no node has the label %s, so %s", c.Topology, effect)
	}
	if c.Relation != placement.On {
		return
	}
	before := len(l.found)
	for _, t := range c.Select {
		for _, r := range t {
			switch known := l.values[r.Key]; {
			case known == nil && (r.Except || !r.Absent):
				l.unknown(c, r.Key, slices.Sorted(maps.Keys(l.values)), "no node has the label %s", r.Key)
			case r.Lists() && !slices.ContainsFunc(r.Values, func(v string) bool { return known[v] }):
				l.unknown(c, r.Values[0], slices.Sorted(maps.Keys(known)), "no node has %s", selector.Spelling{Nodes: true}.Term(selector.Term{r}))
			}
		}
	}
	if len(l.found) == before && !c.Soft && l.excludesNothing(c.Select) && c.At.Text() != "nodeSelector" {
		l.found.Add(code.IdleNodeRule.Warning(c.At, "these node terms exclude none of the %s", spell.Count(len(l.nodes), "node")).
			WithHelp("check the labels against the nodes; exclusions belong together in one term, since terms are alternatives"))
	}
}

// excludesNothing is false of terms on the system and the processor alone, which guard against nodes to come.
func (l *nodeLinter) excludesNothing(s selector.Set) bool {
	id := s.ID()
	if _, known := l.idle[id]; !known {
		l.idle[id] = slices.ContainsFunc(s, func(t selector.Term) bool {
			return len(t.Without(corev1.LabelOSStable).Without(corev1.LabelArchStable)) > 0
		}) &&
			!slices.ContainsFunc(l.nodes, func(n planner.Node) bool { return !s.Matches(n.Labels.With(selector.NameField, n.Name)) })
	}
	return l.idle[id]
}

func (l *nodeLinter) unknown(c *placement.Constraint, word string, known []string, format string, args ...any) {
	at := pinpoint(c, word)
	d := code.UnknownNodeLabel.Warning(at, format, args...).WithHelp("label the nodes, or use one of %s", spell.List(slices.DeleteFunc(known, func(key string) bool { return key == selector.NameField }), "or"))
	for _, guess := range []func(string) (string, bool){nodelabel.Successor, nodelabel.Meant, func(word string) (string, bool) { return spell.Nearest(word, known...) }} {
		if meant, ok := guess(word); ok && slices.Contains(known, meant) {
			d = d.WithHelp("did you mean %s?", meant)
			break
		}
	}
	if l.found.Add(d); c.Relation == placement.On {
		l.moved[c.At] = at
	}
}

// pinpoint finds a word in the text of a constraint. A hand-written one may hold it by way of an alias, and so not at all.
func pinpoint(c *placement.Constraint, word string) diag.Span {
	text := c.At.Text()
	if !c.Rule {
		const window = 1024
		text, _, _ = strings.Cut(c.At.Source.Text[c.At.Start:min(c.At.Start+window, len(c.At.Source.Text))], "\n---")
	}
	if i := strings.Index(text, word); i >= 0 && word != "" {
		return c.At.Source.Span(c.At.Start+i, c.At.Start+i+len(word))
	}
	return c.At
}
