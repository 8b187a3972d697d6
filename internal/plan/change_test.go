package plan_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
)

// stagedChange is a question for plan, and the whole of its answer.
type stagedChange struct {
	name                       string
	cluster, before, manifests string
	nodes                      []solver.Node
	lose                       string
	drain, scale, grow         bool
	verdict                    solver.Verdict
	placed                     string   // the nodes of the placements, sorted; "" for any
	want                       []string // of each finding in turn, parts of "severity code: message\nhelp", with … between them
}

func (c stagedChange) plan(timeout time.Duration) plan.Answer {
	r := plan.Request{Options: solver.Options{Timeout: timeout, Lose: strings.Fields(c.lose), Drain: c.drain}, Scale: c.scale, Grow: c.grow, Nodes: c.nodes, Real: true}
	settings := driver.Settings{Namespace: "default"}
	if c.cluster != "" {
		r.Cluster, _ = plan.ReadCluster(context.Background(), []driver.Input{{Name: "cluster.yaml", Data: []byte(c.cluster)}}, settings)
	}
	if c.before != "" {
		r.Before, _ = plan.ReadRelease(context.Background(), []driver.Input{{Name: "before.yaml", Data: []byte(c.before)}}, settings)
	}
	return checkAndPlan(nil, c.manifests, r)
}

func runChanges(t *testing.T, changes []stagedChange) {
	for _, c := range changes {
		t.Run(c.name, func(t *testing.T) {
			a := c.plan(time.Minute)
			var found []string
			for _, d := range a.Found {
				found = append(found, fmt.Sprintf("%s %s: %s\n%s", d.Severity, d.Code, d.Message, d.Help))
			}
			placed := strings.Join(slices.Sorted(slices.Values(xslices.Map(a.Placements, func(p solver.Placement) string { return p.Node.Name }))), " ")
			if a.Verdict != c.verdict || c.placed != "" && placed != c.placed || !slices.EqualFunc(found, c.want, saysInOrder) {
				t.Errorf("got %s on %s, with\n%s", a.Verdict, placed, strings.Join(found, "\n"))
			}
		})
	}
}

// replicasOn returns a pod of a Deployment for each digit, on the node with that number. It is Pending for 0.
func replicasOn(name, nodes string, pod ...string) (pods string) {
	for i, node := range nodes {
		pods += ownedPod(fmt.Sprint(name, "-5f6b-", i), name, "ReplicaSet", name+"-5f6b", node, pod)
	}
	return strings.ReplaceAll(pods, "labels: {", "labels: {pod-template-hash: 5f6b, ")
}

// dbOn is replicasOn for the StatefulSet db.
func dbOn(nodes string, pod ...string) (pods string) {
	for i, node := range nodes {
		pods += ownedPod(fmt.Sprint("db-", i), "db", "StatefulSet", "db", node, pod)
	}
	return pods
}

func ownedPod(name, app, kind, owner string, node rune, pod []string) string {
	if node != '0' {
		pod = append(slices.Clip(pod), "nodeName: node-"+string(node))
	}
	return fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata: {name: %s, labels: {app: %s}, ownerReferences: [{kind: %s, name: %s, controller: true}]}\nspec: %s\n---\n",
		name, app, kind, owner, stagedSpec(pod))
}

func terminating(pods string) string {
	return strings.ReplaceAll(pods, "metadata: {name", `metadata: {deletionTimestamp: "2026-01-01T00:00:00Z", name`)
}

func newImage(manifest string) string { return strings.ReplaceAll(manifest, "image: c", "image: d") }

func stagedObject(apiVersion, kind, name, fields string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}\n---\n", apiVersion, kind, name, fields)
}

const stopsFirst = "maxSurge: 0, maxUnavailable: 1"

