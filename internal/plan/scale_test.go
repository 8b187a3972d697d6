package plan_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
)

func stagedScaler(kind, name string, most int) string {
	return stagedObject("autoscaling/v2", "HorizontalPodAutoscaler", name, fmt.Sprintf("spec: {scaleTargetRef: {kind: %s, name: %s}, maxReplicas: %d}", kind, name, most))
}

func TestScale(t *testing.T) {
	core, w := stagedCPU(1), func(most int) string { return stagedScaler("Deployment", "w", most) }
	byRevision := stagedApart("w", byHost, "matchLabelKeys: [pod-template-hash]")
	template := "volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}],"
	volume := func(name string) string {
		return stagedObject("v1", "PersistentVolume", name, "spec: {storageClassName: local, accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}}")
	}
	stock := stagedObject("storage.k8s.io/v1", "StorageClass", "local", "provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer") + volume("a") + volume("b")
	changes := []stagedChange{
		{name: "the maximum fits", manifests: stagedDeployment("w", 1, core) + w(4), nodes: coredNodes(2, 2)},
		{name: "one more does not", manifests: stagedDeployment("w", 1, core) + w(5), nodes: coredNodes(2, 2),
			want: []string{"warning cannot-scale: Deployment/w may scale to 5, and only 4 of its pods fit: node-1 and node-2 are short of cpu\nlower the maximum to 4"}},
		{name: "a workload that only the cluster has", cluster: stagedDeployment("w", 2, core) + replicasOn("w", "12", core) + replicasOn("v", "1", core) + w(5), nodes: coredNodes(2, 2),
			want: []string{"warning cannot-scale…only 3 of"}},
		{name: "its new pods are of the revision that runs", cluster: stagedDeployment("w", 2, byRevision) + replicasOn("w", "12", byRevision) + w(4), nodes: plan.MakeUp(3, 1),
			want: []string{"warning cannot-scale…only 3 of"}},
		{name: "and so are those of a new one", manifests: stagedDeployment("w", 2, byRevision) + w(4), nodes: plan.MakeUp(3, 1), want: []string{"warning cannot-scale…only 3 of"}},
		{name: "each fits alone", manifests: stagedDeployment("w", 1, core) + stagedDeployment("v", 1, core) + w(3) + stagedScaler("Deployment", "v", 3), nodes: coredNodes(2, 2),
			want: []string{"warning cannot-scale: the maxima of w and v each fit alone, but not all at once"}},
		{name: "a quota", manifests: stagedDeployment("w", 1) + w(9) + stagedObject("v1", "ResourceQuota", "few", "spec: {hard: {pods: 3}}"), nodes: plan.MakeUp(1, 1),
			want: []string{"warning cannot-scale…only 3 of…few"}},
		{name: "volumes run out", cluster: stock, nodes: plan.MakeUp(1, 1), want: []string{"warning cannot-scale…only 2 of"},
			manifests: stagedSet("db", 1, strings.Replace(template, "spec: {", "spec: {storageClassName: local, resources: {requests: {storage: 1Gi}}, ", 1)) + stagedScaler("StatefulSet", "db", 3)},
		{name: "by evicting others", cluster: replicasOn("v", "1", core) + stagedObject("scheduling.k8s.io/v1", "PriorityClass", "high", "value: 9"),
			manifests: stagedRolling(1, stopsFirst, core, "priorityClassName: high") + w(2), nodes: coredNodes(2), want: []string{"warning preemption: at its maximum"}},
		{name: "KEDA's default maximum", nodes: coredNodes(2, 2), want: []string{"warning cannot-scale…may scale to 100, and only 4"},
			manifests: stagedDeployment("w", 0, core) + stagedObject("keda.sh/v1alpha1", "ScaledObject", "w", "spec: {scaleTargetRef: {name: w}}")},
		{name: "from no pod at all", nodes: coredNodes(2), want: []string{"warning cannot-scale…may scale to 3, and only 2"},
			cluster: stagedDeployment("w", 0, core) + stagedObject("keda.sh/v1alpha1", "ScaledObject", "w", "spec: {scaleTargetRef: {name: w}, maxReplicaCount: 3}")},
		{name: "a claim for one node", nodes: plan.MakeUp(1, 2), cluster: stagedObject("v1", "PersistentVolumeClaim", "files", "spec: {accessModes: [ReadWriteOnce]}"),
			manifests: recreated("w", 1, []string{"volumes: [{name: f, persistentVolumeClaim: {claimName: files}}]"}) + w(2),
			want:      []string{"note not-modelled", "warning scheduler-dead-end: at its maximum, 2 pods mount the claim files"}},
		{name: "at 0 an HPA is off", manifests: stagedDeployment("w", 0, core) + w(9), nodes: coredNodes(2)},
		{name: "no target", cluster: replicasOn("v", "1") + w(3), nodes: plan.MakeUp(1, 1), want: []string{"note not-modelled: the maximum of Deployment/w is not judged"}},
		{name: "no autoscaler", manifests: stagedDeployment("w", 1), nodes: plan.MakeUp(1, 1), want: []string{"note not-modelled: there is no autoscaler"}},
		{name: "a maximum beyond reason", manifests: stagedDeployment("w", 1, core) + w(2_000_000_000), nodes: coredNodes(2),
			want: []string{"warning cannot-scale…may scale to 2000000000, and only 2", "note not-modelled: only 200000 more pods"}},
	}
	for i := range changes {
		changes[i].scale, changes[i].verdict = true, solver.Fits
	}
	runChanges(t, changes)
}

