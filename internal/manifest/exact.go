package manifest

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/yaml/tree"
)

const refused = "Kubernetes would refuse it"

// ReadExactly returns an item's constraint, or nil if it has none. If the item says more than the constraint does,
// as with a misspelled key, or if Kubernetes would refuse it, the flaw says so.
func (t *Template) ReadExactly(list ir.List, item tree.Node) (c *ir.Constraint, flaw string) {
	strict := tree.Decoder{Strict: true}
	switch c = t.decodeItem(&strict, list, item); {
	case t.fillsSpread(item):
		return t.decodeItem(&tree.Decoder{}, list, item), "sclang has no " + t.Layout.FillsSpread
	case len(strict.Faults) > 0:
		return t.decodeItem(&tree.Decoder{}, list, item), strict.Faults[0].Message
	case c == nil || !hasValidOptions(c, item) || !hasValidLabels(c.Selector) || !hasValidLabels(c.Namespaces):
		return c, refused
	}
	if item.Get("podAffinityTerm").Exists() {
		item = item.Get("podAffinityTerm")
	}
	// Even a field that only spells out the default has no place on a version that lacks it.
	isWritten := func(f kube.Feature) bool {
		return f.InSpread == c.Relation.IsSpread() && item.Get(f.Field).Kind() != tree.Null
	}
	if f, lacks := t.Target.Version.FirstLacking(isWritten); lacks {
		return c, t.Target.Version.Shortfall("it", f)
	}
	return c, ""
}

// ReadExpression is ReadExactly for one expression of a node term.
func ReadExpression(n tree.Node) (c *ir.Constraint, flaw string) {
	var e corev1.NodeSelectorRequirement
	strict := tree.Decoder{Strict: true}
	tree.Decode(&strict, n, "an expression", &e)
	nodes, accepted := selector.FromNodeTerm(corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{e}})
	if accepted {
		c = new(ir.RequiredNodeAffinity.Blank()).WithSelector(nodes)
	}
	switch {
	case len(strict.Faults) > 0:
		return c, strict.Faults[0].Message
	case !accepted || !hasValidLabels(nodes):
		return c, refused
	}
	return c, ""
}

// hasValidOptions checks the fields whose wrong values a constraint would take for right ones.
func hasValidOptions(c *ir.Constraint, item tree.Node) bool {
	term := item
	if c.Preferred && !c.Relation.IsSpread() {
		if c.Weight < 1 || c.Weight > 100 {
			return false
		}
		term = item.Get("podAffinityTerm")
	}
	for _, key := range []string{"nodeAffinityPolicy", "nodeTaintsPolicy"} {
		if policy := item.Get(key); policy.Kind() != tree.Null && policy.Text() != "Honor" && policy.Text() != "Ignore" {
			return false
		}
	}
	if domains, given := item.Get("minDomains").Int(); given && (domains < 1 || c.Preferred) {
		return false
	}
	keys := xslices.Map(slices.Concat(term.Get("matchLabelKeys").List(), term.Get("mismatchLabelKeys").List()), tree.Node.Text)
	return len(xslices.Unique(keys)) == len(keys) && !slices.ContainsFunc(c.MatchLabelKeys, c.Selector.HasKey)
}

func hasValidLabels(s selector.Set) bool {
	badValue := func(value string) bool { return len(validation.IsValidLabelValue(value)) > 0 }
	isBad := func(r selector.Req) bool {
		return r.Key != selector.NameField && (len(validation.IsQualifiedName(r.Key)) > 0 || slices.ContainsFunc(r.Values, badValue))
	}
	return !slices.ContainsFunc(s, func(t selector.Term) bool { return slices.ContainsFunc(t, isBad) })
}
