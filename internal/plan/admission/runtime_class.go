package admission

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/yaml/tree"
)

type runtimeClass struct {
	overhead     amounts
	schedules    bool // it has "scheduling", if only an empty one
	nodeSelector selector.Labels
	tolerations  []corev1.Toleration
}

func readRuntimeClass(d *tree.Decoder, object tree.Node) *runtimeClass {
	scheduling := d.Child(object, "scheduling", tree.Map)
	class := &runtimeClass{overhead: readAmounts(d, d.Child(object, "overhead", tree.Map).Get("podFixed"), "podFixed"), schedules: scheduling.Exists()}
	var labels map[string]string
	tree.Decode(d, scheduling.Get("nodeSelector"), "nodeSelector", &labels)
	for key, value := range labels {
		class.nodeSelector = append(class.nodeSelector, selector.Label{Key: key, Value: value})
	}
	class.nodeSelector.Sort()
	tree.Decode(d, scheduling.Get("tolerations"), "tolerations", &class.tolerations)
	return class
}

func (c *Chain) applyRuntimeClass(r *request) {
	named := r.spec.runtimeClass
	class := c.runtimeClasses[named.name]
	switch {
	case named.name == "":
		if len(r.spec.overhead) > 0 {
			r.note(named.at, fmt.Sprintf("%s is planned with its overhead, though the API server refuses that of a pod with no RuntimeClass", r.workload),
				"remove overhead, or name its class in runtimeClassName")
		}
		return
	case class == nil:
		r.note(named.at, fmt.Sprintf("the RuntimeClass %s is not among the inputs, so %s is planned as if that existed and added no overhead, node selector or toleration", named.name, r.workload),
			"give its manifest too, or pass --cluster the output of: kubectl get runtimeclass -o yaml")
		return
	}
	if len(r.spec.overhead) > 0 && !slices.Equal(r.spec.overhead, class.overhead) {
		r.refuse(named.at, "the pod's overhead is not that of its RuntimeClass "+named.name, "remove overhead: the class sets it")
	}
	r.pod.Spec.Overhead = class.overhead.list()
	if class.schedules {
		r.selectNodes(class.nodeSelector)
		r.mergeTolerations(class.tolerations)
	}
}

func (r *request) selectNodes(labels selector.Labels) {
	if len(labels) == 0 {
		return
	}
	named := r.spec.runtimeClass
	for _, own := range r.workload.Constraints {
		if !own.FromNodeSelector {
			continue
		}
		for _, label := range labels {
			if !slices.ContainsFunc(own.Selector, func(t selector.Term) bool { return t.Get(label.Key).Allows(label.Value) }) {
				r.refuse(own.SpanOf(label.Key, label.Key), fmt.Sprintf("the RuntimeClass %s selects nodes with %s=%s, and the pod's nodeSelector has another value", named.name, label.Key, label.Value),
					fmt.Sprintf("remove %s from the nodeSelector", label.Key))
			}
		}
	}
	c := ir.RequiredNodeAffinity.Blank()
	c.Origin, c.Selector = &ir.Origin{At: named.at, FromNodeSelector: true}, selector.Set{labels.Term()}
	r.Constraints = append(r.Constraints, &c)
}
