// Package why_test holds `sclc why` to a real control plane. On random clusters, a node must have no reason just if the
// scheduler puts the pod there, the scheduler's message must be the one that the reasons foretell, and each fix must
// get the pod placed. For a long run:
//
//	go test ./internal/test/why -run Random -v -timeout 0 -seed 1000 -clusters 300
package why_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/test/testcluster"
	"github.com/sclc/sclc/internal/test/testenv"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first cluster")
	clusters  = flag.Uint64("clusters", 8, "how many clusters to build, each with the next seed")
)

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// live is a world in the control plane.
type live struct {
	*testcluster.Cluster
	*world
	t     *testing.T
	cache string
	tally map[string]int
}

func newLive(t *testing.T) *live {
	testenv.Program(t, "kubectl")
	return &live{Cluster: testcluster.Get(t), t: t, cache: t.TempDir(), tally: map[string]int{}}
}

func TestRandomClusters(t *testing.T) {
	l := newLive(t)
	for seed := *firstSeed; seed < *firstSeed+*clusters && !t.Failed(); seed++ {
		l.build(newWorld(seed))
		e := l.why(plan.Query{})
		if len(e.Pods) != len(l.pending) {
			t.Fatalf("seed %d: %d of %d pods are judged: %v", seed, len(e.Pods), len(l.pending), e.Found)
		}
		for _, judged := range e.Pods {
			pod := l.pending[slices.IndexFunc(l.pending, func(p *corev1.Pod) bool { return p.Name == judged.Name })]
			l.compare(pod, judged, e.Nodes)
			for _, fix := range judged.Fixes {
				l.tryFix(pod, fix)
			}
		}
		l.clear()
	}
	for _, what := range slices.Sorted(maps.Keys(l.tally)) {
		t.Logf("%6d %s", l.tally[what], what)
	}
	if l.tally["pods that fit"] == 0 || l.tally["pods with no node"] == 0 || l.tally["fixes"] == 0 {
		t.Error("the run needs a pod that fits, one that does not, and a fix")
	}
}

func (l *live) build(w *world) {
	l.world = w
	// An object counts as missing only if the dump has others of its kind.
	must(l.t, l.Create([]byte("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: eager}, provisioner: pd.csi.storage.gke.io}\n"+w.storage)))
	l.AddNamespace("other", map[string]string{"team": "blue"})
	l.AddNodes(w.nodes...)
	for _, pod := range w.running {
		l.start(pod)
	}
	for _, pod := range w.pending { // the scheduler is asked about copies of these
		parked := pod.DeepCopy()
		parked.Spec.SchedulerName = "nobody"
		l.start(parked)
	}
}

func pathOf(pod *corev1.Pod) string {
	return "/api/v1/namespaces/" + pod.Namespace + "/pods/" + pod.Name
}

// start creates a pod, and brings it to its phase. One with a finalizer is left terminating.
func (l *live) start(pod *corev1.Pod) {
	text, err := json.Marshal(pod)
	must(l.t, err)
	must(l.t, l.Create(text))
	if pod.Status.Phase != "" {
		must(l.t, l.Patch(pathOf(pod)+"/status", fmt.Sprintf(`{"status": {"phase": %q}}`, pod.Status.Phase)))
	}
	if len(pod.Finalizers) > 0 {
		l.Delete(pathOf(pod))
	}
}

// remove deletes an object at once, whatever would hold it.
func (l *live) remove(path string) {
	_ = l.Patch(path, `{"metadata": {"finalizers": null}}`) // it may not be there
	l.Delete(path)
}

func (l *live) clear() {
	for _, name := range l.claims {
		l.remove("/api/v1/namespaces/default/persistentvolumeclaims/" + name)
		l.remove("/api/v1/persistentvolumes/" + name)
	}
	l.Reset()
}

// why asks about a dump that is made as the manual says.
func (l *live) why(q plan.Query) plan.Explanation {
	l.t.Helper()
	command, _, _ := strings.Cut(plan.DumpCommand, " >")
	dump, err := exec.Command("kubectl", append(strings.Fields(command)[1:], "--kubeconfig", l.Kubeconfig(), "--cache-dir", l.cache)...).Output()
	must(l.t, err)
	objects, err := plan.ReadCluster(l.t.Context(), []driver.Input{{Name: "dump.yaml", Data: dump}}, driver.Settings{Namespace: "default"})
	must(l.t, err)
	e, err := plan.Why(l.t.Context(), objects, nil, q)
	must(l.t, err)
	return e
}

// ask returns the scheduler's answer for one node, or with "" for all, and leaves no pod behind.
func (l *live) ask(pod *corev1.Pod, node string) testcluster.Placement {
	var answer testcluster.Placement
	l.Await("an answer that does not count the marker of Sync", func() bool {
		answer = l.Schedule(pod, node)
		return !strings.HasPrefix(answer.Reason, fmt.Sprintf("0/%d nodes", l.countNodes()+1))
	})
	if answer.Bound() {
		l.Delete(answer.Path)
	}
	return answer
}

func (l *live) countNodes() int {
	var nodes corev1.NodeList
	l.Read("/api/v1/nodes", &nodes)
	return len(nodes.Items)
}
