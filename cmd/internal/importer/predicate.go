package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
)

// predicate is the text of a rule without its primary.
type predicate struct {
	level    string // "required:" or "preferred:50"
	relation relation.Kind
	rest     string // the operand and the clauses
}

func (im *importer) translate(w *workload) {
	for _, it := range imported(w.items) {
		it.skip(whyInexpressible(it.Constraint))
		if it.skipReason == "" {
			it.predicate = predicateOf(it.Constraint, w.Workload, selector.Spelling{NameKey: im.label})
			it.skip(im.checkRoundTrip(it))
		}
	}
	w.skipRepeatedPreferences()
	w.skipOrderedTolerations()
}

func whyInexpressible(c *ir.Constraint) string {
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

func predicateOf(c *ir.Constraint, w *ir.Workload, pods selector.Spelling) predicate {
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
	return predicate{level, c.Relation, strings.Join(append(words, clauses(c, w)...), " ")}
}

func clauses(c *ir.Constraint, w *ir.Workload) (words []string) {
	takes := func(kind ast.ClauseKind) bool { return slices.Contains(c.Relation.Row().Clauses, string(kind)) }
	if takes(ast.Per) && (c.TopologyKey != corev1.LabelHostname || c.Relation.IsSpread()) {
		words = append(words, string(ast.Per), selector.NodeKey(c.TopologyKey))
	}
	if c.CrossNamespace {
		words = append(words, string(ast.In), selector.Spelling{NameKey: corev1.LabelMetadataName}.Set(c.Namespaces))
	}
	for _, key := range c.MatchLabelKeys {
		words = append(words, string(ast.Same), podKey(key, w))
	}
	for _, key := range c.MismatchLabelKeys {
		words = append(words, string(ast.Other), podKey(key, w))
	}
	if takes(ast.WithTainted) && !c.HonorTaints {
		words = append(words, string(ast.WithTainted))
	}
	return words
}

func podKey(key string, w *ir.Workload) string {
	switch key {
	case w.Kind.RevisionLabel:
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

// skipRepeatedPreferences skips those that are written twice: they score twice, and a rule written twice counts once.
func (w *workload) skipRepeatedPreferences() {
	for _, same := range xslices.GroupBy(imported(w.items), func(it *item) predicate { return it.predicate }) {
		for _, it := range same {
			if it.Preferred && len(same) > 1 {
				it.skip("the same wish is there twice, and a rule would count once")
			}
		}
	}
}

// skipOrderedTolerations skips those whose order matters: the first to match a taint says how long the pod may stay.
func (w *workload) skipOrderedTolerations() {
	evicting := slices.DeleteFunc(slices.Clone(w.items), func(it *item) bool {
		return it.Constraint == nil || it.Toleration == nil || it.Toleration.Effect != "" && it.Toleration.Effect != corev1.TaintEffectNoExecute
	})
	for _, timed := range evicting {
		a := timed.Toleration
		if a.TolerationSeconds == nil {
			continue
		}
		for _, other := range evicting {
			if b := other.Toleration; overlap(a, b) && (b.TolerationSeconds == nil || *b.TolerationSeconds != *a.TolerationSeconds) {
				const why = "the order of two tolerations decides how long the pod may stay, and rules have no order"
				timed.skip(why)
				other.skip(why)
			}
		}
	}
}

func overlap(a, b *corev1.Toleration) bool {
	return (a.Key == "" || b.Key == "" || a.Key == b.Key) &&
		(a.Operator == corev1.TolerationOpExists || b.Operator == corev1.TolerationOpExists || a.Value == b.Value)
}
