package plan_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// smallCase is one question, both as files and as the brute force wants it.
type smallCase struct {
	*rand.Rand
	bruteForce
	plain               bool // the nodes differ little, so that many are interchangeable
	numbered            bool // most workloads have ordinals, and many terms go by them
	pending             []*corev1.Pod
	manifests, nodeList strings.Builder
}

func anyOf[T any](c *smallCase, options ...T) T { return options[c.IntN(len(options))] }

func (c *smallCase) oneIn(n int) bool { return c.IntN(n) == 0 }

func (c *smallCase) rarely(n int) bool { return !c.plain && c.oneIn(n) }

func asJSON(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

const (
	podNameLabel  = "statefulset.kubernetes.io/pod-name"
	podIndexLabel = "apps.kubernetes.io/pod-index"
	jobIndexLabel = "batch.kubernetes.io/job-completion-index"
)

func newSmallCase(seed uint64, numbered bool) *smallCase {
	c := &smallCase{Rand: rand.New(rand.NewPCG(seed, 0)), numbered: numbered}
	c.previous = map[*corev1.Pod]*corev1.Pod{}
	c.plain, c.namespaces = c.oneIn(2) || numbered && !c.oneIn(4), map[string]labels.Set{}
	for _, name := range []string{"default", "other"} {
		c.namespaces[name] = labels.Set{"team": anyOf(c, "red", "blue"), corev1.LabelMetadataName: name}
		fmt.Fprintf(&c.manifests, "---\n{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {team: %s}}}\n", name, c.namespaces[name]["team"])
	}
	nodes, fewPods := anyOf(c, 2, 3, 3, 4, 4), 6
	if numbered { // no two pods are alike, which costs the brute force far more
		nodes, fewPods = max(nodes-1, 2), 4
	}
	for i := range nodes {
		c.nodes = append(c.nodes, c.node(fmt.Sprint("n", i)))
		fmt.Fprintf(&c.nodeList, "---\n%s\n", asJSON(c.nodes[i]))
	}
	for i := range anyOf(c, 0, 0, 1, 2) {
		pod, node := c.pod(fmt.Sprint("running", i)), &c.nodes[c.IntN(len(c.nodes))]
		if numbered && c.oneIn(2) {
			pod.Labels[podIndexLabel] = anyOf(c, "0", "1", "2")
		}
		pod.Spec.NodeName, c.placed = node.Name, append(c.placed, seated{pod, node})
		fmt.Fprintf(&c.manifests, "---\n%s\n", asJSON(pod))
	}
	for i, n := 0, anyOf(c, 1, 2, 3, 3, 4); i < n && len(c.pending) < fewPods; i++ {
		c.workload(c.pod(fmt.Sprint("w", i)))
	}
	return c
}

func (c *smallCase) node(name string) corev1.Node {
	n := corev1.Node{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Node"}}
	n.Name, n.Labels = name, map[string]string{corev1.LabelHostname: name, corev1.LabelTopologyZone: anyOf(c, "a", "b"), "rack": "r1", "disk": "ssd"}
	n.Status.Allocatable = corev1.ResourceList{"cpu": resource.MustParse("4"), "memory": resource.MustParse("4Gi"), "pods": resource.MustParse("9")}
	if c.plain {
		return n
	}
	n.Labels["rack"], n.Labels["disk"] = anyOf(c, "r1", "r2", "r3"), anyOf(c, "ssd", "ssd", "hdd")
	n.Status.Allocatable["cpu"], n.Status.Allocatable["pods"] = resource.MustParse(anyOf(c, "3", "4", "6")), resource.MustParse(anyOf(c, "2", "3", "9"))
	if c.oneIn(4) {
		delete(n.Labels, anyOf(c, corev1.LabelHostname, corev1.LabelTopologyZone, "rack", "disk"))
	}
	if c.oneIn(5) {
		n.Spec.Taints = []corev1.Taint{{Key: "gpu", Effect: anyOf[corev1.TaintEffect](c, "NoSchedule", "NoExecute", "PreferNoSchedule")}}
	}
	n.Spec.Unschedulable = c.oneIn(10)
	return n
}

func (c *smallCase) key() string {
	return anyOf(c, corev1.LabelHostname, corev1.LabelHostname, corev1.LabelTopologyZone, "rack")
}

func (c *smallCase) selector(own string) *metav1.LabelSelector {
	if c.oneIn(15) {
		return anyOf(c, nil, &metav1.LabelSelector{})
	}
	if c.numbered && c.oneIn(2) {
		e := anyOf(c, []metav1.LabelSelectorRequirement{
			{Key: podNameLabel, Values: []string{anyOf(c, own, own, "w0") + anyOf(c, "-0", "-1", "-1", "-2")}},
			{Key: podNameLabel, Values: []string{own + "-1", anyOf(c, "w0-2", "w1-0")}},
			{Key: podIndexLabel, Values: []string{anyOf(c, "0", "1", "2")}}, {Key: jobIndexLabel, Values: []string{anyOf(c, "0", "1", "2")}},
		}...)
		e.Operator = anyOf[metav1.LabelSelectorOperator](c, "In", "In", "In", "NotIn")
		return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{e}}
	}
	e := anyOf(c, []metav1.LabelSelectorRequirement{
		{Key: "app", Operator: "In", Values: []string{own}}, {Key: "app", Operator: "In", Values: []string{own, anyOf(c, "w0", "w1")}},
		{Key: "app", Operator: "In", Values: []string{anyOf(c, "w0", "w0", "w1", "w2")}}, {Key: "app", Operator: "NotIn", Values: []string{own}},
		{Key: "tier", Operator: "In", Values: []string{anyOf(c, "x", "y")}}, {Key: "tier", Operator: "Exists"},
	}...)
	return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{e}}
}

