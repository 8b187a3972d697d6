package nodepool_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/plan/cluster"
	"github.com/sclc/sclc/internal/plan/nodepool"
	"github.com/sclc/sclc/internal/test/testenv"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

const zoneKey = "topology.kubernetes.io/zone"

var existing = []cluster.Node{
	{Name: "new-main-1", Labels: selector.Labels{{Key: zoneKey, Value: "a"}}},
	{Name: "n2", Labels: selector.Labels{{Key: zoneKey, Value: "b"}}},
}

// pool takes more of the spec of its nodes.
func pool(spec string) string {
	return "{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: main}, spec: {template: {metadata: {labels: {team: red}}, " +
		"spec: {nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: c}, " + spec + "}}}}"
}

func poolWith(spec string) string {
	return strings.Replace(pool(""), "{template:", "{"+spec+", template:", 1)
}

func expression(key, operator, values string) string {
	return fmt.Sprintf("[{key: %s, operator: %s, values: [%s]}]", key, operator, values)
}

func requires(key, operator, values string) string {
	return pool("requirements: " + expression(key, operator, values))
}

func wants(key, operator, values string) string {
	return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: " + expression(key, operator, values) + "}]}}}"
}

func deployment(replicas int, spec string) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, metadata: {name: w}, spec: {replicas: %d, selector: {matchLabels: {app: w}}, "+
		"template: {metadata: {labels: {app: w}}, spec: {containers: [{name: c}], %s}}}}", replicas, spec)
}

func read(documents ...string) (pools []nodepool.Pool, workloads []*ir.Workload, faults tree.Faults) {
	roots, faults := tree.Roots(&diag.Source{Name: "m.yaml", Text: "---\n" + strings.Join(documents, "\n---\n")})
	r := manifest.Reader{Namespace: "default"}
	for _, root := range roots {
		for _, o := range r.Objects(root, &edit.Patch{}) {
			if p, ok := nodepool.Read(&r.Decoder, o); ok {
				pools = append(pools, p)
			}
			for _, t := range o.Templates {
				faults, workloads = append(faults, t.ReadFields("")...), append(workloads, t.Workload)
			}
		}
	}
	return pools, workloads, append(faults, r.Faults...)
}

// expect holds Lacks and Supply to one answer. The obstacle is "" if a node can be had.
func expect(t *testing.T, obstacle string, documents ...string) {
	t.Helper()
	pools, workloads, faults := read(documents...)
	if len(faults) > 0 {
		t.Fatal(faults)
	}
	why, lacks := nodepool.Lacks(pools, workloads[0])
	nodes, _ := nodepool.Supply(pools, existing, workloads)
	if lacks != (obstacle != "") || !strings.HasSuffix(why.Message, obstacle) || lacks != (len(nodes) == 0) {
		t.Errorf("got %q and %d nodes, want %q", why.Message, len(nodes), obstacle)
	}
	for _, n := range nodes {
		for _, c := range workloads[0].Constraints {
			if c.Requires(relation.NodeAffinity) && !c.Selector.Matches(n.Labels) {
				t.Errorf("the pods do not accept a node with %v", n.Labels)
			}
		}
	}
}

