package picture_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sclc/sclc/cmd/internal/cli"
)

const shopFolder = "../../../examples/shop"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scene is the arguments of a plan, and the folder in which it runs.
type scene struct {
	dir  string
	args []string
}

func shop(more ...string) scene {
	return scene{shopFolder, append([]string{"SCFile", "app.yaml", "--cluster", "cluster.yaml"}, more...)}
}

// staged plans some manifests over a cluster. Either may be empty.
func staged(t testing.TB, manifests, cluster string, more ...string) scene {
	s := scene{t.TempDir(), more}
	if manifests != "" {
		s = s.with(s.file(t, "app.yaml", manifests))
	}
	if cluster != "" {
		s = s.with("--cluster", s.file(t, "cluster.yaml", cluster))
	}
	return s
}

func (s scene) file(t testing.TB, name, text string) string {
	must(t, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600))
	return name
}

func (s scene) read(t testing.TB, name string) string {
	text, err := os.ReadFile(filepath.Join(s.dir, name))
	must(t, err)
	return string(text)
}

func (s scene) with(more ...string) scene {
	return scene{s.dir, slices.Concat(s.args, more)}
}

// plan returns what sclc plan prints in a format, and its exit code.
func (s scene) plan(t testing.TB, format string) (string, int) {
	t.Helper()
	home, err := os.Getwd()
	must(t, err)
	must(t, os.Chdir(s.dir))
	defer func() { must(t, os.Chdir(home)) }()
	var out, trouble strings.Builder
	exit := cli.Main(append([]string{"plan", "--format", format}, s.args...), nil, &out, &trouble)
	if trouble.Len() > 0 {
		t.Fatalf("%v: %s", s.args, &trouble)
	}
	return out.String(), exit
}

func (s scene) page(t testing.TB) string {
	t.Helper()
	page, _ := s.plan(t, "html")
	return page
}

func nodeText(name, zone, allocatable, spec string, labels ...string) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: Node\nmetadata: {name: %q, labels: {kubernetes.io/hostname: %[1]q, topology.kubernetes.io/zone: %q, %s}}\nspec: {%s}\nstatus: {allocatable: {%s}}\n",
		name, zone, strings.Join(labels, ", "), spec, allocatable)
}

func podSpec(cpu, more string) string {
	return fmt.Sprintf("{containers: [{name: main, image: app, resources: {requests: {cpu: %s, memory: 512Mi}}}], %s}", cpu, more)
}

func controller(kind, name string, replicas int, cpu, more string) string {
	count := fmt.Sprintf("replicas: %d, ", replicas)
	if kind == "DaemonSet" {
		count = ""
	}
	return fmt.Sprintf("---\napiVersion: apps/v1\nkind: %s\nmetadata: {name: %s}\nspec: {%sselector: {matchLabels: {app: %[2]s}}, template: {metadata: {labels: {app: %[2]s}}, spec: %[4]s}}\n",
		kind, name, count, podSpec(cpu, more))
}

func deployment(name string, replicas int, cpu, more string) string {
	return controller("Deployment", name, replicas, cpu, more)
}

// replica is a running pod of a Deployment.
func replica(app string, n int, node, cpu string) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: Pod\nmetadata: {name: %s-7d4b9c6f58-%05x, labels: {app: %[1]s, pod-template-hash: 7d4b9c6f58},"+
		" ownerReferences: [{kind: ReplicaSet, name: %[1]s-7d4b9c6f58, controller: true}]}\nspec: %[3]s\n", app, n, podSpec(cpu, fmt.Sprintf("nodeName: %q", node)))
}

// fleet is a cluster of three types of node in three zones, with a workload for each node. Like a real one, it has no
// two nodes with the same memory or the same pods. The plan adds the workload checkout.
func fleet(t testing.TB, nodes, podsPerNode int) scene {
	var cluster strings.Builder
	apps := []string{"orders", "billing", "search", "media", "login", "stock", "maps"}
	for i := range nodes {
		kind, spec := []int{0, 0, 0, 1, 1, 0, 2}[i%7], ""
		if kind == 2 {
			spec = "taints: [{key: dedicated, value: batch, effect: PreferNoSchedule}]"
		} else if i%211 == 5 {
			spec = "unschedulable: true"
		}
		cluster.WriteString(nodeText(fmt.Sprint("node-", i), fmt.Sprintf("zone-%c", 'a'+i%3), fmt.Sprintf("cpu: %d, memory: %dKi", 8<<kind, 31_000_000<<kind+i), spec,
			fmt.Sprintf("node.kubernetes.io/instance-type: m.%dxlarge", 2<<kind)))
		for n := range podsPerNode/2 + i*13%(podsPerNode+1) {
			app := (i*(n%5+1) + n*n*37) % nodes
			cluster.WriteString(replica(fmt.Sprint(apps[app%len(apps)], "-", app), i*64+n, fmt.Sprint("node-", i), fmt.Sprint((2000+app*7919%5000)/podsPerNode, "m")))
		}
	}
	return staged(t, deployment("checkout", 1+nodes/4, "500m", ""), cluster.String(), "--timeout", "1h") // a busy machine must not cost a loss
}

// crowded is a plan in which two of five pods have no room.
func crowded(t testing.TB) scene {
	return staged(t, deployment("web", 5, "1", ""), nodeText("n1", "a", "cpu: 2, memory: 4Gi", "")+nodeText("n2", "b", "cpu: 2, memory: 4Gi", "")+replica("old", 0, "n1", "500m"))
}

// pooled is a plan for which a NodePool must launch a node.
func pooled(t testing.TB, replicas int, more ...string) scene {
	const pool = "---\napiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: burst}\n" +
		"spec: {template: {spec: {requirements: [{key: topology.kubernetes.io/zone, operator: In, values: [a, b]}]}}}\n"
	return staged(t, deployment("web", replicas, "1", ""), nodeText("n1", "a", "cpu: 2, memory: 4Gi", "")+pool, more...)
}
