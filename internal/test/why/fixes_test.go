package why_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/plan/solver"
	"github.com/sclc/sclc/internal/test/testcluster"
)

var kindNames = map[solver.RemedyKind]string{
	solver.AwaitPods: "wait", solver.Uncordon: "uncordon", solver.MendNode: "mend", solver.HonorTaints: "honor taints", solver.LowerRequest: "lower a request",
	solver.MovePods: "move", solver.Tolerate: "tolerate", solver.LabelNode: "label", solver.RaiseMaxSkew: "raise maxSkew", solver.DropMinDomains: "drop minDomains",
	solver.ChangePort: "another port", solver.AddNode: "add a node", solver.DropRequirement: "drop a requirement", solver.MakePreferred: "make preferred", solver.StopPods: "stop",
}

// tryFix makes the changes in the cluster, has the scheduler place the pod on the fix's node, and takes them back.
func (l *live) tryFix(pod *corev1.Pod, fix solver.Fix) {
	pod = pod.DeepCopy()
	model := l.nodes[slices.IndexFunc(l.nodes, func(n testcluster.Node) bool { return n.Name == fix.Node })]
	node := model
	node.Labels, node.Taints = maps.Clone(model.Labels), slices.Clone(model.Taints)
	var gone, moved []*corev1.Pod
	var names []string
	for _, r := range fix.Remedies {
		names = append(names, kindNames[r.Kind])
		l.tally["remedies: "+kindNames[r.Kind]]++
		editPod(pod, r)
		editNode(&node, r)
		for _, p := range r.Pods {
			gone = append(gone, l.running[slices.IndexFunc(l.running, func(other *corev1.Pod) bool { return other.Name == p.Name })])
			if r.Kind == solver.MovePods {
				moved = append(moved, gone[len(gone)-1])
			}
		}
	}
	l.tally["fixes"]++
	l.tally[fmt.Sprint("fixes with so many changes: ", len(names))]++

	for _, p := range gone {
		l.remove(pathOf(p))
		defer l.start(p)
	}
	if node.Name == model.Name {
		l.update(node)
		defer l.update(model)
	} else {
		l.AddNodes(node)
		defer l.Delete("/api/v1/nodes/" + node.Name)
		for _, p := range l.running {
			if p.Spec.NodeName == model.Name && len(p.OwnerReferences) > 0 { // as its DaemonSet would
				p = p.DeepCopy()
				p.Name, p.Spec.NodeName = p.Name+"-new", node.Name
				l.start(p)
				defer l.Delete(pathOf(p))
			}
		}
	}
	answer := l.Schedule(pod, node.Name)
	defer l.Delete(answer.Path)
	if !answer.Bound() {
		l.t.Errorf("seed %d: %s stays Pending after %s for %s: %s\n%+v", l.seed, pod.Name, strings.Join(names, " and "), fix.Node, answer.Reason, fix.Remedies)
	}
	for _, p := range moved { // each by itself, since the scheduler may choose for one the node that another needs
		p = p.DeepCopy()
		p.Spec.NodeName = ""
		if again := l.ask(p, ""); !again.Bound() {
			l.t.Errorf("seed %d: %s has no node once it has made room for %s: %s", l.seed, p.Name, pod.Name, again.Reason)
		}
	}
}

func (l *live) update(n testcluster.Node) {
	l.Delete("/api/v1/nodes/" + n.Name)
	l.AddNodes(n)
}

func editNode(n *testcluster.Node, r solver.Remedy) {
	untaint := func(key string) {
		n.Taints = slices.DeleteFunc(n.Taints, func(t corev1.Taint) bool { return t.Key == key })
	}
	switch r.Kind {
	case solver.Uncordon:
		n.Cordoned = false
	case solver.MendNode:
		untaint(r.Taint.Key)
	case solver.LabelNode:
		for _, label := range r.Labels {
			n.Labels[label.Key] = label.Value
		}
	case solver.AddNode:
		n.Name, n.Cordoned = "new", false
		if untaint(corev1.TaintNodeDiskPressure); r.Name != "" {
			n.Labels[r.Name] = "new"
		}
	default:
	}
}

func editPod(pod *corev1.Pod, r solver.Remedy) {
	spec, main := &pod.Spec, &pod.Spec.Containers[0]
	switch r.Kind {
	case solver.LowerRequest:
		main.Resources.Requests[r.Resource] = resource.MustParse(solver.Quantity(r.Resource, r.To))
	case solver.Tolerate:
		spec.Tolerations = append(spec.Tolerations, corev1.Toleration{Key: r.Taint.Key, Value: r.Taint.Value, Effect: r.Taint.Effect})
	case solver.ChangePort:
		main.Ports[0].HostPort = int32(r.To)
	case solver.DropRequirement:
		if r.Constraint.FromNodeSelector {
			delete(spec.NodeSelector, r.Unmet[0].Key)
		} else { // each term has one expression, and without it selects every node
			spec.Affinity.NodeAffinity = nil
		}
	default:
		if r.Constraint != nil {
			editTerm(spec, r)
		}
	}
}

func editTerm(spec *corev1.PodSpec, r solver.Remedy) {
	prefer := func(required *[]corev1.PodAffinityTerm, preferred *[]corev1.WeightedPodAffinityTerm) {
		i := slices.IndexFunc(*required, func(t corev1.PodAffinityTerm) bool { return t.TopologyKey == r.Constraint.TopologyKey })
		*preferred = append(*preferred, corev1.WeightedPodAffinityTerm{Weight: 100, PodAffinityTerm: (*required)[i]})
		*required = slices.Delete(*required, i, i+1)
	}
	if a := spec.Affinity.PodAffinity; r.Constraint.Relation == relation.PodAffinity {
		prefer(&a.RequiredDuringSchedulingIgnoredDuringExecution, &a.PreferredDuringSchedulingIgnoredDuringExecution)
		return
	} else if a := spec.Affinity.PodAntiAffinity; r.Constraint.Relation == relation.PodAntiAffinity {
		prefer(&a.RequiredDuringSchedulingIgnoredDuringExecution, &a.PreferredDuringSchedulingIgnoredDuringExecution)
		return
	}
	spreads := spec.TopologySpreadConstraints
	s := &spreads[slices.IndexFunc(spreads, func(s corev1.TopologySpreadConstraint) bool { return s.TopologyKey == r.Constraint.TopologyKey })]
	switch r.Kind {
	case solver.HonorTaints:
		s.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor)
	case solver.RaiseMaxSkew:
		s.MaxSkew = int32(r.To)
	case solver.DropMinDomains:
		s.MinDomains = nil
	default:
		s.WhenUnsatisfiable, s.MinDomains = corev1.ScheduleAnyway, nil
	}
}