func TestRequirements(t *testing.T) {
	const cpu, capacity = "karpenter.k8s.aws/instance-cpu", "karpenter.sh/capacity-type"
	limited := poolWith("limits: {cpu: 8}")
	full := strings.Replace(limited, "kind:", "status: {resources: {cpu: 8000m}}, kind:", 1)
	for _, c := range []struct{ name, pool, pods, obstacle string }{
		{"its own label", pool(""), "nodeSelector: {team: red, karpenter.sh/nodepool: main}", ""},
		{"another value", pool(""), "nodeSelector: {team: blue}", "allows only red for team"},
		{"an undeclared label", pool(""), "nodeSelector: {disk: ssd}", "cannot give a node the label disk"},
		{"an undeclared label that may be missing", pool(""), wants("disk", "NotIn", "ssd"), ""},
		{"a label that must be missing", pool(""), wants("team", "DoesNotExist", ""), "gives each node the label team"},
		{"well-known labels", pool(""), "nodeSelector: {kubernetes.io/arch: arm64, " + capacity + ": spot, node.kubernetes.io/instance-type: big, " + zoneKey + ": b}", ""},
		{"another cloud's label", pool(""), "nodeSelector: {karpenter.azure.com/sku-family: D}", "cannot give a node the label karpenter.azure.com/sku-family"},
		{"Exists takes any value", requires("disk", "Exists", ""), "nodeSelector: {disk: ssd}", ""},
		{"DoesNotExist", requires(cpu, "DoesNotExist", ""), wants(cpu, "Exists", ""), "cannot give a node the label " + cpu},
		{"In", requires(capacity, "In", "on-demand"), wants(capacity, "In", "spot"), "allows only on-demand for " + capacity},
		{"NotIn", requires("disk", "NotIn", "hdd"), "nodeSelector: {disk: hdd}", "does not allow hdd for disk"},
		{"ranges that meet", requires(cpu, "Gt", "'4'"), wants(cpu, "Lt", "'6'"), ""},
		{"ranges that do not", requires(cpu, "Gt", "'4'"), wants(cpu, "Lt", "'5'"), "that the pods accept"},
		{"Gte", requires(cpu, "Gte", "'0'"), wants(cpu, "In", "'0'"), ""},
		{"Lte", requires(cpu, "Lte", "'4'"), wants(cpu, "In", "'5'"), "does not allow 5 for " + cpu},
		{"minValues", pool("requirements: [{key: disk, operator: In, values: [ssd, hdd], minValues: 2}]"), "nodeSelector: {disk: ssd}", ""},
		{"an old name", requires(zoneKey, "In", "a"), "nodeSelector: {failure-domain.beta.kubernetes.io/zone: a}", ""},
		{"a disk driver's name", requires(zoneKey, "In", "a"), "nodeSelector: {topology.ebs.csi.aws.com/zone: b}", "allows only a for " + zoneKey},
		{"a hostname", pool(""), "nodeSelector: {kubernetes.io/hostname: n2}", "cannot choose the name of a node"},
		{"a spread's key", pool(""), "topologySpreadConstraints: [{maxSkew: 1, topologyKey: rack, whenUnsatisfiable: DoNotSchedule}]", "cannot give a node the label rack"},
		{"a taint", pool("taints: [{key: gpu, effect: NoSchedule}]"), "", "taints its nodes with gpu:NoSchedule"},
		{"a toleration", pool("taints: [{key: gpu, effect: NoSchedule}]"), "tolerations: [{key: gpu, operator: Exists}]", ""},
		{"a startup taint", pool("startupTaints: [{key: boot, effect: NoSchedule}]"), "", ""},
		{"a contradiction", requires("team", "In", "blue"), "", "that no node can meet"},
		{"a static pool", poolWith("replicas: 2"), "", "keeps a fixed number of nodes"},
		{"a limit of 0", poolWith("limits: {cpu: 0}"), "", "has a limit of 0 on cpu"},
		{"an apply frees no room", full + "\n---\n" + limited, "", "has reached its limit on cpu"},
		{"a raised limit", full + "\n---\n" + poolWith("limits: {cpu: 16}"), "", ""},
	} {
		t.Run(c.name, func(t *testing.T) { expect(t, c.obstacle, c.pool, deployment(1, c.pods)) })
	}
}

func TestSupply(t *testing.T) {
	for _, c := range []struct {
		name      string
		documents []string
		zones     string // of the new nodes, in order
		note      string
	}{
		{"the zones in use", []string{pool(""), deployment(2, "")}, "ababab", ""},
		{"the pool's zones", []string{requires(zoneKey, "In", "b, c"), deployment(1, "")}, "bcbc", ""},
		{"a zone that only the pods name", []string{pool(""), deployment(1, wants(zoneKey, "In", "c"))}, "cc", "is taken to reach c"},
		{"workloads add up", []string{requires(zoneKey, "In", "a"), deployment(1, ""), deployment(2, "")}, "aaaa", ""},
		{"limits", []string{poolWith("limits: {cpu: 8}"), deployment(1, "")}, "abab", "under its limits"},
		{"too many", []string{pool(""), deployment(5000, "")}, strings.Repeat("ab", 500), "only 1000 new nodes"},
		{"no replicas", []string{pool(""), deployment(0, "")}, "", ""},
		{"a DaemonSet", []string{pool(""), strings.Replace(deployment(1, ""), "Deployment", "DaemonSet", 1)}, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			pools, workloads, _ := read(c.documents...)
			nodes, notes := nodepool.Supply(pools, existing, workloads)
			zones := ""
			for _, n := range nodes {
				zone, _ := n.Labels.Get(zoneKey)
				hostname, _ := n.Labels.Get("kubernetes.io/hostname")
				if zones += zone; hostname != n.Name || n.Pool != "main" {
					t.Errorf("got the node %+v", n)
				}
			}
			if zones != c.zones || len(notes) != min(len(c.note), 1) || !strings.Contains(fmt.Sprint(notes), c.note) {
				t.Errorf("got the zones %q and the notes %v, want %q and %q", zones, notes, c.zones, c.note)
			}
			if all := slices.Concat(existing, nodes); len(xslices.UniqueBy(all, func(n cluster.Node) string { return n.Name })) != len(all) {
				t.Error("two nodes have one name")
			}
		})
	}
}

func TestFaults(t *testing.T) {
	for _, document := range []string{
		requires("disk", "Is", "ssd"), requires("disk", "Gt", "many"), requires("disk", "Gte", "'1', '2'"), requires("''", "Exists", ""),
		pool("requirements: all"), pool("taints: [{key: gpu}]"), poolWith("limits: {cpu: lots}"), poolWith("limits: {cpu: '1e999999999'}"),
		strings.Replace(pool(""), "name: main", "", 1),
	} {
		if pools, _, faults := read(document); len(pools) != 0 || len(faults) != 1 {
			t.Errorf("%s: got %d pools and the faults %v, want one fault alone", document, len(pools), faults)
		}
	}
}

func TestReport(t *testing.T) {
	for name, obstacle := range map[string]string{"faulty.yaml": "cannot give a node the label purpose", "fixed.yaml": ""} {
		text, err := os.ReadFile(filepath.Join(testenv.Data(t), "cases/reports/nodepool-lacks-label", name))
		if err != nil {
			t.Fatal(err)
		}
		expect(t, obstacle, string(text))
	}
}
