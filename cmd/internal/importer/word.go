package importer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
)

// relation is a rule without its primary.
type predicate struct {
	level string // "required:" or "preferred:50"
	verb  string
	rest  string
}

const tolerates = "tolerates"

func (r predicate) rule(primary string) string {
	return strings.Join([]string{r.level, primary, r.verb, r.rest}, " ")
}

// word gives each item its relation, or a reason to stay.
func (im *importer) word(label string) {
	trials := trials{label: label, parsed: map[predicate]*ruleFile{}}
	for _, w := range im.workloads {
		for it := range w.taken() {
			if it.leave(unsayable(it.Constraint)); it.stays == "" {
				it.predicate = wordOf(it.Constraint, w.Workload, selector.Spelling{Bare: label})
				it.leave(trials.try(it))
			}
		}
		w.leaveRepeats()
		w.leaveOrdered()
	}
}

func unsayable(c *ir.Constraint) string {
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

func wordOf(c *ir.Constraint, w *ir.Workload, pods selector.Spelling) predicate {
	r := predicate{level: "required:"}
	if c.Preferred {
		if r.level = "preferred:"; !c.Relation.IsSpread() {
			r.level += strconv.Itoa(int(c.Weight))
		}
	}
	target := pods.Set(c.Selector)
	if w.Self != nil && c.Selector.ID() == (selector.Set{w.Self}).ID() {
		target = "self"
	}
	var words []string
	switch c.Relation {
	case relation.Toleration:
		return predicate{r.level, tolerates, taint(c.Toleration)}
	case relation.NodeAffinity:
		return predicate{r.level, "@", selector.Spelling{Nodes: true}.Set(c.Selector)}
	case relation.PodAffinity:
		r.verb, words = "&", []string{target}
	case relation.PodAntiAffinity:
		r.verb, words = "^", []string{target}
	case relation.Spread, relation.Max:
		if r.verb = "spread"; c.Relation == relation.Max {
			r.verb = "max"
		}
		if c.MaxSkew != 1 || r.verb == "max" {
			words = append(words, strconv.Itoa(int(c.MaxSkew)))
		}
		if target != "self" {
			words = append(words, "of", target)
		}
	}
	r.rest = strings.Join(append(words, clauses(c, w)...), " ")
	return r
}

func clauses(c *ir.Constraint, w *ir.Workload) (words []string) {
	if c.TopologyKey != corev1.LabelHostname || c.Relation.IsSpread() {
		words = append(words, "per", selector.NodeKey(c.TopologyKey))
	}
	if c.CrossNamespace {
		words = append(words, "in", selector.Spelling{Bare: corev1.LabelMetadataName}.Set(c.Namespaces))
	}
	for _, key := range c.MatchLabelKeys {
		words = append(words, "same", podKey(key, w))
	}
	for _, key := range c.MismatchLabelKeys {
		words = append(words, "other", podKey(key, w))
	}
	if c.Relation == relation.Spread && !c.HonorTaints {
		words = append(words, "with tainted")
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
	text := t.Key
	switch {
	case t.Key == "":
		text = "*"
	case t.Operator == corev1.TolerationOpExists:
	case t.Value == "":
		text += `=""`
	default:
		text += "=" + t.Value
	}
	if t.Effect != "" {
		text += ":" + string(t.Effect)
	}
	if t.TolerationSeconds != nil {
		text += fmt.Sprintf(" for %d", *t.TolerationSeconds)
	}
	return text
}

// leaveRepeats keeps wishes that are written twice: they score twice, and a rule written twice counts once.
func (w *workload) leaveRepeats() {
	first := map[predicate]*item{}
	for it := range w.taken() {
		if twin := first[it.predicate]; twin == nil {
			first[it.predicate] = it
		} else if it.Preferred {
			const why = "the same wish is there twice, and a rule would count once"
			it.leave(why)
			twin.leave(why)
		}
	}
}

// leaveOrdered keeps tolerations whose order matters: the first to match a taint says how long the pod may stay.
func (w *workload) leaveOrdered() {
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
				timed.leave(why)
				other.leave(why)
			}
		}
	}
}

func overlap(a, b *corev1.Toleration) bool {
	return (a.Key == "" || b.Key == "" || a.Key == b.Key) &&
		(a.Operator == corev1.TolerationOpExists || b.Operator == corev1.TolerationOpExists || a.Value == b.Value)
}