func TestChangeStartsFromThePodsThatRun(t *testing.T) {
	three, apart, core := plan.MakeUp(3, 1), stagedApart("w", byHost), stagedCPU(1)
	byRevision := stagedApart("w", byHost, "matchLabelKeys: [pod-template-hash]")
	runChanges(t, []stagedChange{
		{name: "an unchanged workload stays", cluster: replicasOn("w", "33"), manifests: stagedDeployment("w", 2), nodes: three, verdict: solver.Fits, placed: "node-3 node-3"},
		{name: "its pods count once among the manifests too", manifests: stagedRolling(2, stopsFirst, core) + replicasOn("w", "12", core), nodes: coredNodes(1, 1), verdict: solver.Fits},
		{name: "other pods take room", cluster: replicasOn("v", "12", core), manifests: stagedRolling(2, stopsFirst, core), nodes: coredNodes(1, 2), verdict: solver.Impossible,
			want: []string{"error does-not-fit: 1 of 2 w pods fit…node-1 is short of cpu"}},
		{name: "the help fits the cause", cluster: replicasOn("v", "123", apart), manifests: stagedDeployment("w", 1), nodes: three, verdict: solver.Impossible,
			want: []string{"error does-not-fit…that of v\nrelax the anti-affinity of v"}},
		{name: "a partner that runs is not missing", cluster: replicasOn("v", "2"), manifests: stagedDeployment("w", 1, stagedNear("v", byHost)), nodes: three, verdict: solver.Fits, placed: "node-2"},
		{name: "unless it is in another namespace", cluster: strings.ReplaceAll(replicasOn("v", "2"), "labels:", "namespace: other, labels:"), nodes: three, verdict: solver.Fits,
			manifests: stagedDeployment("w", 1, stagedApart("v", byHost)), want: []string{"warning no-matching-pod"}},
		{name: "a higher count adds pods", cluster: replicasOn("w", "13", apart), manifests: stagedRolling(3, stopsFirst, apart), nodes: three, verdict: solver.Fits, placed: "node-1 node-2 node-3"},
		{name: "a lower count frees room", cluster: replicasOn("v", "11", core), manifests: stagedDeployment("v", 0, core) + stagedRolling(2, stopsFirst, core), nodes: coredNodes(2), verdict: solver.Fits},
		{name: "but perhaps on the wrong nodes", cluster: replicasOn("v", "1122", core), manifests: stagedDeployment("v", 2, core) + stagedPod("p", stagedCPU(2)), nodes: coredNodes(2, 2), verdict: solver.Fits,
			want: []string{"note stuck-rollout: an update of Deployment/v", "warning scheduler-dead-end…only if the lower count of v frees the right nodes"}},
		{name: "the old pods' rules hold", cluster: replicasOn("w", "123", apart), manifests: stagedDeployment("w", 3, byRevision), nodes: three, verdict: solver.Fits,
			want: []string{"error stuck-rollout: this update of Deployment/w cannot finish…the anti-affinity of the old pods\nuse strategy: {type: Recreate}"}},
		{name: "an unchanged workload is not blamed", cluster: replicasOn("w", "123", apart), manifests: stagedDeployment("w", 3, apart), nodes: three, verdict: solver.Fits,
			want: []string{"note stuck-rollout: an update of Deployment/w cannot finish from where its pods then are"}},
		{name: "nodes that are alike only until the old pod has gone", cluster: dbOn("12", core), nodes: coredNodes(2, 2), verdict: solver.Fits,
			manifests: newImage(stagedSet("db", 2, "updateStrategy: {rollingUpdate: {partition: 1}},", core)) + stagedRolling(2, stopsFirst, core, apart),
			want:      []string{"warning scheduler-dead-end…a pod of Deployment/w has nowhere to go"}},
		{name: "a StatefulSet waits for its old Pending pod", cluster: dbOn("0", stagedCPU(9)), manifests: stagedSet("db", 1, "", core), nodes: coredNodes(2), verdict: solver.Fits,
			want: []string{"error stuck-rollout…it waits for db-0…kubectl delete pod db-0 -n default"}},
		{name: "a missing pod below the partition", cluster: dbOn("01"), manifests: newImage(stagedSet("db", 2, "podManagementPolicy: Parallel, updateStrategy: {rollingUpdate: {partition: 1}},")),
			nodes: three, verdict: solver.Fits, want: []string{"note not-modelled: some pods of StatefulSet/db below its partition"}},
		{name: "an old Pending pod beside a workload that frees room", cluster: replicasOn("w", "0") + replicasOn("v", "1"), manifests: newImage(stagedDeployment("w", 1) + stagedDeployment("v", 1)),
			nodes: three, verdict: solver.Fits, want: []string{"note not-modelled: the old Pending pods of Deployment/w…Deployment/v frees"}},
		{name: "the Pending pods of others", cluster: replicasOn("v", "10"), manifests: stagedDeployment("w", 1), nodes: three, verdict: solver.Fits,
			want: []string{"note not-modelled: the plan leaves out 1 Pending pod…v-5f6b-1"}},
		{name: "with no change they are planned", cluster: replicasOn("v", "10", core), nodes: coredNodes(1), verdict: solver.Impossible, want: []string{"error does-not-fit…short of cpu"}},
	})
}

