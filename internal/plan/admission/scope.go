package admission

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// scope is one condition on the pods that a quota counts.
type scope struct {
	name     corev1.ResourceQuotaScope
	operator corev1.ScopeSelectorOperator
	values   []string
}

var scopeNames = []corev1.ResourceQuotaScope{
	corev1.ResourceQuotaScopeBestEffort, corev1.ResourceQuotaScopeNotBestEffort, corev1.ResourceQuotaScopeTerminating, corev1.ResourceQuotaScopeNotTerminating,
	corev1.ResourceQuotaScopePriorityClass, corev1.ResourceQuotaScopeCrossNamespacePodAffinity, corev1.ResourceQuotaScopeVolumeAttributesClass,
}

func readScopes(d *tree.Decoder, spec tree.Node) (scopes []scope) {
	for _, n := range d.Child(spec, "scopes", tree.List).Items() {
		scopes = append(scopes, scope{name: readWord(d, n, spec, "a scope", scopeNames...), operator: corev1.ScopeSelectorOpExists})
	}
	for _, n := range d.Child(d.Child(spec, "scopeSelector", tree.Map), "matchExpressions", tree.List).Items() {
		if !d.Expect(n, "an item of matchExpressions", tree.Map) {
			continue
		}
		s := scope{name: readWord(d, n.Get("scopeName"), n, "scopeName", scopeNames...)}
		operators := []corev1.ScopeSelectorOperator{corev1.ScopeSelectorOpExists}
		if s.name == "" || s.name == corev1.ResourceQuotaScopePriorityClass || s.name == corev1.ResourceQuotaScopeVolumeAttributesClass {
			operators = append(operators, corev1.ScopeSelectorOpDoesNotExist, corev1.ScopeSelectorOpIn, corev1.ScopeSelectorOpNotIn)
		}
		s.operator = readWord(d, n.Get("operator"), n, "the operator of this scope", operators...)
		tree.Decode(d, n.Get("values"), "values", &s.values)
		scopes = append(scopes, s)
	}
	return scopes
}

func (r *request) isInScope(scopes []scope) bool {
	return !slices.ContainsFunc(scopes, func(s scope) bool { return !r.matches(s) })
}

func (r *request) matches(s scope) bool {
	switch s.name {
	case corev1.ResourceQuotaScopeBestEffort:
		return r.isBestEffort()
	case corev1.ResourceQuotaScopeNotBestEffort:
		return !r.isBestEffort()
	case corev1.ResourceQuotaScopeTerminating:
		return r.spec.hasDeadline
	case corev1.ResourceQuotaScopeNotTerminating:
		return !r.spec.hasDeadline
	case corev1.ResourceQuotaScopePriorityClass:
		return s.selects(r.pod.Spec.PriorityClassName)
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		return slices.ContainsFunc(r.workload.Constraints, func(c *ir.Constraint) bool { return c.CrossNamespace })
	default: // it is about claims
		return false
	}
}

func (s scope) selects(class string) bool {
	listed := class != "" && slices.Contains(s.values, class)
	switch s.operator {
	case corev1.ScopeSelectorOpIn:
		return listed
	case corev1.ScopeSelectorOpNotIn:
		return !listed
	case corev1.ScopeSelectorOpDoesNotExist:
		return class == ""
	default:
		return class != ""
	}
}
