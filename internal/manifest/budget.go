package manifest

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Budget reads a PodDisruptionBudget. It reports false for another kind, and for a budget that the API server would
// refuse, whose faults it adds to r.Faults.
func (r *Reader) Budget(o *Object, defaultNamespace string) (*ir.DisruptionBudget, bool) {
	if !o.Is("policy", "PodDisruptionBudget") {
		return nil, false
	}
	faults := len(r.Faults)
	spec := r.Child(o.Node, "spec", tree.Map)
	b := &ir.DisruptionBudget{Name: o.Name, Namespace: cmp.Or(o.Namespace, defaultNamespace), At: o.NameSpan()}
	b.LimitAt, b.SelectorAt = b.At, b.At
	if n := r.Child(spec, "selector", tree.Map); n.Exists() {
		b.Selector, b.SelectorAt = r.budgetSelector(n), spec.Key("selector").Span()
		if b.Selector.IsAll() && o.APIVersion == "policy/v1beta1" {
			b.Selector = nil
		}
	}
	if b.MinAvailable = r.podCount(spec, "minAvailable"); b.MinAvailable != nil {
		b.LimitAt = spec.Get("minAvailable").Span()
	}
	if b.MaxUnavailable = r.podCount(spec, "maxUnavailable"); b.MaxUnavailable != nil {
		b.LimitAt = spec.Get("maxUnavailable").Span()
	}
	if b.MinAvailable != nil && b.MaxUnavailable != nil {
		r.Faults.Add(code.Refused.Error(b.LimitAt, "a budget cannot have both minAvailable and maxUnavailable").WithHelp("remove one of them"))
	}
	b.EvictsUnhealthy = r.Child(spec, "unhealthyPodEvictionPolicy", tree.String).Text() == "AlwaysAllow"
	if len(r.Faults) > faults {
		return nil, false
	}
	return b, true
}

func (r *Reader) budgetSelector(n tree.Node) selector.Set {
	var s metav1.LabelSelector
	strict := tree.Decoder{Strict: true} // without its unknown key, a selector would take in every pod
	if !tree.Decode(&strict, n, "selector", &s) {
		r.Faults = append(r.Faults, strict.Faults...)
		return nil
	}
	set, accepted := selector.FromLabelSelector(&s)
	if !accepted {
		r.Faults.Add(code.Refused.Error(n.Key("matchExpressions").Span(), "an expression of this selector has an operator that is unknown, or does not fit its values").
			WithHelp("use In or NotIn with values, and Exists or DoesNotExist without"))
	}
	return set
}

// podCount reads a number of pods or a percentage of them. It returns nil if there is none, or a faulty one.
func (r *Reader) podCount(spec tree.Node, key string) *intstr.IntOrString {
	r.ExpectOnce(spec, key)
	n := spec.Get(key)
	count, isWhole := n.Int()
	digits, isPercent := strings.CutSuffix(n.Text(), "%")
	number, err := strconv.ParseUint(digits, 10, 31)
	const help = "write a number of pods, as in 1, or a percentage, as in 25%%"
	switch {
	case n.Kind() == tree.Null:
	case isWhole && count >= 0 && count <= math.MaxInt32:
		return new(intstr.FromInt32(int32(count)))
	case isPercent && err == nil && number <= 100:
		return new(intstr.FromString(n.Text()))
	case isWhole, isPercent && err == nil:
		r.Faults.Add(code.Refused.Error(n.Span(), "%s is out of range: %s", key, n.Text()).WithHelp("write a number of pods from 0, or a percentage up to 100%%"))
	case n.Kind() != tree.String:
		r.Faults.Add(code.WrongType.Error(n.Span(), "%s must be a whole number or a percentage, not %s", key, n.Kind()).WithHelp(help))
	case err == nil:
		r.Faults.Add(code.WrongType.Error(n.Span(), "%s is a string, and so must be a percentage", key).WithHelp("remove the quotes"))
	default:
		r.Faults.Add(code.WrongType.Error(n.Span(), "%s must be a whole number or a percentage, not %s", key, spell.Quote(n.Text())).WithHelp(help))
	}
	return nil
}