func TestTerminatingPods(t *testing.T) {
	core := stagedCPU(1)
	runChanges(t, []stagedChange{
		{name: "hold their room", cluster: terminating(replicasOn("v", "1", core)), manifests: stagedPod("p", core), nodes: coredNodes(1), verdict: solver.Impossible,
			want: []string{"error does-not-fit…\nwait until the terminating pods of v have gone"}},
		{name: "have gone by a later update", cluster: terminating(replicasOn("v", "1", core)), manifests: stagedDeployment("w", 1, core), nodes: coredNodes(2), verdict: solver.Fits},
		{name: "are no replicas", cluster: terminating(replicasOn("w", "1", core)), manifests: stagedRolling(1, stopsFirst, core), nodes: coredNodes(1), verdict: solver.Fits, placed: "node-1"},
	})
}

func TestEarlierRelease(t *testing.T) {
	apart, inZone := stagedApart("w", byHost), func(zone string) string { return "nodeSelector: {" + byZone + ": " + zone + "}" }
	disk := "volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],"
	runChanges(t, []stagedChange{
		{name: "its rules hold", before: stagedDeployment("w", 2, apart), manifests: stagedDeployment("w", 2), nodes: plan.MakeUp(2, 1), verdict: solver.Fits,
			want: []string{"error stuck-rollout: this update of Deployment/w cannot finish"}},
		{name: "with a spare node", before: stagedDeployment("w", 2, apart), manifests: stagedDeployment("w", 2), nodes: plan.MakeUp(3, 1), verdict: solver.Fits},
		{name: "what the change leaves out goes on running", before: stagedDeployment("v", 1, stagedCPU(1)), manifests: stagedPod("p", stagedCPU(1)), nodes: coredNodes(1), verdict: solver.Impossible,
			want: []string{"error does-not-fit…short of cpu"}},
		{name: "its disks stay", before: stagedSet("db", 1, disk, inZone("zone-a")), manifests: stagedSet("db", 1, disk, inZone("zone-b")), nodes: plan.MakeUp(2, 1), verdict: solver.Impossible,
			want: []string{"note not-modelled…zonal", "error does-not-fit…data-db-0, whose volume lies in zone-a"}},
		{name: "it need not have fitted", before: stagedDeployment("w", 1, stagedCPU(9)), manifests: stagedDeployment("w", 1, stagedCPU(1)), nodes: coredNodes(2), verdict: solver.Fits,
			want: []string{"note not-modelled: no node was found for 1 pod of w before the change"}},
	})
}

func TestDisksMadeWithoutRegardToTheirPods(t *testing.T) {
	class := func(mode string) string {
		return stagedObject("storage.k8s.io/v1", "StorageClass", "disks", "provisioner: ebs.csi.aws.com, volumeBindingMode: "+mode)
	}
	db := func(pod ...string) string {
		return stagedSet("db", 2, "volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: disks, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],", pod...)
	}
	two, eager := plan.MakeUp(2, 1), class("Immediate")
	runChanges(t, []stagedChange{
		{name: "any zone will do", cluster: eager, manifests: db(), nodes: two, verdict: solver.Fits},
		{name: "in one zone", cluster: eager, manifests: db(stagedApart("db", byZone)), nodes: two, verdict: solver.Fits, want: []string{"warning scheduler-dead-end…Immediate: in zone-a it leaves"}},
		{name: "in two", cluster: eager, manifests: db(stagedNear("db", byZone)), nodes: two, verdict: solver.Fits, want: []string{"warning scheduler-dead-end…in zone-a, with the others in zone-b"}},
		{name: "made for their pods", cluster: class("WaitForFirstConsumer"), manifests: db(stagedNear("db", byZone)), nodes: two, verdict: solver.Fits},
	})
}

