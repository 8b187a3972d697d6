package testcluster_test

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/test/testcluster"
	"github.com/sclc/sclc/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

func TestAnswersFollowEveryChange(t *testing.T) {
	c := testcluster.Get(t)
	pod := &corev1.Pod{Spec: corev1.PodSpec{NodeSelector: map[string]string{"disk": "ssd"}}}
	for round := range 10 {
		good, bad := "a", "b"
		if round%2 == 1 {
			good, bad = bad, good
		}
		c.Reset()
		c.AddNodes(testcluster.Node{Name: good, Labels: pod.Spec.NodeSelector}, testcluster.Node{Name: bad})
		if got := c.Schedule(pod, bad); got.Bound() || !strings.Contains(got.Reason, "selector") {
			t.Fatalf("round %d, offered %s: %+v", round, bad, got)
		}
		if got := c.Schedule(pod, ""); got.Node != good {
			t.Fatalf("round %d: %+v, want %s", round, got, good)
		}
	}
}

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: web}]}
`

func TestCreateOptions(t *testing.T) {
	c := testcluster.Get(t)
	misspelt := []byte(deployment + "  replica: 2\n")
	for range 2 { // the second would collide if the first were stored
		if err := c.Create(misspelt, testcluster.DryRun); err != nil {
			t.Fatal(err)
		}
	}
	refusal, ok := errors.AsType[*testcluster.Refusal](c.Create(misspelt, testcluster.Strict))
	if !ok || !strings.Contains(refusal.Message, "spec.replica") {
		t.Errorf("a strict create gave %v", refusal)
	}
}

func TestControllersAndKubectl(t *testing.T) {
	kubectl := testenv.Program(t, "kubectl")
	c := testcluster.Get(t)
	c.StartControllers()
	c.AddNodes(testcluster.Node{Name: "only"})
	if err := c.Create([]byte(deployment)); err != nil {
		t.Fatal(err)
	}
	c.Await("the Deployment's pod to be placed", func() bool {
		var pods corev1.PodList
		c.Read("/api/v1/namespaces/shop/pods", &pods)
		return len(pods.Items) == 1 && pods.Items[0].Spec.NodeName == "only"
	})
	out, err := exec.Command(kubectl, "--kubeconfig", c.Kubeconfig(), "--cache-dir", t.TempDir(), "get", "nodes", "-o", "name").Output()
	if string(out) != "node/only\n" {
		t.Errorf("kubectl printed %q, %v", out, err)
	}
}

// The scheduler does not take the end of a pod as news for one that only the first pod's own rule kept away.
func TestReconsiderJudgesEveryPendingPod(t *testing.T) {
	c := testcluster.Get(t)
	c.AddNodes(testcluster.Node{Name: "only"})
	if err := c.Create([]byte(`apiVersion: v1
kind: Pod
metadata: {name: loner}
spec: {nodeName: only, containers: [{name: a, image: a}],
  affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {app: web}}, topologyKey: kubernetes.io/hostname}]}}}
`)); err != nil {
		t.Fatal(err)
	}
	c.Sync()
	if err := c.Create([]byte(`apiVersion: v1
kind: Pod
metadata: {name: web, labels: {app: web}}
spec: {containers: [{name: a, image: a}]}
`)); err != nil {
		t.Fatal(err)
	}
	judged := func() (pod corev1.Pod) {
		c.Await("the scheduler's answer", func() bool {
			pod = corev1.Pod{}
			c.Read("/api/v1/namespaces/default/pods/web", &pod)
			return len(pod.Status.Conditions) > 0
		})
		return pod
	}
	first := judged()
	c.Reconsider()
	if again := judged(); again.Spec.NodeName != "" || again.ResourceVersion == first.ResourceVersion {
		t.Fatalf("beside the loner, the pod has the node %q, and went from version %s to %s", again.Spec.NodeName, first.ResourceVersion, again.ResourceVersion)
	}
	c.Delete("/api/v1/namespaces/default/pods/loner")
	c.Reconsider()
	if last := judged(); last.Spec.NodeName != "only" {
		t.Errorf("with the node free, the pod has %+v", last.Status.Conditions)
	}
}
