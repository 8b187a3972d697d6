package plan_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
	"github.com/sclc/sclc/internal/test/testcluster"
)

const parallel = "podManagementPolicy: Parallel,"

func stagedSet(name string, replicas int, fields string, pod ...string) string {
	return stagedWorkload("StatefulSet", name, fmt.Sprintf("replicas: %d, %s", replicas, fields), pod...)
}

func stagedIndexedJob(name string, pods int, pod ...string) string {
	return fmt.Sprintf("apiVersion: batch/v1\nkind: Job\nmetadata: {name: %s}\nspec: {completionMode: Indexed, parallelism: %d, completions: %[2]d,"+
		" template: {metadata: {labels: {app: %[1]s}}, spec: %[3]s}}\n---\n", name, pods, stagedSpec(append(pod, "restartPolicy: Never")))
}

// byLabel turns a term on an app into one on another label.
func byLabel(term func(string, string, ...string) string, key, value string) string {
	return strings.Replace(term(`"`+value+`"`, byHost), "{app:", "{"+key+":", 1)
}

func TestReplicasThatDiffer(t *testing.T) {
	const name, index = podNameLabel + ":", podIndexLabel
	const either = "queue & " + name + "queue-1, " + name + "seed-0\nrequired: seed ^ queue"
	probe, queue := stagedPod("probe"), stagedSet("queue", 3, "")
	for _, c := range []struct {
		name, rules, manifests string
		nodes                  int
		want                   string // parts of the only finding that the pods do not fit, with … between them
	}{
		{"apart from the last", "probe ^ " + name + "queue-2", queue + probe, 1, "queue (index 2) and probe may not share a node, so they need 1 + 1 = 2"},
		{"beside the others", "probe ^ " + name + "queue-2\nrequired: queue ^ queue", queue + probe, 3, ""},
		{"apart from one that is not there", "probe ^ " + name + "queue-3", queue + probe, 1, ""},
		{"beside the last", "probe & " + name + "queue-2", queue + probe, 1, ""},
		{"a start", "probe & " + name + "queue-7", stagedSet("queue", 3, "ordinals: {start: 5},") + probe, 1, ""},
		{"below the start", "probe & " + name + "queue-0", stagedSet("queue", 3, "ordinals: {start: 5},") + probe, 1, "0 of 1 probe pod fit: no pod among the inputs"},
		{"a completion index", "probe ^ " + jobIndexLabel + ":1", stagedIndexedJob("shard", 2) + probe, 1, "shard (index 1) and probe"},
		{"pairs", "reader & queue same " + index + "\nrequired: queue ^ queue", queue + stagedSet("reader", 3, ""), 3, ""},
		{"pairs, two short", "reader & queue same " + index, queue + stagedSet("reader", 5, "ordinals: {start: 0},"), 3, "at most 3 of 5 reader pods fit: for reader (index 3), no pod"},
		{"the first waits for the second", "queue & " + name + "queue-1", queue, 2, "no pod of queue can start…podManagementPolicy: Parallel"},
		{"unless they start at once", "queue & " + name + "queue-1", stagedSet("queue", 3, parallel), 2, ""},
		{"the partner that could come first is barred", either, queue + stagedSet("seed", 1, ""), 2, "the 4 pods of queue and seed cannot all be placed"},
		{"and is not needed if they start at once", either, stagedSet("queue", 3, parallel) + stagedSet("seed", 1, ""), 2, ""},
		{"the rest follow the first", "queue & " + name + "queue-0", queue, 2, ""},
		{"counted as a whole", "queue ^ queue\nrequired: probe & " + name + "queue-1", queue + probe, 2, "2 of 3 queue pods fit: each needs a node of its own"},
		{"each against the others", "queue ^ queue other " + index, queue, 2, "the pods of queue may not share a node, so they need 3, and can use 2"},
		{"a running pod's own index", "", queue + strings.Replace(stagedPod("old", "nodeName: node-1", stagedApart("queue", byHost, "matchLabelKeys: ["+index+"]")),
			"labels: {", "labels: {"+index+`: "1", `, 1), 1, "at most 1 of 3 queue pods fit: for queue (index 1), node-1 is ruled out"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.rules != "" {
				c.rules = "required: " + c.rules
			}
			program, _ := analyzed(t, c.rules)
			a := checkAndPlan(program, c.manifests, plan.Request{
				Options: solver.Options{Timeout: time.Hour}, Nodes: plan.MakeUp(1, c.nodes), Policy: code.Policy{Ignore: []string{string(code.Conflict)}},
			})
			found := findingsOf(a, code.NoFit)
			if (a.Verdict == solver.Fits) != (c.want == "") || len(found) != min(len(c.want), 1) || c.want != "" && !saysInOrder(found[0].Message+found[0].Help, c.want) {
				t.Errorf("%s: %v, want %q", a.Verdict, a.Found, c.want)
			}
		})
	}
}