func TestQuotaCountsEachReplicaOnce(t *testing.T) {
	quota := func(hard int) string {
		return stagedObject("v1", "ResourceQuota", "team", fmt.Sprintf("spec: {hard: {pods: %d}}, status: {used: {pods: 2}}", hard))
	}
	w, one := stagedRolling(2, stopsFirst), plan.MakeUp(1, 1)
	runChanges(t, []stagedChange{
		{name: "a Pending one", cluster: quota(2) + replicasOn("w", "10"), manifests: w, nodes: one, verdict: solver.Fits},
		{name: "a terminating one", cluster: quota(2) + replicasOn("w", "1") + terminating(ownedPod("w-5f6b-x", "w", "Deployment", "w", '1', nil)), manifests: w, nodes: one, verdict: solver.Fits},
		{name: "its status counts pods that are not given", cluster: quota(3), manifests: w, nodes: one, verdict: solver.Impossible, want: []string{"error does-not-fit…the ResourceQuota team has 1 left"}},
		{name: "a surge needs room in it", cluster: quota(2) + replicasOn("w", "11"), manifests: newImage(stagedDeployment("w", 2)), nodes: one, verdict: solver.Fits,
			want: []string{"error stuck-rollout: this update…raise pods in the ResourceQuota team by 1"}},
	})
}

func TestNodesWithNoSizeAreOwnedUpTo(t *testing.T) {
	big, mixed := stagedPod("p", stagedCPU(64)), coredNodes(1, 1)
	mixed[1].Allocatable = nil
	runChanges(t, []stagedChange{
		{name: "made up", manifests: big + stagedDeployment("w", 1, stagedCPU(1)), nodes: plan.MakeUp(1, 1), verdict: solver.Fits,
			want: []string{"note not-modelled: the nodes have no size, so the requests of Pod/p and 1 other workload are taken to fit…--node-size"}},
		{name: "one of two", manifests: big, nodes: mixed, verdict: solver.Fits, placed: "node-2", want: []string{"note not-modelled: some nodes, such as node-2, have no size"}},
		{name: "nothing is requested", manifests: stagedPod("p") + stagedDeployment("w", 0, stagedCPU(1)), nodes: plan.MakeUp(1, 1), verdict: solver.Fits},
	})
}

func TestPodsOlderThanALimitRangeAreOwnedUpTo(t *testing.T) {
	limits := func(item string) string {
		return stagedObject("v1", "LimitRange", "l", "spec: {limits: [{type: Container, "+item+"}]}")
	}
	pending := func(pod ...string) string {
		return strings.Replace(replicasOn("w", "0", pod...), "metadata: {", `metadata: {uid: u1, resourceVersion: "7", `, 1)
	}
	defaults, two := limits("defaultRequest: {cpu: 1}"), stagedCPU(2)
	runChanges(t, []stagedChange{
		{name: "a Pending pod that would now be refused", cluster: limits("max: {cpu: 1}") + pending(two), manifests: stagedDeployment("w", 1, two), nodes: coredNodes(8), verdict: solver.Impossible,
			want: []string{"note not-modelled: the Pending pod w-5f6b-0…admitted on other terms", "error does-not-fit…LimitRange"}},
		{name: "one that would now get a request", cluster: defaults + pending(), manifests: stagedDeployment("w", 1), nodes: coredNodes(8), verdict: solver.Fits,
			want: []string{"note not-modelled: the Pending pod w-5f6b-0"}},
		{name: "one that would be the same", cluster: defaults + pending(two), manifests: stagedDeployment("w", 1, two), nodes: coredNodes(8), verdict: solver.Fits},
		{name: "an old ReplicaSet that grows", cluster: defaults + replicasOn("w", "1"), manifests: newImage(stagedDeployment("w", 2)), nodes: coredNodes(8), verdict: solver.Fits,
			want: []string{"note not-modelled: the higher count of Deployment/w…like w-5f6b-0"}},
		{name: "one that does not", cluster: defaults + replicasOn("w", "1"), manifests: newImage(stagedDeployment("w", 1)), nodes: coredNodes(8), verdict: solver.Fits},
	})
}

