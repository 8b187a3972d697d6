package plan_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
	"github.com/sclc/sclc/internal/test/testcluster"
)

func addRealNodes(c *testcluster.Cluster, nodes []solver.Node) {
	for _, n := range nodes {
		node := testcluster.Node{Name: n.Name, Labels: map[string]string{}, Taints: n.Taints, Cordoned: n.Cordoned, Room: corev1.ResourceList{}}
		for _, l := range n.Labels {
			node.Labels[l.Key] = l.Value
		}
		for name, amount := range n.Allocatable {
			if node.Room[name] = *resource.NewQuantity(amount, resource.DecimalSI); name == corev1.ResourceCPU {
				node.Room[name] = *resource.NewMilliQuantity(amount, resource.DecimalSI)
			}
		}
		c.AddNodes(node)
	}
}

// stageOnCluster creates the nodes and the running pods, and returns a pod of each workload, read without the planner's help.
func stageOnCluster(t *testing.T, manifests string, nodes []solver.Node) (*testcluster.Cluster, map[string]*corev1.Pod) {
	t.Helper()
	c, pods := testcluster.Get(t), map[string]*corev1.Pod{}
	addRealNodes(c, nodes)
	for _, doc := range testcluster.Documents(t, []byte(manifests)) {
		var pod corev1.Pod
		var owner struct {
			Spec struct{ Template *corev1.PodTemplateSpec }
		}
		if json.Unmarshal(doc, &pod) != nil || json.Unmarshal(doc, &owner) != nil {
			t.Fatalf("cannot read %s", doc)
		}
		if template := owner.Spec.Template; template != nil {
			pod.Labels, pod.Spec = template.Labels, template.Spec
		}
		if pod.APIVersion, pod.Kind = "v1", "Pod"; pod.Namespace == "" {
			pod.Namespace = "default"
		}
		if pods[pod.Name] = &pod; pod.Spec.NodeName != "" {
			c.Schedule(&pod, "")
		}
	}
	return c, pods
}

func replayPlacements(t *testing.T, c *testcluster.Cluster, pods map[string]*corev1.Pod, a plan.Answer) {
	t.Helper()
	for i, p := range a.Placements {
		if got := c.Schedule(pods[p.Workload.Name], p.Node.Name); got.Node != p.Node.Name {
			t.Fatalf("pod %d, of %s, was planned for %s: %s", i+1, p.Workload, p.Node.Name, got.Reason)
		}
	}
}

