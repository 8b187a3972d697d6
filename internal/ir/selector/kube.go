package selector

import (
	"math"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Fields that are selected like labels. No real key holds a parenthesis.
const (
	KindField      = "(kind)"
	NameField      = "(name)"
	NamespaceField = "(namespace)"
)

func (t Term) NodeExpressions() []corev1.NodeSelectorRequirement {
	out := make([]corev1.NodeSelectorRequirement, 0, len(t))
	for _, r := range t {
		r.expressions(func(op corev1.NodeSelectorOperator, values ...string) {
			out = append(out, corev1.NodeSelectorRequirement{Key: r.Key, Operator: op, Values: values})
		})
	}
	return out
}

// LabelSelector writes t as a selector of pods or namespaces. It uses matchExpressions alone, since kustomize's
// label transformer rewrites matchLabels.
func (t Term) LabelSelector() *metav1.LabelSelector {
	out := &metav1.LabelSelector{}
	for _, e := range t.NodeExpressions() {
		out.MatchExpressions = append(out.MatchExpressions,
			metav1.LabelSelectorRequirement{Key: e.Key, Operator: metav1.LabelSelectorOperator(e.Operator), Values: e.Values})
	}
	return out
}

func (r Req) expressions(add func(op corev1.NodeSelectorOperator, values ...string)) {
	switch {
	case r.IsIn():
		add(corev1.NodeSelectorOpIn, r.Values...)
	case !r.Except:
		add(corev1.NodeSelectorOpDoesNotExist)
	case r.Range != nil:
		if r.Range.Min > 0 {
			add(corev1.NodeSelectorOpGt, strconv.FormatInt(r.Range.Min-1, 10))
		}
		if r.Range.Max < math.MaxInt64 {
			add(corev1.NodeSelectorOpLt, strconv.FormatInt(r.Range.Max+1, 10))
		}
	case !r.Absent:
		add(corev1.NodeSelectorOpExists)
	}
	if r.Except && len(r.Values) > 0 {
		add(corev1.NodeSelectorOpNotIn, r.Values...)
	}
}

// FromLabelSelector reads a selector of pods or namespaces. A nil one matches nothing.
// It reports false for an expression that Kubernetes would refuse.
func FromLabelSelector(s *metav1.LabelSelector) (Set, bool) {
	if s == nil {
		return nil, true
	}
	reqs := make([]Req, 0, len(s.MatchLabels)+len(s.MatchExpressions))
	for key, value := range s.MatchLabels {
		reqs = append(reqs, In(key, value))
	}
	for _, e := range s.MatchExpressions {
		r, ok := fromExpression(e.Key, corev1.NodeSelectorOperator(e.Operator), e.Values)
		if !ok || e.Operator == "Gt" || e.Operator == "Lt" {
			return nil, false
		}
		reqs = append(reqs, r)
	}
	return Of(reqs...), true
}

// FromNodeTerm reads a node selector term, in which the node's name is NameField. An empty one matches nothing.
// It reports false for an expression that Kubernetes would refuse.
func FromNodeTerm(t corev1.NodeSelectorTerm) (Set, bool) {
	var reqs []Req
	for i, e := range append(slices.Clip(t.MatchExpressions), t.MatchFields...) {
		if i >= len(t.MatchExpressions) {
			e.Key = NameField
		}
		r, ok := fromExpression(e.Key, e.Operator, e.Values)
		if !ok {
			return nil, false
		}
		reqs = append(reqs, r)
	}
	if len(reqs) == 0 {
		return nil, true
	}
	return Of(reqs...), true
}

func fromExpression(key string, op corev1.NodeSelectorOperator, values []string) (Req, bool) {
	switch op {
	case corev1.NodeSelectorOpIn:
		return In(key, values...), len(values) > 0
	case corev1.NodeSelectorOpNotIn:
		return NotIn(key, values...), len(values) > 0
	case corev1.NodeSelectorOpExists:
		return Exists(key), len(values) == 0
	case corev1.NodeSelectorOpDoesNotExist:
		return Missing(key), len(values) == 0
	case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
		if len(values) != 1 {
			break
		}
		n, err := strconv.ParseInt(values[0], 10, 64)
		if op == corev1.NodeSelectorOpGt {
			return Greater(key, n), err == nil && n >= 0
		}
		return Less(key, n), err == nil
	}
	return Req{}, false
}
