package plan_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/plan/solver"
	"github.com/sclc/sclc/internal/test/testcluster"
)

// rolloutTrial is a Deployment w on nodes of its own, one to a zone unless one is added.
type rolloutTrial struct {
	name            string
	replicas, zones int
	spare           bool // a second node in the first zone
	bounds          string
	pod             func(more ...string) string
	more            []string
}

// rolloutFixes carry out what a help may offer.
var rolloutFixes = map[string]func(*rolloutTrial){
	"matchLabelKeys: [pod-template-hash]": func(r *rolloutTrial) { r.more = []string{"matchLabelKeys: [pod-template-hash]"} },
	"maxUnavailable: 1":                   func(r *rolloutTrial) { r.bounds = "maxUnavailable: 1" },
	"one more node":                       func(r *rolloutTrial) { r.spare = true },
	"one more zone":                       func(r *rolloutTrial) { r.zones++ },
}

func (r rolloutTrial) inputs(id string) (manifest string, nodes []solver.Node) {
	if nodes = coredNodes(slices.Repeat([]int64{1}, r.zones)...); r.spare {
		nodes = append(nodes, nodes[0])
	}
	for i := range nodes {
		n := &nodes[i]
		zone, _ := n.Labels.Get(byZone)
		n.Name = fmt.Sprint(id, "-", i)
		n.Labels = n.Labels.With(byHost, n.Name).With(byZone, id+zone).With("pool", id)
	}
	manifest = stagedRolling(r.replicas, r.bounds, r.pod(r.more...), "nodeSelector: {pool: "+id+"}")
	return strings.Replace(manifest, "{name: w}", "{name: w, namespace: "+id+"}", 1), nodes
}

// podCensus counts the pods of one Deployment.
type podCensus struct{ old, updated, unschedulable, inFlux int }

// playKubelet makes bound pods ready and lets deleted ones go. It counts the pods of each namespace.
func playKubelet(c *testcluster.Cluster) map[string]podCensus {
	var pods corev1.PodList
	c.Read("/api/v1/pods", &pods)
	all := map[string]podCensus{}
	for _, p := range pods.Items {
		path, n := "/api/v1/namespaces/"+p.Namespace+"/pods/"+p.Name, all[p.Namespace]
		switch {
		case p.DeletionTimestamp != nil:
			n.inFlux++
			c.Delete(path)
		case p.Spec.NodeName == "" && slices.ContainsFunc(p.Status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonUnschedulable }):
			n.unschedulable++
		case p.Spec.NodeName == "":
			n.inFlux++
		case p.Status.Phase != corev1.PodRunning:
			n.inFlux++
			_ = c.Patch(path+"/status", `{"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}`) // the pod may have gone
		case p.Annotations["updated"] == "":
			n.old++
		default:
			n.updated++
		}
		all[p.Namespace] = n
	}
	return all
}

// rolloutTrials returns Deployments whose updates are stuck, each with every fix that is offered for it, and what must become of them.
func rolloutTrials(t *testing.T) (trials []rolloutTrial, ends []podCensus) {
	apart := func(more ...string) string { return stagedApart("w", byHost, more...) }
	add := func(r rolloutTrial, fixes int) (help string) {
		manifest, nodes := r.inputs("offline")
		a := planOffline(t, "", manifest, nodes)
		found, end := findingsOf(a, code.StuckRollout), podCensus{updated: r.replicas}
		if a.Verdict != solver.Fits || len(found) != min(fixes, 1) || found.HasErrors() != (fixes > 0) {
			t.Fatalf("%s: %s, %v", r.name, a.Verdict, a.Found)
		}
		if fixes > 0 {
			help, end = found[0].Help, podCensus{old: r.replicas, unschedulable: 1}
		}
		trials, ends = append(trials, r), append(ends, end)
		return help
	}
	add(rolloutTrial{name: "4 on 4", replicas: 4, zones: 4, pod: apart}, 0)
	for _, c := range []struct {
		name            string
		replicas, fixes int
		pod             func(...string) string
	}{
		{"anti-affinity", 3, 3, apart},
		{"per zone", 3, 3, func(more ...string) string { return stagedApart("w", byZone, more...) }},
		{"max 1", 3, 3, func(more ...string) string {
			return stagedSpread("w", byHost, append(more, "minDomains: 2147483647", "nodeAffinityPolicy: Ignore", "nodeTaintsPolicy: Ignore")...)
		}},
		{"resources", 2, 2, func(...string) string { return stagedCPU(1) }},
	} {
		stuck := rolloutTrial{name: c.name, replicas: c.replicas, zones: c.replicas, pod: c.pod}
		help, before := add(stuck, c.fixes), len(trials)
		for _, fix := range slices.Sorted(maps.Keys(rolloutFixes)) {
			if fixed := stuck; strings.Contains(help, fix) {
				fixed.name += " with " + fix
				rolloutFixes[fix](&fixed)
				add(fixed, 0)
			}
		}
		if len(trials)-before != c.fixes {
			t.Fatalf("%s: want %d fixes in %q", c.name, c.fixes, help)
		}
	}
	return trials, ends
}

// The trials run side by side, each in a namespace of its own.
func TestControllerAgreesOnRollouts(t *testing.T) {
	trials, ends := rolloutTrials(t)
	// The update that brings matchLabelKeys is itself held up by the old pods' terms, as the help says.
	late := trials[1]
	late.name = "matchLabelKeys in the update only"
	trials, ends = append(trials, late), append(ends, ends[1])

	c := testcluster.Get(t)
	c.StartControllers()
	id := func(i int) string { return fmt.Sprint("trial", i) }
	var now map[string]podCensus
	reached := func(want func(i int) podCensus) func() bool {
		return func() bool {
			now = playKubelet(c)
			for i := range trials {
				if now[id(i)] != want(i) {
					return false
				}
			}
			return true
		}
	}
	defer func() {
		for i, r := range trials {
			if now[id(i)] != ends[i] {
				t.Logf("%s: %+v, want %+v", r.name, now[id(i)], ends[i])
			}
		}
	}()
	manifests := ""
	for i, r := range trials {
		manifest, nodes := r.inputs(id(i))
		addRealNodes(c, nodes)
		manifests += manifest
	}
	c.Sync()
	if err := c.Create([]byte(manifests)); err != nil {
		t.Fatal(err)
	}
	c.Await("the first start", reached(func(i int) podCensus { return podCensus{old: trials[i].replicas} }))
	for i, r := range trials {
		spec := ""
		if r.name == late.name {
			spec = ", spec: {" + r.pod("matchLabelKeys: [pod-template-hash]") + "}"
		}
		patch := testcluster.Documents(t, []byte("spec: {template: {metadata: {annotations: {updated: now}}"+spec+"}}"))[0]
		if err := c.Patch("/apis/apps/v1/namespaces/"+id(i)+"/deployments/w", string(patch)); err != nil {
			t.Fatal(err)
		}
	}
	ended := reached(func(i int) podCensus { return ends[i] })
	c.Await("each update to finish or to get stuck", ended)
	time.Sleep(2 * time.Second) // longer than the scheduler's first back-off
	if !ended() {
		t.Error("an update that looked stuck went on")
	}
}
