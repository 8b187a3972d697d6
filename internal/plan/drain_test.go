package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
)

func stagedBudget(name, app, limit string) string {
	return stagedObject("policy/v1", "PodDisruptionBudget", name, fmt.Sprintf("spec: {selector: {matchLabels: {app: %s}}, %s}", app, limit))
}

func withStatus(pods, status string) string {
	return strings.ReplaceAll(pods, "\n---", "\nstatus: "+status+"\n---")
}

// stagedDisks is a volume on a node for each replica of db, and the field with which its nth pod mounts that.
func stagedDisks(nodes string) (pods string) {
	for i, node := range nodes {
		name := fmt.Sprint("data-db-", i)
		pods += ownedPod(fmt.Sprint("db-", i), "db", "StatefulSet", "db", node, []string{"volumes: [{name: data, persistentVolumeClaim: {claimName: " + name + "}}]"}) +
			stagedObject("v1", "PersistentVolumeClaim", name, "spec: {accessModes: [ReadWriteOnce], volumeName: "+name+"}") +
			stagedObject("v1", "PersistentVolume", name, "spec: {accessModes: [ReadWriteOnce], claimRef: {namespace: default, name: "+name+"}, nodeAffinity: {required: "+
				"{nodeSelectorTerms: [{matchExpressions: [{key: "+byHost+", operator: In, values: [node-"+string(node)+"]}]}]}}}")
	}
	return pods
}