func TestLossOfOneReplicaHoldsUpTheLaterOnes(t *testing.T) {
	const rules = "required: probe ^ " + podNameLabel + ":queue-1 per zone\nrequired: probe @ zone:zone-b\npreferred:100 queue @ zone:zone-a"
	for fields, want := range map[string]string{"": "with 1 of its 4 replicas", parallel: "with 3 of its 4 replicas"} {
		a := planOffline(t, rules, stagedSet("queue", 4, fields)+stagedWorkload("DaemonSet", "probe", ""), plan.MakeUp(2, 2), byZone)
		if found := findingsOf(a, code.LostReplicas); len(found) != 1 || !strings.Contains(found[0].Message, "zone-a leaves StatefulSet/queue "+want) {
			t.Errorf("%q: got %v, want %s", fields, found, want)
		}
	}
}

// The replicas share the spread's counter. A lost node must leave it only once, so that a zone with another still counts.
func TestSplitWorkloadLosesANodeOnce(t *testing.T) {
	nodes := plan.MakeUp(2, 2)
	nodes[1].Cordoned = true
	a := planOffline(t, "required: queue spread per zone\nrequired: queue ^ queue same "+podIndexLabel, stagedSet("queue", 4, ""), nodes, byHost)
	if found := findingsOf(a, code.LostReplicas); len(found) != 1 || !strings.Contains(found[0].Message, "node-1 leaves StatefulSet/queue with 2 of its 4 replicas") {
		t.Errorf("got %v", found)
	}
}

func TestTooManyDistinctReplicas(t *testing.T) {
	large := stagedSet("large", 5000, "")
	byIndex := stagedSet("small", 2, "", stagedApart("small", byHost, "matchLabelKeys: ["+podIndexLabel+"]"))
	if a := planText(large+byIndex, plan.MakeUp(1, 1), solver.Options{Timeout: time.Hour}); a.Verdict != solver.Fits {
		t.Errorf("a workload that no term selects was split: %s, %v", a.Verdict, a.Found)
	}
	byIndex = strings.Replace(byIndex, "replicas: 2", "replicas: 5000", 1)
	if a := planText(byIndex, plan.MakeUp(1, 1), solver.Options{Timeout: time.Hour}); a.Verdict != solver.Unknown || timesFound(a, code.Limit) != 1 {
		t.Errorf("got %s, %v", a.Verdict, a.Found)
	}
}

// The trials run side by side on one node, each in a namespace of its own.
func TestControllersAgreeOnReplicas(t *testing.T) {
	besideSecond := byLabel(stagedNear, podNameLabel, "queue-1")
	trials := []struct {
		manifests string
		want      podCensus
	}{
		{stagedSet("queue", 3, "", besideSecond), podCensus{unschedulable: 1}},
		{stagedSet("queue", 3, parallel, besideSecond), podCensus{old: 3}},
		{stagedSet("queue", 3, "ordinals: {start: 1},", besideSecond), podCensus{old: 3}},
		{stagedSet("queue", 3, "", stagedApart("queue", byHost, "matchLabelKeys: ["+podIndexLabel+"]")), podCensus{old: 3}},
		{stagedSet("queue", 3, "", byLabel(stagedApart, podIndexLabel, "1")), podCensus{old: 1, unschedulable: 1}},
		{stagedIndexedJob("shard", 3, byLabel(stagedNear, jobIndexLabel, "2")), podCensus{old: 3}},
	}
	c, nodes := testcluster.Get(t), coredNodes(1)
	c.StartControllers()
	addRealNodes(c, nodes)
	c.Sync()
	for i, trial := range trials {
		if a := planText(trial.manifests, nodes, solver.Options{Timeout: time.Hour}); a.Verdict == solver.Unknown || (a.Verdict == solver.Fits) != (trial.want.unschedulable == 0) {
			t.Errorf("trial %d: %s, %v", i, a.Verdict, a.Found)
		}
		if err := c.Create([]byte(strings.Replace(trial.manifests, "metadata: {name:", fmt.Sprintf("metadata: {namespace: replicas%d, name:", i), 1))); err != nil {
			t.Fatal(err)
		}
	}
	var now map[string]podCensus
	defer func() { t.Log(now) }()
	ended := func() bool {
		now = playKubelet(c)
		for i, trial := range trials {
			if now[fmt.Sprint("replicas", i)] != trial.want {
				return false
			}
		}
		return true
	}
	c.Await("each workload to start or to get stuck", ended)
	time.Sleep(2 * time.Second) // longer than the scheduler's first back-off
	if !ended() {
		t.Error("a workload that looked stuck went on")
	}
}
