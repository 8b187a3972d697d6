package plan_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/sclc/sclc/internal/test/testenv"
)

// filterRow is a row of Kubernetes' own tests of the scheduler's filters.
type filterRow struct {
	Source          string
	Pod             corev1.Pod
	Nodes           []corev1.Node
	Running, Others []json.RawMessage
	Want            []bool // by node, whether the pod may go there
	Invalid         bool   // the API server refuses the pod
}

// ask plans the pod on some of the nodes. It is held to them by a resource that the others lack, since a node
// selector would change what a spread counts.
func (r filterRow) ask(t *testing.T, dir string, nodes []int) planAnswer {
	t.Helper()
	const seat = "example.com/seat"
	pod, dump := r.Pod.DeepCopy(), slices.Concat(r.Others, r.Running)
	if len(nodes) < len(r.Nodes) {
		own := &pod.Spec.Containers[0].Resources
		if own.Limits == nil {
			own.Limits = corev1.ResourceList{}
		}
		own.Limits[seat] = resource.MustParse("1")
	}
	for i := range r.Nodes {
		node := r.Nodes[i].DeepCopy()
		if slices.Contains(nodes, i) {
			node.Status.Allocatable[seat] = resource.MustParse("1")
		}
		dump = append(dump, asJSON(node))
	}
	return askPlan(t, dir, writeDocuments(t, dir, "pod.yaml", asJSON(pod)), "--cluster", writeDocuments(t, dir, "cluster.yaml", dump...))
}

func (r filterRow) check(t *testing.T) {
	dir := t.TempDir()
	var barred []int
	for i, node := range r.Nodes {
		if !r.Want[i] {
			barred = append(barred, i)
		} else if a := r.ask(t, dir, []int{i}); a.Verdict != "fits" || !slices.Equal(a.nodesOf(r.Pod.Name), []string{node.Name}) {
			t.Errorf("%s: the pod may go on %s, got %s", r.Source, node.Name, a)
		}
	}
	if len(barred) == 0 {
		return
	}
	a := r.ask(t, dir, barred)
	if r.Invalid && (a.Verdict == "fits" || !a.has("error", "refused-by-api")) {
		t.Errorf("%s: the API server refuses the pod, got %s", r.Source, a)
	} else if !r.Invalid && a.Verdict != "impossible" {
		t.Errorf("%s: the pod may go on none of the nodes %v, got %s", r.Source, barred, a)
	}
}

func TestFilterRows(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(testenv.Data(t), "scheduler-rows", "rows.json"))
	if err != nil {
		t.Fatal(err)
	}
	var rows []filterRow
	if err := json.Unmarshal(data, &rows); err != nil || len(rows) < 197 {
		t.Fatalf("read %d rows: %v", len(rows), err)
	}
	for i, row := range rows {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			if len(row.Nodes) == 0 || len(row.Want) != len(row.Nodes) {
				t.Fatalf("%d answers for %d nodes", len(row.Want), len(row.Nodes))
			}
			row.check(t)
		})
	}
}
