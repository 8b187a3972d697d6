package ir

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
)

// The operators that Kubernetes 1.35 adds to tolerations.
const (
	TolerationOpGt = "Gt"
	TolerationOpLt = "Lt"
)

// Tolerates is Toleration.ToleratesTaint with Gt and Lt. Only a cluster that compares admits a pod with those.
func Tolerates(t *corev1.Toleration, taint *corev1.Taint) bool {
	if t.Operator != TolerationOpGt && t.Operator != TolerationOpLt {
		return t.ToleratesTaint(taint)
	}
	bound, isBound := TaintNumber(t.Value)
	value, isValue := TaintNumber(taint.Value)
	return isBound && isValue && t.Key == taint.Key && (t.Effect == "" || t.Effect == taint.Effect) &&
		(t.Operator == TolerationOpGt && value > bound || t.Operator == TolerationOpLt && value < bound)
}

// TaintNumber reads a value that can be compared: a 64-bit integer with no plus sign and no leading zero.
func TaintNumber(text string) (int64, bool) {
	n, err := strconv.ParseInt(text, 10, 64)
	return n, err == nil && strconv.FormatInt(n, 10) == text
}