// For each filter, the planner and the scheduler agree on the most replicas that fit.
func TestSchedulerAgreesOnEachFilter(t *testing.T) {
	first := func(change func(*solver.Node)) []solver.Node {
		nodes := coredNodes(4, 4, 4)
		change(&nodes[0])
		return nodes
	}
	taint := func(effect corev1.TaintEffect) []solver.Node {
		return first(func(n *solver.Node) { n.Taints = []corev1.Taint{{Key: "k", Value: "v", Effect: effect}} })
	}
	cpu := func(name, how string, amount int, more string) string {
		return fmt.Sprintf("{name: %s, image: c, resources: {%s: {cpu: %d}}%s}", name, how, amount, more)
	}
	port := func(fields string) string {
		return "containers: [{name: c, image: c, ports: [{containerPort: 80" + fields + "}]}]"
	}
	nodeTerms := func(terms string) string {
		return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + terms + "]}}}"
	}
	const here, sidecar = "nodeName: node-1", ", restartPolicy: Always"
	three, big, tainted := coredNodes(4, 4, 4), coredNodes(12), taint(corev1.TaintEffectNoSchedule)
	zoneless := first(func(n *solver.Node) { n.Labels = nil; n.Labels = n.Labels.With(byHost, n.Name) })
	apart, whole := stagedApart("w", byHost), stagedCPU(4)
	notFirst := nodeTerms("{matchExpressions: [{key: " + byZone + ", operator: NotIn, values: [zone-a]}]}")
	foreign := strings.Replace(stagedPod("db", here), "name: db", "name: db, namespace: other", 1)
	for _, c := range []struct {
		name   string
		most   int
		nodes  []solver.Node
		others string
		pod    []string
	}{
		{"anti-affinity", 3, three, "", []string{apart}},
		{"anti-affinity per zone", 2, plan.MakeUp(2, 2), "", []string{stagedApart("w", byZone)}},
		{"anti-affinity without the key", 4, zoneless, "", []string{stagedApart("w", byZone), stagedCPU(2)}},
		{"a running pod's anti-affinity", 2, three, stagedPod("db", here, apart), []string{whole}},
		{"another namespace is not seen", 3, three, foreign, []string{whole, stagedApart("db", byHost)}},
		{"unless it is named", 2, three, foreign, []string{whole, stagedApart("db", byHost, "namespaces: [other]")}},
		{"affinity", 3, three, stagedDeployment("db", 1, stagedCPU(1)), []string{stagedNear("db", byHost), stagedCPU(1)}},
		{"affinity to itself", 2, three, "", []string{stagedNear("w", byZone), stagedCPU(2)}},
		{"nodeSelector", 1, three, "", []string{whole, "nodeSelector: {" + byZone + ": zone-b}"}},
		{"node affinity", 2, three, "", []string{whole, notFirst}},
		{"matchFields", 1, three, "", []string{whole, nodeTerms("{matchFields: [{key: metadata.name, operator: In, values: [node-2]}]}")}},
		{"a taint", 2, tainted, "", []string{apart}},
		{"a soft taint", 3, taint(corev1.TaintEffectPreferNoSchedule), "", []string{apart}},
		{"a toleration", 3, taint(corev1.TaintEffectNoExecute), "", []string{apart, "tolerations: [{key: k, value: v}]"}},
		{"a cordon", 2, first(func(n *solver.Node) { n.Cordoned = true }), "", []string{apart}},
		{"spread counts a tainted node", 2, tainted, "", []string{stagedSpread("w", byZone)}},
		{"spread honors taints", 4, tainted, "", []string{stagedSpread("w", byZone, "nodeTaintsPolicy: Honor"), stagedCPU(2)}},
		{"spread honors node affinity", 4, three, "", []string{stagedSpread("w", byZone), notFirst, stagedCPU(2)}},
		{"spread ignores node affinity", 2, three, "", []string{stagedSpread("w", byZone, "nodeAffinityPolicy: Ignore"), notFirst}},
		{"spread without the key", 2, zoneless, "", []string{stagedSpread("w", byZone), whole}},
		{"minDomains", 3, three, "", []string{stagedSpread("w", byZone, "minDomains: 4")}},
		{"requests", 3, big, stagedPod("db", here, stagedCPU(2)), []string{stagedCPU(3)}},
		{"a limit is the request", 2, big, "", []string{"containers: [" + cpu("c", "limits", 5, "") + "]"}},
		{"a request beats its limit", 3, big, "", []string{"containers: [{name: c, image: c, resources: {limits: {cpu: 9}, requests: {cpu: 4}}}]"}},
		{"an init container", 3, big, "", []string{stagedCPU(2), "initContainers: [" + cpu("i", "requests", 4, "") + "]"}},
		{"a sidecar", 2, big, "", []string{stagedCPU(2), "initContainers: [" + cpu("s", "requests", 4, sidecar) + "]"}},
		{"init after a sidecar", 2, big, "", []string{stagedCPU(1), "initContainers: [" + cpu("s", "requests", 2, sidecar) + ", " + cpu("i", "limits", 4, "") + "]"}},
		{"init before a sidecar", 3, big, "", []string{stagedCPU(1), "initContainers: [" + cpu("i", "limits", 4, "") + ", " + cpu("s", "requests", 2, sidecar) + "]"}},
		{"the pod's own request", 2, big, "", []string{stagedCPU(1), "resources: {requests: {cpu: 5}}"}},
		{"an extended resource", 2, first(func(n *solver.Node) { n.Allocatable["example.com/gpu"] = 2 }), "",
			[]string{"containers: [{name: c, image: c, resources: {limits: {example.com/gpu: 1}}}]"}},
		{"the pod count", 2, first(func(n *solver.Node) { n.Allocatable["pods"] = 3 })[:1], stagedPod("db", here), nil},
		{"a host port", 2, three, stagedPod("db", here, port(", hostPort: 80, hostIP: 127.0.0.1")), []string{port(", hostPort: 80")}},
		{"another protocol", 3, three, stagedPod("db", here, port(", hostPort: 80, protocol: UDP")), []string{port(", hostPort: 80")}},
		{"the host's network", 3, three, "", []string{port(""), "hostNetwork: true"}},
		{"a DaemonSet", 3, three, stagedWorkload("DaemonSet", "agent", "", stagedCPU(1)), []string{stagedCPU(2)}},
	} {
		t.Run(c.name, func(t *testing.T) {
			manifests := c.others + stagedDeployment("w", c.most, c.pod...)
			a := planOffline(t, "", manifests, c.nodes)
			if more := planOffline(t, "", c.others+stagedDeployment("w", c.most+1, c.pod...), c.nodes); a.Verdict != solver.Fits || more.Verdict != solver.Impossible {
				t.Fatalf("%d: %s, one more: %s\n%v", c.most, a.Verdict, more.Verdict, a.Found)
			}
			cluster, pods := stageOnCluster(t, manifests, c.nodes)
			replayPlacements(t, cluster, pods, a)
			if got := cluster.Schedule(pods["w"], ""); got.Bound() {
				t.Errorf("one more pod was bound to %s", got.Node)
			}
		})
	}
}