func (c *smallCase) terms(own string, n int) (terms []corev1.PodAffinityTerm) {
	for range n {
		t := corev1.PodAffinityTerm{LabelSelector: c.selector(own), TopologyKey: c.key()}
		if c.rarely(4) {
			t.Namespaces = anyOf(c, nil, []string{"other"}, []string{"default", "other"})
			t.NamespaceSelector = anyOf(c, nil, &metav1.LabelSelector{}, &metav1.LabelSelector{MatchLabels: map[string]string{"team": "red"}})
		}
		if t.LabelSelector != nil && c.oneIn(6) {
			*anyOf(c, &t.MatchLabelKeys, &t.MismatchLabelKeys) = []string{anyOf(c, "track", "pod-template-hash")}
		}
		if keys := c.ordinalKeys(t.LabelSelector); keys != nil {
			*anyOf(c, &t.MatchLabelKeys, &t.MismatchLabelKeys) = keys
		}
		terms = append(terms, t)
	}
	return terms
}

func (c *smallCase) spread(own, key string) corev1.TopologySpreadConstraint {
	policy := func() *corev1.NodeInclusionPolicy {
		p := anyOf[corev1.NodeInclusionPolicy](c, "Honor", "Ignore")
		return &p
	}
	s := corev1.TopologySpreadConstraint{
		MaxSkew: anyOf[int32](c, 1, 1, 2), TopologyKey: key, WhenUnsatisfiable: corev1.DoNotSchedule,
		LabelSelector: c.selector(own), NodeAffinityPolicy: policy(), NodeTaintsPolicy: policy(),
	}
	if domains := anyOf[int32](c, 1, 2, 3, math.MaxInt32); c.oneIn(3) {
		s.MinDomains = &domains
	}
	if s.LabelSelector != nil && c.oneIn(5) {
		s.MatchLabelKeys = []string{anyOf(c, "track", "pod-template-hash")}
	}
	if keys := c.ordinalKeys(s.LabelSelector); keys != nil {
		s.MatchLabelKeys = keys
	}
	return s
}

// ordinalKeys sometimes returns a label key that differs by replica. The API server refuses one that the selector has.
func (c *smallCase) ordinalKeys(s *metav1.LabelSelector) []string {
	if !c.numbered || s == nil || len(s.MatchExpressions) == 0 || c.oneIn(2) {
		return nil
	}
	if key := anyOf(c, podIndexLabel, podIndexLabel, podNameLabel, jobIndexLabel); key != s.MatchExpressions[0].Key {
		return []string{key}
	}
	return nil
}

func (c *smallCase) pod(name string) *corev1.Pod {
	p := &corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}}
	p.Name, p.Namespace, p.Labels = name, "default", map[string]string{"app": name, "tier": anyOf(c, "x", "y"), "track": anyOf(c, "old", "new")}
	if c.oneIn(4) {
		delete(p.Labels, anyOf(c, "tier", "track"))
	}
	if c.rarely(5) {
		p.Namespace = "other"
	}
	p.Spec.Containers = []corev1.Container{c.container()}
	p.Spec.Affinity = &corev1.Affinity{
		NodeAffinity:    &corev1.NodeAffinity{},
		PodAffinity:     &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: c.terms(name, anyOf(c, 0, 0, 0, 0, 0, 1, 1, 2))},
		PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: c.terms(name, anyOf(c, 0, 0, 0, 0, 0, 1, 1, 2))},
	}
	for _, key := range []string{corev1.LabelHostname, corev1.LabelTopologyZone, "rack"} {
		if c.oneIn(5) {
			p.Spec.TopologySpreadConstraints = append(p.Spec.TopologySpreadConstraints, c.spread(name, key))
		}
	}
	if c.numbered && c.oneIn(6) { // a partner among its own replicas, which may be created too late
		p.Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution = []corev1.PodAffinityTerm{{
			LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{podNameLabel: name + anyOf(c, "-0", "-1", "-1")}}, TopologyKey: c.key(),
		}}
	}
	if c.rarely(8) {
		p.Spec.NodeSelector = map[string]string{"disk": "ssd"}
	}
	if c.rarely(5) {
		p.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{
			{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: "rack", Operator: anyOf[corev1.NodeSelectorOperator](c, "In", "NotIn"), Values: []string{"r1"}}}},
			{MatchFields: []corev1.NodeSelectorRequirement{{Key: "metadata.name", Operator: "In", Values: []string{"n0"}}}},
		}[:anyOf(c, 1, 2)]}
	}
	if c.rarely(3) {
		p.Spec.Tolerations = []corev1.Toleration{{Key: anyOf(c, "gpu", ""), Operator: "Exists", Effect: anyOf[corev1.TaintEffect](c, "", "NoSchedule")}}
	}
	return p
}