func TestOwnPodsAreNoBystanders(t *testing.T) {
	w, three := stagedRolling(2, stopsFirst, stagedApart("w", byHost)), plan.MakeUp(3, 1)
	runChanges(t, []stagedChange{
		{name: "its pods among the manifests", manifests: w + replicasOn("w", "12"), nodes: three, verdict: solver.Fits},
		{name: "a pod written by hand", manifests: w + strings.Replace(stagedPod("p"), "app: p", "app: w, tier: debug", 1), nodes: three, verdict: solver.Fits,
			want: []string{"warning broad-anti-affinity…Pod/p"}},
		{name: "a namesake's pod in another namespace", nodes: three, verdict: solver.Fits, want: []string{"warning broad-anti-affinity…Pod/w-5f6b-0"},
			manifests: stagedRolling(2, stopsFirst, stagedApart("w", byHost, "namespaceSelector: {}")) + strings.Replace(replicasOn("w", "1"), "metadata: {", "metadata: {namespace: other, ", 1)},
	})
}

func TestPreemption(t *testing.T) {
	class := func(policy string) string {
		return stagedObject("scheduling.k8s.io/v1", "PriorityClass", "high", "value: 10, preemptionPolicy: "+policy)
	}
	full, urgent := replicasOn("v", "1", stagedCPU(1)), stagedPod("p", stagedCPU(2), "priorityClassName: high")
	runChanges(t, []stagedChange{
		{name: "the victim finds a node", cluster: class("PreemptLowerPriority") + full, manifests: urgent, nodes: coredNodes(2, 1), verdict: solver.Fits, placed: "node-1",
			want: []string{"note preemption: Pod/p gets its room by evicting 1 pod…each finds another node"}},
		{name: "it does not", cluster: class("PreemptLowerPriority") + full, manifests: urgent, nodes: coredNodes(2), verdict: solver.Fits, want: []string{"warning preemption…v cannot get every pod back"}},
		{name: "it may come back to the zone", cluster: class("PreemptLowerPriority") + replicasOn("v", "13"), nodes: plan.MakeUp(2, 2), verdict: solver.Fits,
			manifests: stagedPod("p", "priorityClassName: high", stagedApart("v", byZone)), want: []string{"warning preemption…come straight back to that zone"}},
		{name: "never", cluster: class("Never") + full, manifests: urgent, nodes: coredNodes(2), verdict: solver.Impossible, want: []string{"error does-not-fit…short of cpu"}},
		{name: "the victim would be its partner", cluster: class("PreemptLowerPriority") + full, nodes: coredNodes(2, 2), verdict: solver.Impossible,
			manifests: stagedPod("p", stagedCPU(2), "priorityClassName: high", stagedNear("v", byHost)), want: []string{"error does-not-fit…must share a node with the one partner pod"}},
		{name: "no eviction is enough", cluster: class("PreemptLowerPriority") + full, manifests: urgent, nodes: coredNodes(1), verdict: solver.Impossible,
			want: []string{"error does-not-fit…even with every pod of lower priority evicted"}},
	})
}

