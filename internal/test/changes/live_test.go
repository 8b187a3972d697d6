package changes_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/sclc/sclc/internal/test/testcluster"
)

// live is the real cluster, while it plays one world.
type live struct {
	t *testing.T
	*testcluster.Cluster
	programs
	timing dice      // for the stand-ins, so that their races leave the world's dice alone
	last   *snapshot // the latest that settle took

	sickly   string // the workload whose pods never become ready
	restless bool   // it does not come to rest, as when a pod evicts another that comes straight back
}

func (l *live) create(objects ...runtime.Object) {
	l.t.Helper()
	must(l.t, l.Create(marshal(l.t, objects...)))
}

func (l *live) build(w *world) {
	for _, namespace := range w.namespaces {
		l.AddNamespace(namespace, nil)
	}
	l.AddNodes(w.nodes...)
	l.create(w.fixtures()...)
	l.Sync()
	l.apply(marshal(l.t, w.start()...))
	l.settle()
}

// drift is what befalls a cluster between two changes. It leaves running pods that could not start where they are.
func (l *live) drift(w *world) {
	if l.restless {
		return
	}
	if stuck := w.giveUp(l.last.finished); len(stuck) > 0 {
		l.remove(stuck)
	}
	if node, taint, ok := w.closeNode(); ok {
		must(l.t, l.Patch("/api/v1/nodes/"+node, fmt.Sprintf(`{"spec": {"unschedulable": %t, "taints": [{"key": %q, "effect": "NoSchedule"}]}}`,
			taint == corev1.TaintNodeUnschedulable, taint)))
		l.Sync()
		l.settle()
	}
	if policies := w.newPolicies(l.last.usage(w.namespaces[0])); len(policies) > 0 {
		l.create(policies...)
		l.settle()
	}
}

func (l *live) remove(workloads []workload) {
	for _, w := range workloads {
		l.Delete(w.kind.path(w.namespace, w.name))
	}
	l.settle()
}

func (l *live) clear(w *world) {
	l.remove(w.workloads)
	for _, namespace := range w.namespaces {
		l.Delete("/apis/policy/v1/namespaces/" + namespace + "/poddisruptionbudgets")
		l.Delete("/api/v1/namespaces/" + namespace + "/persistentvolumeclaims")
	}
	l.Await("the claims and volumes to go", func() bool {
		l.Delete("/api/v1/persistentvolumes")
		s := l.look()
		return len(s.claims.Items)+len(s.volumes.Items) == 0
	})
	l.Reset()
	for _, namespace := range w.namespaces {
		l.DeleteNamespace(namespace)
	}
}
