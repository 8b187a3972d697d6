package admission

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/yaml/tree"
)

type priorityClass struct {
	name          string
	at            diag.Span
	value         int32
	policy        corev1.PreemptionPolicy
	globalDefault bool
}

// systemClasses are in every cluster.
var systemClasses = map[string]*priorityClass{
	"system-cluster-critical": {name: "system-cluster-critical", value: 2_000_000_000, policy: corev1.PreemptLowerPriority},
	"system-node-critical":    {name: "system-node-critical", value: 2_000_001_000, policy: corev1.PreemptLowerPriority},
}

var noClass = &priorityClass{policy: corev1.PreemptLowerPriority}

func readPriorityClass(d *tree.Decoder, object tree.Node, name string) *priorityClass {
	class := &priorityClass{
		name: name, at: object.Get("metadata").Key("name").Span(),
		policy:        cmp.Or(readPreemptionPolicy(d, object), corev1.PreemptLowerPriority),
		globalDefault: d.Child(object, "globalDefault", tree.Bool).True(),
	}
	tree.Decode(d, object.Get("value"), "value", &class.value)
	return class
}

func readPreemptionPolicy(d *tree.Decoder, parent tree.Node) corev1.PreemptionPolicy {
	n := parent.Get("preemptionPolicy")
	if n.Kind() == tree.Null {
		return ""
	}
	return readWord(d, n, parent, "preemptionPolicy", corev1.PreemptLowerPriority, corev1.PreemptNever)
}

// hasAllClasses reports whether the classes were listed from a cluster, since no manifest holds the system's own.
func (c *Chain) hasAllClasses() bool {
	for name := range systemClasses {
		if c.priorityClasses[name] == nil {
			return false
		}
	}
	return true
}

func (r *request) setPriority(class string, value int32, policy corev1.PreemptionPolicy) {
	r.pod.Spec.PriorityClassName, r.Priority, r.NeverPreempts = class, value, policy == corev1.PreemptNever
}

func (c *Chain) priorityClass(name string) *priorityClass {
	return cmp.Or(c.priorityClasses[name], systemClasses[name])
}

func (c *Chain) resolvePriority(r *request) {
	named := r.spec.priorityClass
	class := c.priorityClass(named.name)
	if named.name == "" {
		class = c.defaultClass(r)
	}
	switch {
	case class == nil && c.hasAllClasses():
		help := "create it, or name one that exists"
		if meant, ok := spell.Nearest(named.name, slices.Sorted(maps.Keys(c.priorityClasses))...); ok {
			help = fmt.Sprintf("did you mean %s?", meant)
		}
		r.refuse(named.at, "the cluster has no PriorityClass "+named.name, help)
		return
	case class == nil:
		r.note(named.at, fmt.Sprintf("the PriorityClass %s is not among the inputs, so %s is planned as if that existed, with priority %d", named.name, r.workload, r.Priority),
			"give its manifest too, or pass --cluster the output of: kubectl get priorityclass -o yaml")
		return
	}

	// A pod may repeat what its class says, and nothing else.
	var field, written, due string
	if policy := r.spec.preemptionPolicy; r.spec.hasPriority && r.spec.priority != class.value {
		field, written, due = "priority", fmt.Sprint(r.spec.priority), fmt.Sprint(class.value)
	} else if policy != "" && policy != class.policy {
		field, written, due = "preemptionPolicy", string(policy), string(class.policy)
	}
	fix := fmt.Sprintf("remove %s, and name a PriorityClass that has it in priorityClassName", field)
	switch {
	case field == "":
	case class != noClass:
		r.refuse(named.at, fmt.Sprintf("the pod sets %s to %s, and its PriorityClass %s has %s", field, written, class.name, due), fix)
	case c.hasAllClasses():
		r.refuse(named.at, fmt.Sprintf("the pod sets %s to %s, which only a PriorityClass may do", field, written), fix)
	default:
		r.note(named.at, fmt.Sprintf("%s sets %s to %s, so its pods are refused unless the cluster has a default PriorityClass that says the same", r.workload, field, written), fix)
		return
	}
	r.setPriority(class.name, class.value, class.policy)
}

func (c *Chain) defaultClass(r *request) *priorityClass {
	if len(c.globalDefaults) == 0 {
		return noClass
	}
	lowest := c.globalDefaults[0]
	if len(c.globalDefaults) > 1 {
		other := c.globalDefaults[1]
		r.note(other.at, fmt.Sprintf("the PriorityClasses %s and %s are both the global default, and a cluster refuses the one that comes second; the plan takes %s", lowest.name, other.name, lowest.name),
			"set globalDefault in only one")
	}
	return lowest
}
