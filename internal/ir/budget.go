package ir

import (
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/ir/selector"
)

// DisruptionBudget is a PodDisruptionBudget that the API server would take.
type DisruptionBudget struct {
	Name      string
	Namespace string // "" if it is not known
	At        diag.Span

	Selector   selector.Set // the empty Set selects no pod
	SelectorAt diag.Span

	MinAvailable, MaxUnavailable *intstr.IntOrString // at most one is set
	LimitAt                      diag.Span           // the value of that one, or At

	EvictsUnhealthy bool // its unhealthyPodEvictionPolicy is AlwaysAllow
}

func (b *DisruptionBudget) String() string { return "PodDisruptionBudget/" + b.Name }

// NeedsScale reports whether the disruption controller takes the expected pods from the replicas of their controllers.
// It then expects no bare pod, and allows nothing while it selects a pod of a Job or a DaemonSet, which have no scale.
func (b *DisruptionBudget) NeedsScale() bool {
	return b.MaxUnavailable != nil || b.MinAvailable != nil && b.MinAvailable.Type == intstr.String
}

// DesiredHealthy returns how many of the expected pods an eviction must leave healthy. Percentages round up in both
// fields. A budget with neither field allows no eviction, and so asks for all.
func (b *DisruptionBudget) DesiredHealthy(expected int) int {
	scaled := func(limit *intstr.IntOrString) int {
		n, _ := intstr.GetScaledValueFromIntOrPercent(limit, expected, true) // the API server refuses a bad one
		return n
	}
	switch {
	case b.MaxUnavailable != nil:
		return max(expected-scaled(b.MaxUnavailable), 0)
	case b.MinAvailable != nil:
		return scaled(b.MinAvailable)
	}
	return expected
}

// DisruptionsAllowed returns how many of the healthy pods may be evicted, as the budget's status has it.
func (b *DisruptionBudget) DisruptionsAllowed(expected, healthy int) int {
	if expected <= 0 || b.MinAvailable == nil && b.MaxUnavailable == nil {
		return 0
	}
	return max(healthy-b.DesiredHealthy(expected), 0)
}
