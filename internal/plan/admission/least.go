package admission

import (
	"math"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/plan/cluster"
)

// Least returns sums to which a pod's requests can surely be lowered: they cover its overhead, and what the LimitRanges
// of its namespace ask of it while its limits stay as they are.
func (c *Chain) Least(spec Spec, namespace string) cluster.Resources {
	r := request{spec: spec, pod: spec.pod()}
	r.applyDefaults(c.limitRanges[namespace])
	floors := func(kind corev1.LimitType, limits corev1.ResourceList) cluster.Resources {
		most := cluster.Resources{}
		for _, l := range c.limitRanges[namespace] {
			for _, item := range l.items {
				if item.Type != kind {
					continue
				}
				for name, least := range item.Min {
					most[name] = max(most[name], cluster.Amount(name, least))
				}
				for name, ratio := range item.MaxLimitRequestRatio {
					most[name] = max(most[name], int64(math.Ceil(float64(cluster.Amount(name, limits[name]))/max(ratio.AsApproximateFloat64(), 1))))
				}
			}
		}
		return most
	}
	least := cluster.Resources{}
	for _, container := range r.containers() {
		for name, amount := range floors(corev1.LimitTypeContainer, container.Resources.Limits) {
			least[name] += amount
		}
	}
	for name, amount := range floors(corev1.LimitTypePod, r.wholePod().Limits) {
		least[name] = max(least[name], amount)
	}
	for name, amount := range cluster.ResourcesOf(r.pod.Spec.Overhead) {
		least[name] += amount
	}
	return least
}
