package ir_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/ir"
)

func TestTolerates(t *testing.T) {
	for _, c := range []struct {
		toleration corev1.Toleration
		value      string
		want       bool
	}{
		{corev1.Toleration{Key: "grade", Operator: "Gt", Value: "9"}, "10", true},
		{corev1.Toleration{Key: "grade", Operator: "Gt", Value: "9"}, "9", false},
		{corev1.Toleration{Key: "grade", Operator: "Gt", Value: "9"}, "010", false},
		{corev1.Toleration{Key: "grade", Operator: "Lt", Value: "9", Effect: "NoSchedule"}, "8", true},
		{corev1.Toleration{Key: "grade", Operator: "Lt", Value: "9"}, "9", false},
		{corev1.Toleration{Key: "grade", Operator: "Lt", Value: "9"}, "low", false},
		{corev1.Toleration{Key: "grade", Operator: "Lt", Value: "9", Effect: "NoExecute"}, "8", false},
		{corev1.Toleration{Key: "other", Operator: "Lt", Value: "9"}, "8", false},
		{corev1.Toleration{Key: "grade", Value: "9"}, "9", true},
		{corev1.Toleration{Operator: "Exists"}, "low", true},
	} {
		if got := ir.Tolerates(&c.toleration, &corev1.Taint{Key: "grade", Value: c.value, Effect: "NoSchedule"}); got != c.want {
			t.Errorf("%+v on grade=%s: got %t", c.toleration, c.value, got)
		}
	}
}
