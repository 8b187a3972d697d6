package selector_test

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"pgregory.net/rapid"

	"github.com/sclc/sclc/internal/ir/selector"
)

var operators = map[corev1.NodeSelectorOperator]selection.Operator{
	"In": selection.In, "NotIn": selection.NotIn, "Exists": selection.Exists, "DoesNotExist": selection.DoesNotExist,
	"Gt": selection.GreaterThan, "Lt": selection.LessThan,
}

// drawDerived returns terms that the algebra made, which are harder to write than those that were typed.
func drawDerived(t *rapid.T, comparisons bool) selector.Set {
	a, _ := drawSet(t, comparisons)
	b, _ := drawSet(t, false)
	return slices.Concat(must(t)(selector.Or(a, b)), must(t)(a.And(must(t)(b.Not()))))
}

func TestNodeExpressions(t *testing.T) {
	check(t, func(t *rapid.T, comparisons bool) string {
		compared := false
		for _, term := range drawDerived(t, comparisons) {
			written, kube := term.NodeExpressions(), labels.NewSelector()
			for _, e := range written {
				kube = kube.Add(requirement(t, e.Key, operators[e.Operator], e.Values))
				compared = compared || e.Operator == "Gt" || e.Operator == "Lt"
			}
			expect(t, fmt.Sprint("the term written as ", written), selector.Set{term}, selectedBy(kube))
			if back, ok := selector.FromNodeTerm(corev1.NodeSelectorTerm{MatchExpressions: written}); len(term) > 0 {
				expect(t, fmt.Sprint("the term read back (", ok, ")"), back, selectedBy(kube))
			}
		}
		return fmt.Sprint("compared: ", compared)
	}, "compared: true", "compared: false")
}

func TestLabelSelector(t *testing.T) {
	check(t, func(t *rapid.T, _ bool) string {
		s := drawDerived(t, false)
		for _, term := range s {
			written := term.LabelSelector()
			kube, err := metav1.LabelSelectorAsSelector(written)
			if err != nil || written.MatchLabels != nil {
				t.Fatalf("%v: %v", written, err)
			}
			expect(t, "the term written as "+kube.String(), selector.Set{term}, selectedBy(kube))
		}
		return size(s)
	}, "terms")
}

func TestFromLabelSelector(t *testing.T) {
	keys, values := rapid.SampledFrom([]string{"a", "b"}), rapid.SampledFrom([]string{"x", "y", "1"})
	expressions := rapid.Custom(func(t *rapid.T) metav1.LabelSelectorRequirement {
		op := rapid.SampledFrom([]metav1.LabelSelectorOperator{"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "in"}).Draw(t, "operator")
		return metav1.LabelSelectorRequirement{Key: keys.Draw(t, "key"), Operator: op, Values: rapid.SliceOfN(values, 0, 2).Draw(t, "values")}
	})
	check(t, func(t *rapid.T, _ bool) string {
		written := &metav1.LabelSelector{
			MatchLabels:      rapid.MapOfN(keys, values, 0, 1).Draw(t, "labels"),
			MatchExpressions: rapid.SliceOfN(expressions, 0, 2).Draw(t, "expressions"),
		}
		s, ok := selector.FromLabelSelector(written)
		kube, err := metav1.LabelSelectorAsSelector(written)
		if ok != (err == nil) {
			t.Fatalf("%v is read: %t, but Kubernetes says %v", written, ok, err)
		}
		if !ok {
			return "refused"
		}
		expect(t, kube.String(), s, selectedBy(kube))
		return size(s)
	}, "refused", "one term")
	if s, ok := selector.FromLabelSelector(nil); !ok || len(s) > 0 {
		t.Errorf("a nil selector is %s, %t", show(s), ok)
	}
}

func TestFromNodeTerm(t *testing.T) {
	one := func(key string, op corev1.NodeSelectorOperator, values ...string) []corev1.NodeSelectorRequirement {
		return []corev1.NodeSelectorRequirement{{Key: key, Operator: op, Values: values}}
	}
	for want, term := range map[string]corev1.NodeSelectorTerm{
		"not *":              {},
		"name(n1) and n > 3": {MatchExpressions: one("n", "Gt", "3"), MatchFields: one("metadata.name", "In", "n1")},
	} {
		if s, ok := selector.FromNodeTerm(term); !ok || show(s) != want {
			t.Errorf("got %s, %t; want %s", show(s), ok, want)
		}
	}
	for _, bad := range [][]corev1.NodeSelectorRequirement{
		one("n", "Gt"), one("n", "Lt", "1", "2"), one("n", "Lt", "x"), one("n", "Gt", "-1"), one("n", "Equals", "1"), one("n", "In"),
	} {
		if s, ok := selector.FromNodeTerm(corev1.NodeSelectorTerm{MatchExpressions: bad}); ok {
			t.Errorf("%v is read as %s", bad, show(s))
		}
	}
}
