package plan_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// bruteForce judges by the scheduler's filter rules, pod against pod. It shares no code with the planner.
type bruteForce struct {
	nodes      []corev1.Node
	namespaces map[string]labels.Set
	placed     []seated
	previous   map[*corev1.Pod]*corev1.Pod // that must run before a pod is created
}

type seated struct {
	pod  *corev1.Pod
	node *corev1.Node
}

// fits tries every order of creation and every node.
func (b *bruteForce) fits(pending []*corev1.Pod, seen map[string]bool) bool {
	var state []string
	for _, s := range b.placed {
		state = append(state, s.pod.Name+"@"+s.node.Name)
	}
	slices.Sort(state)
	if key := fmt.Sprint(state); len(pending) == 0 || seen[key] {
		return len(pending) == 0
	}
	seen[fmt.Sprint(state)] = true
	for i, pod := range pending {
		for n := range b.nodes {
			if slices.Index(pending, pod) < i || slices.Contains(pending, b.previous[pod]) || !b.admits(pod, &b.nodes[n]) {
				continue
			}
			b.placed = append(b.placed, seated{pod, &b.nodes[n]})
			done := b.fits(slices.Delete(slices.Clone(pending), i, i+1), seen)
			if b.placed = b.placed[:len(b.placed)-1]; done {
				return true
			}
		}
	}
	return false
}

func (b *bruteForce) admits(pod *corev1.Pod, node *corev1.Node) bool {
	return bruteSelects(pod, node) && bruteTolerates(pod, node.Spec.Taints) && brutePassesCordon(pod, node) &&
		b.hasRoom(pod, node) && b.keepsApart(pod, node) && b.findsPartners(pod, node) && b.spreads(pod, node)
}

func bruteSelects(pod *corev1.Pod, node *corev1.Node) bool {
	if !labels.SelectorFromSet(pod.Spec.NodeSelector).Matches(labels.Set(node.Labels)) {
		return false
	}
	required := pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	return required == nil || slices.ContainsFunc(required.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
		var s metav1.LabelSelector
		for _, e := range slices.Concat(term.MatchExpressions, term.MatchFields) {
			s.MatchExpressions = append(s.MatchExpressions, metav1.LabelSelectorRequirement{Key: e.Key, Operator: metav1.LabelSelectorOperator(e.Operator), Values: e.Values})
		}
		return bruteMatches(&s, labels.Merge(node.Labels, labels.Set{"metadata.name": node.Name}))
	})
}

func bruteMatches(s *metav1.LabelSelector, set labels.Set) bool {
	return s != nil && labels.SelectorFromValidatedSet(s.MatchLabels).Matches(set) &&
		!slices.ContainsFunc(s.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool {
			value, has := set[e.Key]
			in := has && (len(e.Values) == 0 || slices.Contains(e.Values, value))
			return in != (e.Operator == metav1.LabelSelectorOpIn || e.Operator == metav1.LabelSelectorOpExists)
		})
}

// bruteMerged adds label keys to a selector, as the API server does.
func bruteMerged(s *metav1.LabelSelector, pod *corev1.Pod, op metav1.LabelSelectorOperator, keys []string) *metav1.LabelSelector {
	for _, key := range keys {
		if value, has := pod.Labels[key]; has && s != nil {
			s = s.DeepCopy()
			s.MatchExpressions = append(s.MatchExpressions, metav1.LabelSelectorRequirement{Key: key, Operator: op, Values: []string{value}})
		}
	}
	return s
}

func bruteTolerates(pod *corev1.Pod, taints []corev1.Taint) bool {
	return !slices.ContainsFunc(taints, func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule &&
			!slices.ContainsFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool { return t.ToleratesTaint(&taint) })
	})
}

func brutePassesCordon(pod *corev1.Pod, node *corev1.Node) bool {
	return !node.Spec.Unschedulable || bruteTolerates(pod, []corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}})
}