// The surge of the DaemonSet evicts the new pod of db, which then returns to its node.
func TestEvictedNewPodIsListedOnce(t *testing.T) {
	high := "priorityClassName: high"
	a := stagedChange{
		cluster:   stagedObject("scheduling.k8s.io/v1", "PriorityClass", "high", "value: 10") + ownedPod("agent-x", "agent", "DaemonSet", "agent", '1', []string{high, stagedCPU(1)}),
		manifests: stagedSet("db", 1, "", stagedCPU(2)) + stagedWorkload("DaemonSet", "agent", "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}},", high, stagedCPU(2)),
		nodes:     coredNodes(4),
	}.plan(time.Minute)
	if got := xslices.Map(a.Placements, func(p solver.Placement) string { return p.Workload.Name }); !slices.Equal(got, []string{"agent", "db"}) {
		t.Errorf("got %s with %v", a.Verdict, got)
	}
}

func TestOutage(t *testing.T) {
	budget := func(least int) string {
		return stagedObject("policy/v1", "PodDisruptionBudget", "guard", fmt.Sprintf("spec: {minAvailable: %d, selector: {matchLabels: {app: w}}}", least))
	}
	six, perZone := plan.MakeUp(3, 2), stagedApart("w", byZone)
	prefers := "affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 50, podAffinityTerm: " + stagedTerm("w", byZone, nil) + "}]}}"
	changes := []stagedChange{
		{name: "nothing keeps new pods apart", manifests: stagedDeployment("w", 3), want: []string{`warning outage…can leave Deployment/w with none of its 3 pods…add the rule "required: w spread per zone"`}},
		{name: "only a preference", manifests: stagedDeployment("w", 3, prefers), want: []string{"note outage…only a preferred constraint"}},
		{name: "one replica is no outage", manifests: stagedDeployment("w", 1)},
		{name: "running pods are judged where they are", cluster: replicasOn("w", "13")},
		{name: "and may share a zone", cluster: replicasOn("w", "12"), want: []string{"warning outage: the loss of zone-a leaves Deployment/w with none…once the pods have been replaced"}},
		{name: "a budget asks for more", cluster: budget(2) + replicasOn("w", "123"), want: []string{"warning outage…1 of 3 pods running, and the budget guard asks for 2"}},
		{name: "survivors that meet their budget", cluster: budget(2) + replicasOn("w", "135", perZone), want: []string{"note lost-replicas…meets the budget guard"}},
		{name: "a lower count heeds no zone", cluster: replicasOn("w", "3312"), manifests: stagedDeployment("w", 2), want: []string{"warning outage…the loss of zone-"}},
		{name: "even where the likeliest choice is safe", cluster: replicasOn("w", "321"), manifests: stagedDeployment("w", 2), want: []string{"warning outage…the lower count may keep 2 of them there"}},
		{name: "a lower count that cannot gather them", cluster: replicasOn("w", "135"), manifests: stagedDeployment("w", 2)},
	}
	for i := range changes {
		changes[i].nodes, changes[i].lose, changes[i].verdict = six, byZone, solver.Fits
	}
	runChanges(t, changes)
}

func TestHonorIsTriedOnReplicasThatDiffer(t *testing.T) {
	spread := stagedSpread("db", byZone)
	runChanges(t, []stagedChange{{
		cluster: dbOn("1", spread), manifests: newImage(stagedSet("db", 3, "", spread, stagedCPU(1))), nodes: coredNodes(2, 1, 1), lose: byZone, verdict: solver.Fits,
		want: []string{"warning lost-replicas: the loss of zone-a"},
	}})
}

