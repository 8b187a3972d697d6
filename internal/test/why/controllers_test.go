package why_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
	"github.com/sclc/sclc/internal/test/testcluster"
)

// These are the cases that need a controller or a preemption, which the random clusters lack.

func (l *live) addNodes(names ...string) {
	for _, name := range names {
		l.AddNodes(testcluster.Node{Name: name, Room: corev1.ResourceList{"cpu": resource.MustParse("4")}})
	}
}

func (l *live) awaitPods(placed, pending int) {
	l.t.Helper()
	l.Await(fmt.Sprint(placed, " pods with a node and ", pending, " with none"), func() bool {
		var pods corev1.PodList
		l.Read("/api/v1/namespaces/default/pods", &pods)
		waiting := slices.DeleteFunc(slices.Clone(pods.Items), func(p corev1.Pod) bool { return p.Spec.NodeName != "" || len(p.Status.Conditions) == 0 })
		return len(waiting) == pending && len(slices.DeleteFunc(pods.Items, func(p corev1.Pod) bool { return p.Spec.NodeName == "" })) == placed
	})
}

func (l *live) only(kind, name string) plan.Explained {
	l.t.Helper()
	e := l.why(plan.Query{Kind: kind, Name: name})
	if len(e.Pods) != 1 {
		l.t.Fatalf("%s/%s has %d answers: %v", kind, name, len(e.Pods), e.Found)
	}
	return e.Pods[0]
}

func TestNextPodIsWhatTheControllerMakes(t *testing.T) {
	l := newLive(t)
	l.StartControllers("resourcequota")
	l.addNodes("n1", "n2")
	must(t, l.Create([]byte(`---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: few}, spec: {hard: {pods: 1}}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {
 containers: [{name: c, image: i}], affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
  {labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [pod-template-hash], topologyKey: kubernetes.io/hostname}]}}}}}}`)))
	scale := func(replicas int) {
		must(t, l.Patch("/apis/apps/v1/namespaces/default/deployments/web", fmt.Sprintf(`{"spec": {"replicas": %d}}`, replicas)))
	}
	limit := func(pods int64) {
		must(t, l.Patch("/api/v1/namespaces/default/resourcequotas/few", fmt.Sprintf(`{"spec": {"hard": {"pods": "%d"}}}`, pods)))
	}
	l.awaitPods(1, 0)
	scale(2)
	next := l.only("deploy", "web")
	if next.State != plan.Next || len(next.Held) != 1 || len(next.Fixes) != 1 || next.Fixes[0].Remedies[0].Kind != solver.RaiseQuota {
		t.Fatalf("the quota is full, but: %+v", next.Judgement)
	}
	limit(next.Fixes[0].Remedies[0].To)
	l.awaitPods(2, 0)

	limit(10)
	if next = l.only("deploy", "web"); !next.IsStuck() || next.Reasons[0][0].Filter != solver.ByPodAntiAffinity {
		t.Fatalf("each node has a pod of this revision, but: %+v", next.Judgement)
	}
	scale(3)
	l.awaitPods(2, 1)
	if made := l.only("deploy", "web"); made.State != plan.Pending || !made.IsStuck() || !strings.HasPrefix(made.Name, "web-") {
		t.Errorf("the third pod is Pending, but: %+v", made)
	}
}

func TestPreemptionAndTheRoomOfANominee(t *testing.T) {
	l := newLive(t)
	l.addNodes("n1")
	const asking = "---\n{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {%s, containers: [{name: c, image: i, resources: {requests: {cpu: %s}}}]}}\n"
	must(t, l.Create(fmt.Appendf(nil, "---\n{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 10}\n"+asking+asking+asking,
		"victim", "nodeName: n1", "2", "spared", "nodeName: n1", "500m", "parked", "priorityClassName: high, schedulerName: nobody", "3")))
	if victims := l.only("", "parked").Victims; len(victims) != 1 || victims[0].Name != "victim" {
		t.Errorf("the victims are %v", victims)
	}

	l.Sync()
	must(t, l.Create(fmt.Appendf(nil, asking, "urgent", "priorityClassName: high", "3")))
	l.Await("the nomination", func() bool { // with no kubelet, the victim stays terminating
		var urgent, victim corev1.Pod
		l.Read("/api/v1/namespaces/default/pods/urgent", &urgent)
		l.Read("/api/v1/namespaces/default/pods/victim", &victim)
		return urgent.Status.NominatedNodeName != "" && victim.DeletionTimestamp != nil
	})
	must(t, l.Create(fmt.Appendf(nil, asking, "late", "restartPolicy: Always", "1")))
	l.awaitPods(2, 2)
	if late := l.only("", "late"); late.Fits() || !strings.Contains(late.Reasons[0][0].Detail, "nominated pod urgent") {
		t.Errorf("the scheduler keeps the free room for urgent, but: %+v", late.Judgement)
	}
	urgent := l.only("", "urgent")
	if urgent.Nominated != "n1" || len(urgent.Fixes) == 0 || urgent.Fixes[0].Remedies[0].Kind != solver.AwaitPods {
		t.Fatalf("urgent waits for its victim, but: %+v", urgent.Judgement)
	}
	l.Delete("/api/v1/namespaces/default/pods/" + urgent.Fixes[0].Remedies[0].Pods[0].Name)
	l.awaitPods(2, 1)
}