func (b *bruteForce) hasRoom(pod *corev1.Pod, node *corev1.Node) bool {
	own := pod.Spec.Containers[0]
	pods, used := int64(1), map[corev1.ResourceName]int64{}
	for _, s := range b.placed {
		if s.node != node {
			continue
		}
		pods++
		for name, amount := range s.pod.Spec.Containers[0].Resources.Requests {
			used[name] += amount.MilliValue()
		}
		for _, theirs := range s.pod.Spec.Containers[0].Ports {
			if slices.ContainsFunc(own.Ports, func(p corev1.ContainerPort) bool {
				return p.HostPort == theirs.HostPort && cmp.Or(p.Protocol, "TCP") == cmp.Or(theirs.Protocol, "TCP") &&
					(p.HostIP == theirs.HostIP || p.HostIP == "" || theirs.HostIP == "")
			}) {
				return false
			}
		}
	}
	for name, amount := range own.Resources.Requests {
		if has := node.Status.Allocatable[name]; used[name]+amount.MilliValue() > has.MilliValue() {
			return false
		}
	}
	return pods <= node.Status.Allocatable.Pods().Value()
}

func (b *bruteForce) termSelects(owner *corev1.Pod, term corev1.PodAffinityTerm, other *corev1.Pod) bool {
	inScope := slices.Contains(term.Namespaces, other.Namespace) || bruteMatches(term.NamespaceSelector, b.namespaces[other.Namespace])
	if len(term.Namespaces) == 0 && term.NamespaceSelector == nil {
		inScope = owner.Namespace == other.Namespace
	}
	s := bruteMerged(bruteMerged(term.LabelSelector, owner, "In", term.MatchLabelKeys), owner, "NotIn", term.MismatchLabelKeys)
	return inScope && bruteMatches(s, other.Labels)
}

func bruteTogether(a, b *corev1.Node, key string) bool {
	one, hasOne := a.Labels[key]
	other, hasOther := b.Labels[key]
	return hasOne && hasOther && one == other
}

func (b *bruteForce) keepsApart(pod *corev1.Pod, node *corev1.Node) bool {
	for _, s := range b.placed {
		for _, pair := range [][2]*corev1.Pod{{pod, s.pod}, {s.pod, pod}} {
			for _, term := range pair[0].Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
				if bruteTogether(node, s.node, term.TopologyKey) && b.termSelects(pair[0], term, pair[1]) {
					return false
				}
			}
		}
	}
	return true
}

func (b *bruteForce) findsPartners(pod *corev1.Pod, node *corev1.Node) bool {
	terms := pod.Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	partner := func(other *corev1.Pod) bool {
		return !slices.ContainsFunc(terms, func(term corev1.PodAffinityTerm) bool { return !b.termSelects(pod, term, other) })
	}
	satisfied, anywhere := true, false
	for _, term := range terms {
		if _, has := node.Labels[term.TopologyKey]; !has {
			return false
		}
		here := false
		for _, s := range b.placed {
			if _, has := s.node.Labels[term.TopologyKey]; has && partner(s.pod) {
				anywhere, here = true, here || bruteTogether(node, s.node, term.TopologyKey)
			}
		}
		satisfied = satisfied && here
	}
	return satisfied || !anywhere && partner(pod)
}

func (b *bruteForce) spreads(pod *corev1.Pod, node *corev1.Node) bool {
	hasKeys := func(n *corev1.Node) bool {
		return !slices.ContainsFunc(pod.Spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool {
			return !labels.Set(n.Labels).Has(c.TopologyKey)
		})
	}
	for _, c := range pod.Spec.TopologySpreadConstraints {
		s := bruteMerged(c.LabelSelector, pod, "In", c.MatchLabelKeys)
		counts := map[string]int32{}
		for i := range b.nodes {
			n := &b.nodes[i]
			if !hasKeys(n) || *c.NodeAffinityPolicy == "Honor" && !bruteSelects(pod, n) || *c.NodeTaintsPolicy == "Honor" && !bruteTolerates(pod, n.Spec.Taints) {
				continue
			}
			counts[n.Labels[c.TopologyKey]] += 0
			for _, other := range b.placed {
				if other.node == n && other.pod.DeletionTimestamp == nil && other.pod.Namespace == pod.Namespace && bruteMatches(s, other.pod.Labels) && len(s.MatchLabels)+len(s.MatchExpressions) > 0 {
					counts[n.Labels[c.TopologyKey]]++
				}
			}
		}
		least := slices.Min(append(slices.Collect(maps.Values(counts)), math.MaxInt32))
		if c.MinDomains != nil && len(counts) < int(*c.MinDomains) {
			least = 0
		}
		skew := counts[node.Labels[c.TopologyKey]] - least
		if bruteMatches(s, pod.Labels) {
			skew++
		}
		if skew > c.MaxSkew {
			return false
		}
	}
	return hasKeys(node)
}
