package testcluster

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	quantity "k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type Node struct {
	Name     string
	Labels   map[string]string // the hostname label is added
	Taints   []corev1.Taint
	Cordoned bool
	Room     corev1.ResourceList // replaces the ample default of each resource that it names
}

type Placement struct {
	Node   string // empty if the pod is unschedulable
	Reason string // why it is
	Path   string // of the pod, for Read and Delete
}

func (p Placement) Bound() bool { return p.Node != "" }

// pin is a resource that one node alone has. Unlike a node selector, a request for it does not change
// which domains a spread constraint counts. Every node has the pin of "", but for the one that Sync uses.
func pin(node string) corev1.ResourceName {
	return corev1.ResourceName(fmt.Sprintf("sclc.test/n%.8x", sha256.Sum256([]byte(node))))
}

func (c *Cluster) AddNodes(nodes ...Node) {
	c.t.Helper()
	for _, n := range nodes {
		labels := map[string]string{corev1.LabelHostname: n.Name}
		maps.Copy(labels, n.Labels)
		ample := quantity.MustParse("1000")
		room := corev1.ResourceList{"cpu": ample, "pods": ample, "memory": quantity.MustParse("1Pi"),
			"ephemeral-storage": quantity.MustParse("1Pi"), pin(""): ample, pin(n.Name): ample}
		maps.Copy(room, n.Room)
		c.addNode(n.Name, labels, corev1.NodeSpec{Taints: n.Taints, Unschedulable: n.Cordoned}, room)
	}
}

func (c *Cluster) addNode(name string, labels map[string]string, spec corev1.NodeSpec, room corev1.ResourceList) {
	c.t.Helper()
	c.must(c.do(http.MethodPost, "/api/v1/nodes", corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels},
		Spec:       spec,
		Status: corev1.NodeStatus{Capacity: room, Allocatable: room,
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}},
	}, nil))
}

// Schedule creates a copy of a pod under a new name and waits for the scheduler's answer. Unless node is empty,
// only that node is on offer. A bound pod stays; an unschedulable one is deleted, so that it cannot land later.
// A pod that has a node name already is simply put there.
func (c *Cluster) Schedule(pod *corev1.Pod, node string) Placement {
	c.t.Helper()
	c.needNamespace(pod.Namespace)
	assigned := pod.Spec.NodeName != ""
	if c.stale && !assigned {
		c.Sync()
	}
	placement := c.place(pod, node)
	c.stale = assigned // the scheduler knows of the pods that it places itself
	return placement
}

// Fits reports whether the scheduler would put a pod on a node, or on any if node is empty. It leaves no pod behind.
func (c *Cluster) Fits(pod *corev1.Pod, node string) bool {
	c.t.Helper()
	placement := c.Schedule(pod, node)
	if placement.Bound() {
		c.Delete(placement.Path)
	}
	return placement.Bound()
}

func (c *Cluster) place(pod *corev1.Pod, node string) Placement {
	c.t.Helper()
	pod = pod.DeepCopy()
	pod.Name = c.unique(cmp.Or(pod.Name, "pod"))
	pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: "sclc-test", Image: "none",
		Resources: corev1.ResourceRequirements{Limits: corev1.ResourceList{pin(node): quantity.MustParse("1")}}})
	pods := resource{"/api/v1", "pods", true}.collection(pod.Namespace)
	c.must(c.do(http.MethodPost, pods, pod, nil))

	answer := Placement{Path: pods + "/" + pod.Name}
	c.Await("the scheduler to decide on "+pod.Name, func() bool {
		var now corev1.Pod
		c.Read(answer.Path, &now)
		answer.Node = now.Spec.NodeName
		for _, condition := range now.Status.Conditions {
			if condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable {
				answer.Reason = cmp.Or(condition.Message, condition.Reason)
			}
		}
		return answer.Bound() || answer.Reason != ""
	})
	if !answer.Bound() {
		c.Delete(answer.Path)
	}
	return answer
}

// Reconsider has every pod that lacks a node judged afresh: each loses its conditions, and then gets a node or is
// called unschedulable again. It does not wait for that.
//
// The scheduler tries a pod again only after an event that it thinks might help, or after five minutes, and leaves
// no trace of a try that ends as the last did. So Reconsider starts a new one.
func (c *Cluster) Reconsider() {
	c.t.Helper()
	c.end(c.scheduler)
	c.Await("the pods to lose their conditions", func() bool {
		all := true
		for _, pod := range c.list("/api/v1/pods?fieldSelector=spec.nodeName=") {
			path := resource{"/api/v1", "pods", true}.collection(pod.Namespace) + "/" + pod.Name
			all = c.PatchStatus(path, pod.ResourceVersion, `{"conditions": null}`) && all
		}
		return all
	})
	c.must(c.startScheduler())
}

// Sync waits until the scheduler has seen every change so far. Schedule calls it when needed; call it yourself
// after changing the cluster with kubectl, or before creating pods by other means.
//
// The scheduler learns of nodes, running pods and namespaces from three streams, each in order. Sync puts a
// marker at the end of each, and offers a pod that can be placed only by one who has seen all three. The marker
// node is tainted and has no topology labels, so it changes no answer while the news of its removal travels.
func (c *Cluster) Sync() {
	c.t.Helper()
	const key, namespace = "sclc.test/marker", "sclc-test-marker"
	name := c.unique("marker")
	labels := map[string]string{key: name}
	c.AddNamespace(namespace, labels)
	c.addNode(name, labels, corev1.NodeSpec{Taints: []corev1.Taint{{Key: key, Effect: corev1.TaintEffectNoSchedule}}},
		corev1.ResourceList{"pods": quantity.MustParse("100"), pin(name): quantity.MustParse("100")})
	marker := c.place(&corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Labels: labels},
		Spec:       corev1.PodSpec{NodeName: name},
	}, name)

	marked := &metav1.LabelSelector{MatchLabels: labels}
	probe := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}, Spec: corev1.PodSpec{
		Tolerations: []corev1.Toleration{{Key: key, Operator: corev1.TolerationOpExists}},
		Affinity: &corev1.Affinity{PodAffinity: &corev1.PodAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{LabelSelector: marked, NamespaceSelector: marked, TopologyKey: key}},
		}},
	}}
	var placed Placement
	c.Await("the scheduler to catch up", func() bool {
		placed = c.place(probe, name)
		return placed.Bound()
	})
	c.Delete(placed.Path)
	c.Delete(marker.Path)
	c.Delete("/api/v1/nodes/" + name)
	c.stale = false
}