func TestNodesThatDiffer(t *testing.T) {
	mixed := plan.MakeUp(1, 2)
	mixed[1].Labels = mixed[1].Labels.With("kubernetes.io/os", "windows")
	pool := stagedObject("karpenter.sh/v1", "NodePool", "burst", "spec: {template: {metadata: {labels: {tier: burst}}, spec: {taints: [{key: burst, effect: NoSchedule}]}}}")
	const inPool, tolerant = "nodeSelector: {tier: burst}", "tolerations: [{key: burst, operator: Exists}]"
	unreachable := stagedObject("v1", "Node", "node-1", "spec: {taints: [{key: node.kubernetes.io/unreachable, effect: NoSchedule}]}")
	runChanges(t, []stagedChange{
		{name: "two systems", manifests: stagedDeployment("w", 1), nodes: mixed, verdict: solver.Fits, want: []string{"warning mixed-os…linux and windows"}},
		{name: "one of them selected", manifests: stagedDeployment("w", 1, "nodeSelector: {kubernetes.io/os: windows}"), nodes: mixed, verdict: solver.Fits, placed: "node-2"},
		{name: "a pool supplies a node", cluster: pool, manifests: stagedDeployment("w", 2, inPool, tolerant), nodes: mixed[:1], verdict: solver.Fits,
			want: []string{"note needs-new-node…the NodePool burst to launch nodes for 2 pods of w"}},
		{name: "but not past its taint", cluster: pool, manifests: stagedDeployment("w", 2, inPool), nodes: mixed[:1], verdict: solver.Impossible, want: []string{"error does-not-fit…taints its nodes with burst:NoSchedule\nmake the pod and that NodePool agree"}},
		{name: "a node's condition is not to be tolerated", cluster: unreachable, manifests: stagedPod("p"), verdict: solver.Impossible,
			want: []string{"error does-not-fit…\nmend or replace the nodes that are tainted node.kubernetes.io/unreachable"}},
	})
}

func TestFaultyDumps(t *testing.T) {
	node := func(name, uid string) string {
		return "- apiVersion: v1\n  kind: Node\n  metadata:\n    name: " + name + "\n    resourceVersion: \"7\"\n    uid: " + uid + "\n"
	}
	list := func(items string) string { return "apiVersion: v1\nitems:\n" + items + "kind: List\n---\n" }
	whole, w := list(node("node-1", "a1")+node("node-2", "a2")), stagedDeployment("w", 1)
	runChanges(t, []stagedChange{
		{name: "whole, and given twice", cluster: whole + whole, manifests: w, verdict: solver.Fits},
		{name: "cut between two items", cluster: whole[:strings.Index(whole, "kind: List")], manifests: w, verdict: solver.Unknown, want: []string{"error invalid-cluster: this list breaks off…kubectl get"}},
		{name: "cut within a value", cluster: whole[:strings.Index(whole, `7"`)], manifests: stagedDeployment("w", 1, "priorityClassName: high"), verdict: solver.Unknown,
			want: []string{"error invalid-yaml…if the dump was cut short"}},
		{name: "of two clusters", cluster: whole + list(node("node-1", "b1")), manifests: w, verdict: solver.Unknown, want: []string{"error invalid-cluster: Node/node-1 is given twice with different uids"}},
		{name: "empty", cluster: "\n", manifests: w, verdict: solver.Unknown, want: []string{"error invalid-cluster: there is no Kubernetes object"}},
		{name: "with a node in capitals", cluster: strings.Replace(whole, "Node", "NODE", 1), manifests: w, verdict: solver.Unknown, want: []string{`error invalid-cluster: Kubernetes has no kind "NODE"…kind: Node`}},
		{name: "with a full-width pod", cluster: whole + "apiVersion: v1\nkind: Ｐｏｄ\n", manifests: w, verdict: solver.Unknown, want: []string{"error invalid-cluster: Kubernetes has no kind…kind: Pod"}},
		{name: "with a slip in a quota", cluster: whole + "apiVersion: v1\nkind: ResourceQuotas\n", manifests: w, verdict: solver.Unknown, want: []string{"error invalid-cluster: Kubernetes has no kind…kind: ResourceQuota"}},
		{name: "with kinds that are not read", cluster: whole + "apiVersion: v1\nkind: Service\n---\napiVersion: example.com/v1\nkind: Nodes\n", manifests: w, verdict: solver.Fits},
		{name: "without nodes", cluster: replicasOn("v", "1"), manifests: w, verdict: solver.Unknown, want: []string{"error invalid-cluster: there is no Node"}},
		{name: "with pods on nodes that it lacks", cluster: whole + replicasOn("v", "134"), manifests: w, verdict: solver.Fits, want: []string{"warning invalid-nodes…runs on node-3…like 1 other pod on node-4"}},
		{name: "without the pods of a workload", cluster: whole + stagedDeployment("v", 1), manifests: w, verdict: solver.Fits, want: []string{"note not-modelled: the cluster's objects hold no pod of Deployment/v"}},
	})
}
