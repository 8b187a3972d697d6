package plan_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

var brutePriorities = map[string]int32{"low": -5, "high": 100, "patient": 100}

func brutePreemptionPolicy(class string) *corev1.PreemptionPolicy {
	if class == "patient" {
		return new(corev1.PreemptNever)
	}
	return new(corev1.PreemptLowerPriority)
}

// pod returns a pod as its controller creates it and the API server stores it.
func (c bruteCluster) pod(p brutePod) *corev1.Pod {
	p.node, p.started = noNode, false
	if c.admitted[p] == nil {
		c.admitted[p] = c.admit(c.created(p), p.early)
	}
	return c.admitted[p]
}

func bruteHash(revision int) string { return fmt.Sprint("5d7c9b8f", 4+revision) }

func (c bruteCluster) created(p brutePod) *corev1.Pod {
	if p.owner == noOwner {
		return c.others[p.slot].DeepCopy()
	}
	own := c.workloads[p.owner]
	pod := own.templates[p.revision].DeepCopy()
	switch own.kind {
	case "Deployment":
		pod.Labels["pod-template-hash"] = own.name + bruteHash(p.revision)
	case "StatefulSet":
		pod.Name = fmt.Sprint(own.name, "-", p.slot)
		pod.Labels[podNameLabel], pod.Labels[podIndexLabel] = pod.Name, fmt.Sprint(p.slot)
		pod.Labels["controller-revision-hash"] = own.name + "-" + bruteHash(p.revision)
	case "DaemonSet":
		pod.Labels["controller-revision-hash"], pod.Labels["pod-template-generation"] = own.name+bruteHash(p.revision), fmt.Sprint(1+p.revision)
		pod.Spec.Tolerations = append(pod.Spec.Tolerations, corev1.Toleration{Key: corev1.TaintNodeUnschedulable, Operator: "Exists", Effect: "NoSchedule"})
		pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{
			{MatchFields: []corev1.NodeSelectorRequirement{{Key: "metadata.name", Operator: "In", Values: []string{c.nodes[p.slot].Name}}}},
		}}
	}
	return pod
}

func (c bruteCluster) admit(pod *corev1.Pod, early bool) *corev1.Pod {
	pod.Spec.Priority, pod.Spec.PreemptionPolicy = new(brutePriorities[pod.Spec.PriorityClassName]), brutePreemptionPolicy(pod.Spec.PriorityClassName)
	if own := &pod.Spec.Containers[0].Resources; c.limits != nil && !early {
		if own.Requests == nil {
			own.Requests = c.limits.DefaultRequest
		}
		own.Limits = c.limits.Default
		pod.Annotations = map[string]string{"kubernetes.io/limit-ranger": "LimitRanger plugin set: cpu request for container main"}
	}
	return pod
}

// bruteUsage returns what some pods use of a quota.
func bruteUsage(pods []*corev1.Pod) corev1.ResourceList {
	var cpu resource.Quantity
	for _, pod := range pods {
		cpu.Add(*pod.Spec.Containers[0].Resources.Requests.Cpu())
	}
	return corev1.ResourceList{corev1.ResourcePods: *resource.NewQuantity(int64(len(pods)), resource.DecimalSI), corev1.ResourceRequestsCPU: cpu}
}

func (c bruteCluster) podsOf(s bruteState) (pods []*corev1.Pod) {
	for _, p := range s.pods {
		pods = append(pods, c.pod(p))
	}
	return pods
}

func (c bruteCluster) refuses(s bruteState, p brutePod) bool {
	own := c.pod(p).Spec.Containers[0].Resources
	if own.Limits != nil && own.Requests.Cpu().Cmp(*own.Limits.Cpu()) > 0 {
		return true
	}
	for name, hard := range c.quota {
		used := bruteUsage(c.podsOf(s.with(p)))[name]
		if used.Cmp(hard) > 0 || name == corev1.ResourceRequestsCPU && own.Requests == nil { // a quota on CPU wants each pod to ask for some
			return true
		}
	}
	return false
}