// crowdedCase is a few workloads that run on a few nodes, with little room to spare.
type crowdedCase struct {
	*rand.Rand
	nodes    []solver.Node
	pods     string
	replicas map[string]int
	specs    map[string][]string
}

func newCrowdedCase(seed uint64) *crowdedCase {
	c := &crowdedCase{Rand: rand.New(rand.NewPCG(seed, 7)), replicas: map[string]int{}, specs: map[string][]string{}}
	c.nodes = plan.MakeUp(2+c.IntN(2), 1)
	for i := range c.nodes {
		c.nodes[i].Allocatable = solver.Resources{"cpu": 1000 * int64(2+c.IntN(3)), "pods": 110}
	}
	for _, name := range []string{"v", "w"} {
		rules := []string{"", "", stagedApart(name, byHost), stagedApart("v", byHost), stagedSpread(name, byZone, "nodeTaintsPolicy: Honor"), stagedSpread(name, byHost), "nodeSelector: {" + byZone + ": zone-a}"}
		spec, nodes := []string{stagedCPU(1 + c.IntN(2))}, ""
		if rule := rules[c.IntN(len(rules))]; rule != "" {
			spec = append(spec, rule)
		}
		for n := 1 + c.IntN(4); nodes == "" && n > 0; n-- {
			for _, p := range (stagedChange{cluster: c.pods, manifests: recreated(name, n, spec), nodes: c.nodes}).plan(time.Minute).Placements {
				nodes += strings.TrimPrefix(p.Node.Name, "node-")
			}
		}
		c.pods, c.replicas[name], c.specs[name] = c.pods+replicasOn(name, nodes, spec...), len(nodes), spec
	}
	return c
}

func recreated(name string, replicas int, pod []string) string {
	return stagedWorkload("Deployment", name, fmt.Sprintf("replicas: %d, strategy: {type: Recreate},", replicas), pod...)
}

// The verdict on a count is itself held against brute force, by another way through the planner.
func TestScaleGivesTheHighestCountThatFits(t *testing.T) {
	outcomes := map[bool]int{}
	for seed := range *smallCases / 3 {
		c := newCrowdedCase(seed)
		if c.replicas["v"] == 0 {
			continue
		}
		most := c.replicas["v"] + 1 + c.IntN(2)
		a := stagedChange{cluster: c.pods + recreated("v", c.replicas["v"], c.specs["v"]) + stagedScaler("Deployment", "v", most), nodes: c.nodes, scale: true}.plan(time.Minute)
		fit := most
		for _, d := range findingsOf(a, code.CannotScale) {
			fit, _ = strconv.Atoi(regexp.MustCompile(`and only (\d+) of`).FindStringSubmatch(d.Message)[1])
		}
		outcomes[fit == most]++
		for count := fit; count <= min(fit+1, most); count++ {
			if b := (stagedChange{cluster: c.pods, manifests: recreated("v", count, c.specs["v"]), nodes: c.nodes}).plan(time.Minute); (b.Verdict == solver.Fits) != (count == fit) {
				t.Errorf("seed %d: %d of %d are said to fit, and %d are %s", seed, fit, most, count, b.Verdict)
			}
		}
	}
	if min(outcomes[true], outcomes[false]) == 0 {
		t.Errorf("the cases are one-sided: %v", outcomes)
	}
}
