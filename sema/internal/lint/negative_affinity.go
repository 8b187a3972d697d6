package lint

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

const negativeAffinity code.Code = "negative-affinity"

var negativeAffinityCheck = Check{Codes: []code.Code{negativeAffinity}, Fields: checkNegativeAffinity, Offers: offerLate(negativeAffinity, (*fixer).mendNegative)}

func checkNegativeAffinity(f *fields) {
	for _, m := range f.sound {
		if m.shape != &podTerm || m.generated {
			continue
		}
		if operator, only := onlyExcludes(m.Get("labelSelector")); only && m.inside("podAffinity") && m.Get("matchLabelKeys").Len() == 0 {
			f.log.Found.Add(negativeAffinity.Warning(operator.Span(), "podAffinity with only %s draws the pod to any other pod, and keeps it away from none", operator.Text()).
				WithHelp("to keep away from those pods, move the term to podAntiAffinity, with In for NotIn and Exists for DoesNotExist"))
		}
		if operator, only := onlyExcludes(m.Get("namespaceSelector")); only && !f.target.Version.Lacks(kube.NamespaceSelector) {
			f.log.Found.Add(negativeAffinity.Warning(operator.Span(), "the scheduler lets a namespaceSelector with only %s match every namespace, even those it leaves out", operator.Text()).
				WithHelp("add the expression {key: kubernetes.io/metadata.name, operator: Exists}"))
		}
	}
}

// onlyExcludes returns the first operator of a label selector that has nothing but NotIn and DoesNotExist.
func onlyExcludes(s tree.Node) (tree.Node, bool) {
	expressions := s.Get("matchExpressions")
	for _, e := range expressions.Items() {
		if operator := e.Get("operator").Text(); operator != "NotIn" && operator != "DoesNotExist" {
			return tree.Node{}, false
		}
	}
	first := expressions.Index(0).Get("operator")
	return first, first.Exists() && s.Get("matchLabels").Len() == 0
}

// mendNegative starts from the operator that a finding points at.
func (f *fixer) mendNegative(d diag.Diagnostic) diag.Fix {
	labels := holderOf(f.nodeAt(d.Span), "matchExpressions", "[]", "operator")
	if _, only := onlyExcludes(labels); !only || holdsMark(labels) {
		return diag.Fix{}
	}
	if holderOf(labels, "namespaceSelector").Exists() {
		c := edit.NewChange(labels)
		c.Key("matchExpressions").Append(tree.MapOf(tree.Text(corev1.LabelMetadataName).As("key"), tree.Text("Exists").As("operator")))
		return offer("ask for "+corev1.LabelMetadataName+" too", c.Edits()...)
	}
	return offer("turn the term into podAntiAffinity", f.repel(holderOf(labels, "labelSelector"))...)
}

// repel makes anti-affinity of a term of pod affinity: a term for each expression, since each names pods to keep away from.
func (f *fixer) repel(term tree.Node) []diag.Edit {
	item, list, toSelector := term, required, []string{"labelSelector"}
	if weighted := holderOf(term, "podAffinityTerm"); weighted.Exists() {
		item, list, toSelector = weighted, preferred, []string{"podAffinityTerm", "labelSelector"}
	}
	// Outside an "affinity", or with a patch, one of the two fields may be inherited, and a new list would displace that.
	affinity := holderOf(item, "podAffinity", list, "[]")
	if !holderOf(affinity, "affinity").Exists() || f.patches.Mentions(item.Span(), "ffinity") {
		return nil
	}
	key := term.Get("topologyKey").Str()
	if key == "" || term.Get("mismatchLabelKeys").Len() > 0 || list == required && refusedByPlugin(f.Target, key) || !f.canRepel(item.Span()) {
		return nil
	}
	c := edit.NewChange(affinity)
	c.Key("podAffinity", list).Index(slices.Index(item.Parent().List(), item)).Drop()
	expressions := term.Get("labelSelector", "matchExpressions").List()
	opposite := func(e tree.Node) string {
		return map[string]string{"NotIn": "In", "DoesNotExist": "Exists"}[e.Get("operator").Text()]
	}
	termFor := func(e tree.Node) tree.Value {
		var turn, only edit.Patch
		turn.Key("operator").Set(tree.Text(opposite(e)))
		only.Key(toSelector...).Key("matchExpressions").Set(tree.ListOf(turn.Apply(e.Value())))
		return only.Apply(item.Value())
	}
	repelled := c.Key("podAntiAffinity", list)
	if len(expressions) > 1 {
		for _, e := range expressions {
			repelled.Append(termFor(e).WithoutComments())
		}
		return c.Edits()
	}
	turned := edit.Word(expressions[0].Get("operator"), opposite(expressions[0]))
	repelled.Append(c.StandIn(item, termFor(expressions[0]), turned))
	if affinity.Get("podAffinity").Len() == 1 && item.Parent().Len() == 1 && !affinity.Get("podAntiAffinity").Exists() {
		return c.EditedAs(edit.Word(affinity.Key("podAffinity"), "podAntiAffinity"), turned)
	}
	return c.Edits()
}

// canRepel tries the opposite of a term on the workloads that have it.
func (f *fixer) canRepel(at diag.Span) bool {
	t := f.newTrial()
	return !slices.ContainsFunc(f.carriers[at], func(c constraint) bool { return c.owner.IsPatch }) &&
		t.tryOnCarriers(at, func(c *ir.Constraint) {
			c.Relation = relation.PodAntiAffinity
			c.Selector, _ = c.Selector.Not() // one term has no more opposites than expressions
		}) && t.bringsNoConflict()
}
