package changes_test

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ensure returns what a field points to, which it makes if need be.
func ensure[T any](field **T) *T {
	if *field == nil {
		*field = new(T)
	}
	return *field
}

// rule makes a constraint for a workload, on its own pods or on those of another.
func (w *world) rule(of *workload) rule {
	other := *of
	if len(w.workloads) > 0 {
		other = pick(w.dice, w.workloads...)
	}
	term := corev1.PodAffinityTerm{TopologyKey: pick(w.dice, host, host, zone), LabelSelector: podsOf(other.name)}
	if other.namespace != of.namespace && w.chance(80) {
		term.NamespaceSelector = &metav1.LabelSelector{}
	}
	self := corev1.PodAffinityTerm{TopologyKey: term.TopologyKey, LabelSelector: podsOf(of.name)}
	if w.chance(20) {
		self.MatchLabelKeys = []string{appsv1.ControllerRevisionHashLabelKey}
		if of.kind == deployment {
			self.MatchLabelKeys = []string{appsv1.DefaultDeploymentUniqueLabelKey}
		}
	}

	switch n := w.IntN(100); {
	case n < 25:
		return apart(self)
	case n < 37:
		return apart(term)
	case n < 49:
		return together(term)
	case n < 52:
		return together(self)
	case n < 57:
		return func(p *corev1.PodSpec) {
			list := &ensure(&ensure(&p.Affinity).PodAntiAffinity).PreferredDuringSchedulingIgnoredDuringExecution
			*list = append(*list, corev1.WeightedPodAffinityTerm{Weight: 100, PodAffinityTerm: self})
		}
	case n < 80 && of.kind != daemonSet:
		return w.spread(self)
	case n < 90:
		return func(p *corev1.PodSpec) { p.NodeSelector = map[string]string{diskLabel: "ssd"} }
	}
	nodes := nodesWith(zone, pick(w.dice, corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn), pick(w.dice, w.zones...))
	return func(p *corev1.PodSpec) {
		ensure(&p.Affinity).NodeAffinity = &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: nodes}
	}
}

func apart(term corev1.PodAffinityTerm) rule {
	return func(p *corev1.PodSpec) {
		list := &ensure(&ensure(&p.Affinity).PodAntiAffinity).RequiredDuringSchedulingIgnoredDuringExecution
		*list = append(*list, term)
	}
}

func together(term corev1.PodAffinityTerm) rule {
	return func(p *corev1.PodSpec) {
		list := &ensure(&ensure(&p.Affinity).PodAffinity).RequiredDuringSchedulingIgnoredDuringExecution
		*list = append(*list, term)
	}
}

func (d dice) spread(over corev1.PodAffinityTerm) rule {
	spread := corev1.TopologySpreadConstraint{TopologyKey: pick(d, host, zone), LabelSelector: over.LabelSelector,
		MatchLabelKeys: over.MatchLabelKeys, MaxSkew: pick[int32](d, 1, 1, 2), WhenUnsatisfiable: corev1.DoNotSchedule}
	if d.chance(25) {
		spread.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor)
	}
	if d.chance(15) {
		spread.NodeAffinityPolicy = new(corev1.NodeInclusionPolicyIgnore)
	}
	if d.chance(15) {
		spread.MinDomains = new(int32(3))
	}
	return func(p *corev1.PodSpec) {
		if !slices.ContainsFunc(p.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool { return c.TopologyKey == spread.TopologyKey }) {
			p.TopologySpreadConstraints = append(p.TopologySpreadConstraints, spread)
		}
	}
}