func TestDrains(t *testing.T) {
	const (
		unready = `{phase: Running, conditions: [{type: Ready, status: "False"}]}`
		waits   = "note lost-replicas: a pod of…stays Pending until its node is uncordoned"
	)
	three, two, apart, core := plan.MakeUp(3, 1), plan.MakeUp(2, 1), stagedApart("w", byHost), stagedCPU(1)
	one := stagedBudget("guard", "w", "maxUnavailable: 1")
	job := func(node rune) string { return ownedPod("tidy-x", "w", "Job", "tidy", node, nil) }
	strict := stagedObject("v1", "ResourceQuota", "strict", "spec: {hard: {requests.cpu: 9}}")
	inZone := "nodeSelector: {" + byZone + ": zone-a}"
	changes := []stagedChange{
		{name: "with room", cluster: replicasOn("w", "112") + one, nodes: three},
		{name: "one to a node comes back once it is uncordoned", cluster: replicasOn("w", "123", apart) + one, nodes: three, want: []string{waits}},
		{name: "a budget that spares none", cluster: replicasOn("w", "23") + stagedBudget("guard", "w", "minAvailable: 2"), nodes: three,
			want: []string{"error stuck-drain: node-2 cannot be drained: the budget guard does not let the pod w-5f6b-0 be evicted…selects 2. It holds up node-3 too\nrun more replicas"}},
		{name: "a percentage rounds up", cluster: replicasOn("w", "123") + stagedBudget("guard", "w", "minAvailable: 67%"), nodes: three,
			want: []string{"error stuck-drain…minAvailable 67% of 3 it asks for 3 healthy pods"}},
		{name: "neither field", cluster: replicasOn("w", "12") + stagedBudget("guard", "w", ""), nodes: three, want: []string{"error stuck-drain…neither"}},
		{name: "a budget in another namespace", cluster: replicasOn("w", "1") + strings.Replace(stagedBudget("guard", "w", "minAvailable: 1"), "name: guard", "name: guard, namespace: other", 1), nodes: three},
		{name: "two budgets", cluster: replicasOn("w", "123") + one + stagedBudget("second", "w", "minAvailable: 1"), nodes: three,
			want: []string{"error stuck-drain…under the budgets guard and second"}},
		{name: "over a pod that has not started", nodes: three[:1], want: []string{"error stuck-drain…the budget second…has no other node"},
			cluster: withStatus(ownedPod("v-x", "v", "ReplicaSet", "v", '1', nil), "{phase: Pending}") + replicasOn("w", "11") + stagedBudget("first", "v", "minAvailable: 1") +
				strings.Replace(stagedBudget("second", "w", "minAvailable: 1"), "{matchLabels: {app: w}}", "{}", 1)},
		{name: "no room for the first replacement", cluster: replicasOn("w", "11", core) + replicasOn("v", "2", core) + one, nodes: coredNodes(2, 1),
			want: []string{waits, "error stuck-drain: node-1 cannot be drained…while a pod of Deployment/w, once evicted, has no node; node-2 is short of cpu\n…--grow"}},
		{name: "a higher priority makes room", cluster: replicasOn("w", "11", core, "priority: 9") + replicasOn("v", "2", core) + one, nodes: coredNodes(2, 1), want: []string{waits}},
		{name: "room that only an earlier drain makes", cluster: replicasOn("w", "22", core, inZone) + replicasOn("v", "1", core) + one,
			nodes: []solver.Node{coredNodes(1)[0], inZoneA(coredNodes(1, 2)[1]), coredNodes(1, 1, 1)[2]},
			want:  []string{waits, "warning stuck-drain: the drain of node-2 can hang, depending on the order"}},
		{name: "a cordoned zone still counts for a spread", cluster: replicasOn("w", "111222333", stagedSpread("w", byZone)) + one, nodes: three,
			want: []string{"error stuck-drain: node-1 cannot be drained…ruled out by its spread"}},
		{name: "unless that honors taints", cluster: replicasOn("w", "112233", stagedSpread("w", byZone, "nodeTaintsPolicy: Honor")) + one, nodes: three},
		{name: "a pod that tolerates the cordon comes straight back", cluster: replicasOn("w", "11", "tolerations: [{operator: Exists}]") + one, nodes: three[:1]},
		{name: "one that does not", cluster: replicasOn("w", "11") + one, nodes: three[:1], want: []string{"error stuck-drain…has no other node to go to"}},
		{name: "local volumes, one to a node", cluster: stagedDisks("123") + stagedBudget("guard", "db", "minAvailable: 2"), nodes: three, want: []string{waits}},
		{name: "two on one node", cluster: stagedDisks("113") + stagedBudget("guard", "db", "minAvailable: 2"), nodes: three,
			want: []string{waits, "error stuck-drain: node-1 cannot be drained…the pod db-…out of reach of the claim data-db-"}},
		{name: "a replica that is not ready", cluster: replicasOn("w", "12") + withStatus(ownedPod("w-5f6b-x", "w", "ReplicaSet", "w-5f6b", '3', nil), unready) + stagedBudget("guard", "w", "minAvailable: 2"),
			nodes: three, want: []string{"error stuck-drain: node-1 cannot be drained…while the pod w-5f6b-x is not ready. It holds up node-2 too"}},
		{name: "none is ready", cluster: withStatus(replicasOn("w", "1"), unready) + one, nodes: three, want: []string{"error stuck-drain…no healthy pod…AlwaysAllow"}},
		{name: "and the budget lets such pods go", cluster: withStatus(replicasOn("w", "1"), unready) + stagedBudget("guard", "w", "maxUnavailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow"), nodes: three},
		{name: "a pod that has not started can always go", cluster: withStatus(replicasOn("w", "1"), "{phase: Pending}") + stagedBudget("guard", "w", "minAvailable: 1"), nodes: three},
		{name: "a Pending replica uses up the budget", cluster: replicasOn("w", "120", apart) + one, nodes: two, verdict: solver.Impossible,
			want: []string{"error does-not-fit", "error stuck-drain: node-1 cannot be drained…while the pod w-5f6b-2 has no node"}},
		{name: "a finished Job that the budget selects", cluster: replicasOn("w", "12") + withStatus(job('2'), "{phase: Succeeded}") + one, nodes: three,
			want: []string{"error stuck-drain: node-1 cannot be drained…the finished pod tidy-x"}},
		{name: "one that runs", cluster: replicasOn("w", "12") + job('2') + one, nodes: three, want: []string{"warning stuck-drain…waits on a Job…Job/tidy has no replicas"}},
		{name: "a DaemonSet's pods stay", cluster: ownedPod("w-x", "w", "DaemonSet", "w", '1', nil) + stagedBudget("guard", "w", "minAvailable: 1"), nodes: three},
		{name: "an operator may step in", cluster: ownedPod("pg-1", "w", "Postgres", "pg", '1', nil) + stagedBudget("guard", "w", "minAvailable: 1"), nodes: three,
			want: []string{"warning stuck-drain: node-1 cannot be drained unless the operator of Postgres/pg steps in"}},
		{name: "a newer quota refuses each replacement", cluster: dbOn("12") + stagedSet("db", 2, "") + strict + stagedBudget("guard", "db", "maxUnavailable: 1"), nodes: three,
			want: []string{"warning lost-replicas…for good…cpu", "error stuck-drain: the nodes cannot all be drained in the order given: at node-2…while the pod db-0, once evicted, has no node…cpu"}},
		{name: "or may, where the template is not known", cluster: dbOn("12") + strict, nodes: three, want: []string{"note not-modelled: a pod in place of db-0…may be refused"}},
		{name: "and after a loss too", cluster: dbOn("12") + stagedSet("db", 2, "") + strict, nodes: three, lose: byHost,
			want: []string{"warning lost-replicas: the drain", "warning lost-replicas: the loss of node-1 leaves StatefulSet/db with 1 of its 2"}},
		{name: "a bare Pod is lost", cluster: stagedPod("p", "nodeName: node-1"), nodes: three, want: []string{"warning lost-replicas…Pod/p for good…--force"}},
		{name: "a pod whose node no longer takes it", cluster: replicasOn("w", "1", "nodeSelector: {disk: ssd}"), nodes: three,
			want: []string{"warning lost-replicas: the drain of node-1 can cost Deployment/w a replica for good…not selected"}},
		{name: "new pods are stuck wherever they land", manifests: stagedRolling(4, stopsFirst, core) + one, nodes: coredNodes(2, 2),
			want: []string{"error stuck-drain: node-1 cannot be drained"}},
		{name: "or only if they land together", cluster: replicasOn("v", "2", core, "nodeSelector: {"+byHost+": node-2}"),
			manifests: stagedRolling(2, stopsFirst, core, inZone) + stagedDeployment("x", 1, core) + one,
			nodes:     []solver.Node{coredNodes(2)[0], coredNodes(1, 2)[1], inZoneA(coredNodes(1, 1, 1)[2])}, want: []string{waits, "warning stuck-drain…can hang"}},
		{name: "an update that does not fit leaves the question open", cluster: replicasOn("w", "12", core), manifests: stagedRolling(2, stopsFirst, stagedCPU(3)), nodes: coredNodes(2, 2),
			verdict: solver.Impossible, want: []string{"note not-modelled: a drain is judged only once", "error does-not-fit"}},
	}
	for i := range changes {
		if changes[i].drain = true; changes[i].verdict == "" {
			changes[i].verdict = solver.Fits
		}
	}
	runChanges(t, changes)
}

