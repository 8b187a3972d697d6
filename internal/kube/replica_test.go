package kube_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/test/testcluster"
	"github.com/sclc/sclc/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

func kindNamed(t *testing.T, name string) *kube.Kind {
	t.Helper()
	i := slices.IndexFunc(kube.Kinds, func(k *kube.Kind) bool { return k.Name == name })
	if i < 0 {
		t.Fatalf("there is no kind %s", name)
	}
	return kube.Kinds[i]
}

func TestPodLabelsAreThoseOfTheRealControllers(t *testing.T) {
	c := testcluster.Get(t)
	c.AddNodes(testcluster.Node{Name: "a"}, testcluster.Node{Name: "b"})
	c.StartControllers()
	const selects, restarts = "selector: {matchLabels: {app: NAME}}", "restartPolicy: Never"
	for name, w := range map[string]struct {
		apiVersion, kind, spec, podSpec string
		ordinals                        *kube.Ordinals
	}{
		"web":     {"apps/v1", "Deployment", "replicas: 2, " + selects, "", nil},
		"agent":   {"apps/v1", "DaemonSet", selects, "", nil},
		"db":      {"apps/v1", "StatefulSet", "replicas: 2, podManagementPolicy: Parallel, ordinals: {start: 3}, " + selects, "", &kube.Ordinals{Start: 3}},
		"batch":   {"batch/v1", "Job", "parallelism: 2", restarts, nil},
		"indexed": {"batch/v1", "Job", "parallelism: 2, completions: 5, completionMode: Indexed", restarts, &kube.Ordinals{}},
	} {
		object := fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: NAME}\nspec: {%s, template: {metadata: {labels: {app: NAME}}, spec: {containers: [{name: c, image: c}], %s}}}\n",
			w.apiVersion, w.kind, w.spec, w.podSpec)
		if err := c.Create([]byte(strings.ReplaceAll(object, "NAME", name))); err != nil {
			t.Fatal(err)
		}
		var pods corev1.PodList
		c.Await("two pods of "+name, func() bool {
			c.Read("/api/v1/pods?labelSelector=app%3D"+name, &pods)
			return len(pods.Items) == 2
		})
		slices.SortFunc(pods.Items, func(a, b corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
		for i, pod := range pods.Items {
			const unforeseeable = "?"
			got := map[string]string{}
			replica := kube.Replica{Name: name, Revision: unforeseeable, Ordinals: w.ordinals, Index: i}
			for _, label := range kindNamed(t, w.kind).PodLabels(selector.Labels{{Key: "app", Value: name}}, replica) {
				got[label.Key] = label.Value
				if label.Value == unforeseeable { // but the same on every replica
					got[label.Key] = pods.Items[0].Labels[label.Key]
				}
			}
			if !maps.Equal(got, pod.Labels) {
				t.Errorf("%s:\n got %v\nwant %v", pod.Name, got, pod.Labels)
			}
		}
	}
}
