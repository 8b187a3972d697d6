package plan

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/plan/solver"
)

// nodeLinter judges constraints by the labels that the nodes really have.
type nodeLinter struct {
	nodes     []solver.Node
	realNodes bool // otherwise they are made up, and only what the plan could not try is worth a word
	values    map[string]map[string]bool
	idle      map[string]bool // of node selectors, which many workloads share: it excludes no node
	found     diag.List
	moved     map[diag.Span]diag.Span // from a node constraint to the label in it that no node has
}

// sharpen adds what only the nodes can show, in place of the guesses that check makes without them.
func sharpen(found diag.List, c solver.Cluster, realNodes bool) diag.List {
	l := nodeLinter{nodes: c.Nodes, realNodes: realNodes, values: map[string]map[string]bool{}, idle: map[string]bool{}, moved: map[diag.Span]diag.Span{}}
	for _, n := range c.Nodes {
		for _, label := range n.Labels.With(selector.NameField, n.Name) {
			if l.values[label.Key] == nil {
				l.values[label.Key] = map[string]bool{}
			}
			l.values[label.Key][label.Value] = true
		}
	}
	seen := map[*ir.Origin]bool{}
	for _, p := range c.Pods {
		for _, constraint := range p.Constraints {
			if !seen[constraint.Origin] && p.NodeName == "" && (l.realNodes || !constraint.Preferred) {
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
	found = slices.DeleteFunc(found, l.settles)
	return append(found, l.found...)
}

// settles reports whether the nodes answer a guess of check's. Of two findings on one fault, it leaves one.
func (l *nodeLinter) settles(guess diag.Diagnostic) bool {
	if !slices.Contains([]code.Code{code.SuspectKey, code.RetiredKey, "split-exclusions"}, code.Code(guess.Code)) {
		return false
	}
	i := slices.IndexFunc(l.found, func(d diag.Diagnostic) bool {
		if guess.Code == "split-exclusions" {
			return d.Code == string(code.IdleNodeRule) && heads(d.Span, guess.Span)
		}
		return d.Code == string(code.UnknownNodeLabel) && overlap(d.Span, guess.Span)
	})
	switch {
	case i < 0:
		return l.realNodes && guess.Code == string(code.SuspectKey) && l.values[strings.Trim(guess.Span.Text(), `"'`)] != nil
	case !l.realNodes || guess.Code == string(code.SplitExclusions) && guess.Severity != diag.Note: // the guess says more
		l.found = slices.Delete(l.found, i, i+1)
		return false
	case guess.Code == string(code.RetiredKey):
		l.found[i].Help = "the label is retired: " + guess.Help
	}
	return true
}

// heads reports whether a key is the last of its name before an item.
func heads(key, item diag.Span) bool {
	return key.Source == item.Source && key.End <= item.Start && !strings.Contains(key.Source.Text[key.End:item.Start], key.Text())
}

func overlap(a, b diag.Span) bool { return a.Source == b.Source && a.Start < b.End && b.Start < a.End }

func (l *nodeLinter) constraint(c *ir.Constraint) {
	if c.TopologyKey != "" && l.values[c.TopologyKey] == nil {
		effect := "this does nothing"
		if c.Requires(relation.PodAffinity) || c.RequiresSpread() {
			effect = "no node passes this"
		}
		l.unknown(c, c.TopologyKey, slices.Sorted(maps.Keys(l.values)), "no node has the label %s, so %s", c.TopologyKey, effect)
	}
	if c.Relation != relation.NodeAffinity {
		return
	}
	before := len(l.found)
	for _, t := range c.Selector {
		for _, r := range t {
			switch known := l.values[r.Key]; {
			case known == nil && (r.Except || !r.Absent):
				l.unknown(c, r.Key, slices.Sorted(maps.Keys(l.values)), "no node has the label %s", r.Key)
			case r.Lists() && !slices.ContainsFunc(r.Values, func(v string) bool { return known[v] }):
				l.unknown(c, r.Values[0], slices.Sorted(maps.Keys(known)), "no node has %s", selector.Spelling{Nodes: true}.Term(selector.Term{r}))
			}
		}
	}
	if l.realNodes && len(l.found) == before && !c.Preferred && l.excludesNothing(c.Selector) && c.At.Text() != "nodeSelector" {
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
			!slices.ContainsFunc(l.nodes, func(n solver.Node) bool { return !s.Matches(n.Labels.With(selector.NameField, n.Name)) })
	}
	return l.idle[id]
}

func (l *nodeLinter) unknown(c *ir.Constraint, word string, known []string, format string, args ...any) {
	at := pinpoint(c, word)
	l.found.Add(code.UnknownNodeLabel.Warning(at, format, args...).WithHelp("%s", l.advice(word, known)))
	if c.Relation == relation.NodeAffinity {
		l.moved[c.At] = at
	}
}

func (l *nodeLinter) advice(word string, known []string) string {
	if !l.realNodes {
		return "made-up nodes have only a hostname, zone, region, os and arch of their own; give your nodes with --nodes"
	}
	known = slices.DeleteFunc(known, func(key string) bool { return key == selector.NameField })
	for _, guess := range []func(string) (string, bool){kube.Successor, kube.Meant, func(word string) (string, bool) { return spell.Nearest(word, known...) }} {
		if meant, ok := guess(word); ok && slices.Contains(known, meant) {
			return "did you mean " + meant + "?"
		}
	}
	if len(known) == 0 {
		return "label the nodes"
	}
	return "label the nodes, or use " + spell.List(known, "or")
}

// pinpoint finds a word in the text of a constraint. A hand-written one may hold it by way of an alias, and so not at all.
func pinpoint(c *ir.Constraint, word string) diag.Span {
	text := c.At.Text()
	if !c.FromRule {
		const window = 1024
		text, _, _ = strings.Cut(c.At.Source.Text[c.At.Start:min(c.At.Start+window, len(c.At.Source.Text))], "\n---")
	}
	if i := strings.Index(text, word); i >= 0 && word != "" {
		return c.At.Source.Span(c.At.Start+i, c.At.Start+i+len(word))
	}
	return c.At
}
