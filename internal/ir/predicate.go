package ir

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
)

// Predicate is the text of a rule without its primary.
type Predicate struct {
	Level    string // "required:" or "preferred:50"
	Relation relation.Kind
	Rest     string // the operand and the clauses
}

// Rule returns the text of the rule with a primary.
func (p Predicate) Rule(primary string) string {
	return p.Level + " " + primary + " " + p.Relation.Row().Keyword + " " + p.Rest
}

// WhyInexpressible returns what keeps sclang from saying all of the constraint, or "".
func (c *Constraint) WhyInexpressible() string {
	switch t := c.Toleration; {
	case t != nil && t.Operator != corev1.TolerationOpExists && (t.Key == "" || t.Operator != "" && t.Operator != corev1.TolerationOpEqual):
		return "sclang has no such operator for this key"
	case t != nil:
	case c.Relation == relation.NodeAffinity && len(c.Selector) == 0:
		return "it matches no node"
	case c.ImplicitSelector || len(c.Selector) == 0:
		return "it has no selector that a pod could match"
	case c.MinDomains != 0:
		return "sclang has no minDomains"
	case c.Relation == relation.Spread && c.IgnoreAffinity:
		return "sclang has no nodeAffinityPolicy"
	}
	return ""
}

// Predicate words a constraint of the workload in sclang, as far as that can say it.
func (c *Constraint) Predicate(w *Workload, pods selector.Spelling) Predicate {
	row, level := c.Relation.Row(), "required:"
	if c.Preferred {
		level = "preferred:"
		if row.Preference == relation.Weighted {
			level += strconv.Itoa(int(c.Weight))
		}
	}
	target := pods.Set(c.Selector)
	isSelf := w.Self != nil && c.Selector.ID() == (selector.Set{w.Self}).ID()
	if isSelf {
		target = "self"
	}
	var words []string
	switch row.Operand {
	case relation.Taints:
		words = append(words, taint(c.Toleration))
	case relation.Nodes:
		words = append(words, selector.Spelling{Nodes: true}.Set(c.Selector))
	case relation.Pods:
		words = append(words, target)
	case relation.Count, relation.OptionalCount:
		if c.MaxSkew != 1 || row.Operand == relation.Count {
			words = append(words, strconv.Itoa(int(c.MaxSkew)))
		}
		if !isSelf {
			words = append(words, "of", target)
		}
	}
	return Predicate{level, c.Relation, strings.Join(append(words, clauses(c, w)...), " ")}
}

func clauses(c *Constraint, w *Workload) (words []string) {
	takes := func(clause string) bool { return slices.Contains(c.Relation.Row().Clauses, clause) }
	if takes("per") && (c.TopologyKey != corev1.LabelHostname || c.Relation.IsSpread()) {
		words = append(words, "per", selector.NodeKey(c.TopologyKey))
	}
	if c.CrossNamespace {
		words = append(words, "in", selector.Spelling{NameKey: corev1.LabelMetadataName}.Set(c.Namespaces))
	}
	for _, key := range c.MatchLabelKeys {
		words = append(words, "same", podKey(key, w))
	}
	for _, key := range c.MismatchLabelKeys {
		words = append(words, "other", podKey(key, w))
	}
	if takes("with tainted") && !c.HonorTaints {
		words = append(words, "with tainted")
	}
	return words
}

func podKey(key string, w *Workload) string {
	switch key {
	case w.Kind.RevisionKey():
		return "revision"
	case "revision":
		return strconv.Quote(key)
	}
	return key
}

func taint(t *corev1.Toleration) string {
	text := cmp.Or(t.Key, "*")
	if t.Operator != corev1.TolerationOpExists {
		text += "=" + cmp.Or(t.Value, `""`)
	}
	if t.Effect != "" {
		text += ":" + string(t.Effect)
	}
	if t.TolerationSeconds != nil {
		text += fmt.Sprintf(" for %d", *t.TolerationSeconds)
	}
	return text
}