func (c *smallCase) container() corev1.Container {
	container := corev1.Container{Name: "main", Image: "app"}
	if c.oneIn(2) {
		container.Resources.Requests = corev1.ResourceList{"cpu": resource.MustParse(anyOf(c, "1", "1500m", "2", "3")), "memory": resource.MustParse(anyOf(c, "1Gi", "2Gi"))}
	}
	if c.oneIn(7) {
		container.Ports = []corev1.ContainerPort{{ContainerPort: 80, HostPort: 80, HostIP: anyOf(c, "", "10.0.0.1", "10.0.0.2"), Protocol: anyOf[corev1.Protocol](c, "", "TCP", "UDP")}}
	}
	return container
}

// workload writes the manifest, and then creates the pods as its controller would.
func (c *smallCase) workload(pod *corev1.Pod) {
	kind, replicas := anyOf(c, "Deployment", "Deployment", "StatefulSet", "StatefulSet", "StatefulSet", "DaemonSet"), anyOf(c, 1, 1, 2, 2, 3)
	if c.numbered {
		kind, replicas = anyOf(c, "StatefulSet", "StatefulSet", "StatefulSet", "Job", kind), anyOf(c, 2, 2, 3, replicas)
	}
	apiVersion, start, ordered := "apps/v1", 0, kind == "StatefulSet"
	spec := map[string]any{"selector": metav1.LabelSelector{MatchLabels: map[string]string{"app": pod.Name}}}
	switch {
	case kind == "Job":
		apiVersion, pod.Spec.RestartPolicy = "batch/v1", corev1.RestartPolicyNever
		spec = map[string]any{"completionMode": "Indexed", "parallelism": replicas, "completions": replicas}
	case kind == "StatefulSet" && c.numbered:
		start, ordered = anyOf(c, 0, 0, 0, 1), !c.oneIn(3)
		spec["replicas"], spec["ordinals"] = replicas, map[string]int{"start": start}
		if !ordered {
			spec["podManagementPolicy"] = "Parallel"
		}
	case kind != "DaemonSet":
		spec["replicas"] = replicas
	}
	spec["template"] = corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels}, Spec: pod.Spec}
	fmt.Fprintf(&c.manifests, "---\n%s\n", asJSON(map[string]any{
		"apiVersion": apiVersion, "kind": kind, "metadata": metav1.ObjectMeta{Name: pod.Name, Namespace: pod.Namespace}, "spec": spec,
	}))
	pod.GenerateName = pod.Name
	switch kind {
	case "Deployment":
		pod.Labels["pod-template-hash"] = pod.Name
		c.pending = append(c.pending, slices.Repeat([]*corev1.Pod{pod}, replicas)...)
		return
	case "StatefulSet", "Job":
		for n := start; n < start+replicas; n++ {
			replica := pod.DeepCopy()
			replica.Name = fmt.Sprint(pod.Name, "-", n)
			if kind == "Job" {
				replica.Labels[jobIndexLabel] = fmt.Sprint(n)
			} else {
				replica.Labels[podNameLabel], replica.Labels[podIndexLabel] = replica.Name, fmt.Sprint(n)
			}
			if ordered && n > start {
				c.previous[replica] = c.pending[len(c.pending)-1]
			}
			c.pending = append(c.pending, replica)
		}
		return
	}
	pod.Spec.Tolerations = append(pod.Spec.Tolerations, corev1.Toleration{Key: corev1.TaintNodeUnschedulable, Operator: "Exists"})
	for _, node := range c.nodes {
		if bruteSelects(pod, &node) && bruteTolerates(pod, node.Spec.Taints) {
			pinned := pod.DeepCopy()
			pinned.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{
				{MatchFields: []corev1.NodeSelectorRequirement{{Key: "metadata.name", Operator: "In", Values: []string{node.Name}}}},
			}}
			c.pending = append(c.pending, pinned)
		}
	}
}