func inZoneA(n solver.Node) solver.Node {
	n.Labels = n.Labels.With(byZone, "zone-a")
	return n
}

// No search reaches so far, so only counting can show that the stall is certain.
func TestFullClusterCannotBeDrained(t *testing.T) {
	c := stagedChange{drain: true, nodes: sizedNodes(2, 100), cluster: stagedBudget("guard", "w", "maxUnavailable: 1")}
	for i, n := range c.nodes {
		n.Allocatable["cpu"] = 2000
		for replica := range 2 {
			pod := ownedPod(fmt.Sprint("w-", i, "-", replica), "w", "ReplicaSet", "w", '1', []string{stagedCPU(1)})
			c.cluster += strings.Replace(pod, "node-1", n.Name, 1)
		}
	}
	a := c.plan(time.Minute)
	if found := findingsOf(a, code.StuckDrain); len(found) != 1 || !strings.HasPrefix(found[0].Message, "node-1 cannot be drained") || len(a.Assurances) > 0 {
		t.Errorf("got %v and %q", a.Found, a.Assurances)
	}
}

func TestDrainIsNotPassedOnceTheTimeIsUp(t *testing.T) {
	c := stagedChange{drain: true, nodes: plan.MakeUp(3, 1), cluster: replicasOn("w", "12")}
	if a := c.plan(-1); timesFound(a, code.Budget) != 1 || len(a.Assurances) > 0 {
		t.Errorf("got %v and %q", a.Found, a.Assurances)
	}
	if a := c.plan(time.Minute); len(a.Found) > 0 || len(a.Assurances) != 1 {
		t.Errorf("got %v and %q", a.Found, a.Assurances)
	}
}

// Its states are far too many to try, so the drains are passed only if the search goes on counting its steps.
func TestDrainSearchStaysBriefAfterPreemption(t *testing.T) {
	c := stagedChange{drain: true, nodes: coredNodes(slices.Repeat([]int64{2}, 30)...)}
	for _, n := range c.nodes {
		high, low := "w-"+n.Name, "v-"+n.Name
		pods := replicasOn(high, "1", stagedCPU(1), "priority: 9") + replicasOn(low, "1", stagedCPU(1))
		c.cluster += strings.ReplaceAll(pods, "nodeName: node-1", "nodeName: "+n.Name) + stagedBudget(high, high, "maxUnavailable: 1")
	}
	if a := c.plan(time.Minute); len(a.Assurances) != 1 || timesFound(a, code.Budget) > 0 {
		t.Errorf("got %v and %q", a.Found, a.Assurances)
	}
}