func seededScenario(r *rand.Rand) (manifests string, nodes []solver.Node, pods []string) {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	nodes = plan.MakeUp(2, 1+r.IntN(2))
	for i := range nodes {
		nodes[i].Allocatable = solver.Resources{"cpu": 1000 * (2 + r.Int64N(4)), "pods": 110}
		if r.IntN(7) == 0 {
			nodes[i].Taints = []corev1.Taint{{Key: "k", Effect: corev1.TaintEffectNoSchedule}}
		}
	}
	apps := []string{"a", "b", "c"}
	for i, name := range apps {
		spec, replicas := []string{stagedCPU(r.IntN(3))}, 1+r.IntN(2)
		if kind := r.IntN(3); kind == 0 {
			spec = append(spec, stagedApart(pick(apps...), pick(byHost, byZone)))
		} else if kind == 1 {
			spec = append(spec, stagedNear(apps[r.IntN(i+1)], pick(byHost, byZone)))
		}
		if r.IntN(2) == 0 {
			spec = append(spec, stagedSpread(pick(name, pick(apps...)), pick(byHost, byZone), "nodeTaintsPolicy: "+pick("Honor", "Ignore")))
		}
		manifests, pods = manifests+stagedDeployment(name, replicas, spec...), append(pods, slices.Repeat([]string{name}, replicas)...)
	}
	return manifests, nodes, pods
}

func TestSchedulerAgreesOnSeededCases(t *testing.T) {
	for seed := range uint64(36) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			manifests, nodes, pending := seededScenario(rand.New(rand.NewPCG(seed, 0)))
			a := planOffline(t, "", manifests, nodes)
			t.Logf("%s on %v:\n%s", a.Verdict, nodes, manifests)
			c, pods := stageOnCluster(t, manifests, nodes)
			if a.Verdict == solver.Fits {
				if replayPlacements(t, c, pods, a); len(a.Placements) != len(pending) {
					t.Errorf("%d of %d pods were placed", len(a.Placements), len(pending))
				}
				return
			}
			for before := 0; before != len(pending); {
				before = len(pending)
				pending = slices.DeleteFunc(pending, func(name string) bool { return c.Schedule(pods[name], "").Bound() })
			}
			if len(pending) == 0 {
				t.Error("the scheduler placed every pod")
			}
		})
	}
}
