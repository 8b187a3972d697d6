package admission

import (
	"cmp"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
)

var defaultTolerations = xslices.Map([]string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable}, func(key string) *corev1.Toleration {
	return &corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: new(int64(300))}
})

// addDefaultTolerations goes by the key and the effect of the pod's own, even if their value keeps them from matching.
func (r *request) addDefaultTolerations() {
	if r.workload.Kind.OnePerNode { // its controller has added both, without end
		return
	}
	for _, t := range defaultTolerations {
		if !slices.ContainsFunc(r.workload.Constraints, func(c *ir.Constraint) bool {
			own := c.Toleration
			return own != nil && (own.Key == "" || own.Key == t.Key) && (own.Effect == "" || own.Effect == t.Effect)
		}) {
			r.Constraints = append(r.Constraints, tolerating(t, r.workload.At))
		}
	}
}

func tolerating(t *corev1.Toleration, at diag.Span) *ir.Constraint {
	c := ir.Tolerations.Blank()
	c.Origin, c.Toleration = &ir.Origin{At: at}, t
	return &c
}

// mergeTolerations appends those of a RuntimeClass, and drops each that another covers. That bears on eviction, where
// the first to match a taint says how long the pod stays.
func (r *request) mergeTolerations(more []corev1.Toleration) {
	isToleration := func(c *ir.Constraint) bool { return c.Toleration != nil }
	own := xslices.Filter(r.workload.Constraints, isToleration)
	added, others := xslices.Partition(r.Constraints, isToleration)
	all := slices.Concat(own, added)
	for i := range more {
		all = append(all, tolerating(&more[i], r.spec.runtimeClass.at))
	}
	r.Constraints = others
	var kept []*ir.Constraint
	for i, c := range all {
		coversIt := func(other *ir.Constraint) bool { return covers(other.Toleration, c.Toleration) }
		isWider := func(other *ir.Constraint) bool {
			return coversIt(other) && !reflect.DeepEqual(other.Toleration, c.Toleration)
		}
		switch {
		case !slices.ContainsFunc(kept, coversIt) && !slices.ContainsFunc(all[i+1:], isWider):
			if kept = append(kept, c); i >= len(own) {
				r.Constraints = append(r.Constraints, c)
			}
		case i < len(own):
			r.Superseded = append(r.Superseded, c)
		}
	}
}

func covers(wide, t *corev1.Toleration) bool {
	exists := wide.Operator == corev1.TolerationOpExists
	endsSooner := wide.Effect == corev1.TaintEffectNoExecute && wide.TolerationSeconds != nil &&
		(t.TolerationSeconds == nil || *t.TolerationSeconds > *wide.TolerationSeconds)
	return reflect.DeepEqual(wide, t) ||
		(wide.Key == t.Key || wide.Key == "" && exists) && (wide.Effect == t.Effect || wide.Effect == "") && !endsSooner &&
			(exists || cmp.Or(wide.Operator, corev1.TolerationOpEqual) == corev1.TolerationOpEqual && t.Operator == corev1.TolerationOpEqual && t.Value == wide.Value)
}
