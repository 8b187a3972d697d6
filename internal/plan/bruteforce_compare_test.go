package plan_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func (c *bruteChange) ask(t *testing.T, more []json.RawMessage, flags ...string) planAnswer {
	t.Helper()
	dir := t.ArtifactDir()
	// The scheduler takes pointless terms too, and the planner must find each conflict without the prover.
	return askPlan(t, dir, append(flags,
		"--ignore", "no-selector", "--ignore", "negative-affinity", "--ignore", "conflict", "--timeout", "1h",
		writeDocuments(t, dir, "app.yaml", append(c.manifests(), more...)...), "--cluster", writeDocuments(t, dir, "cluster.yaml", c.dump()...),
	)...)
}

// canPlace reports whether the replicas can all come to run so that something holds: by the change, or at once. That
// a ReadWriteOnce volume does not attach is no matter of placement.
func (c *bruteChange) canPlace(cluster bruteCluster, holds func(bruteState) bool) bool {
	cluster.storage.attachesAnywhere = true
	return cluster.finishesWith(cluster.cleared(c.start), holds) || cluster.finishesWith(c.start, holds)
}

func (c *bruteChange) fits(cluster bruteCluster) bool {
	return c.canPlace(cluster, func(bruteState) bool { return true })
}

func (c *bruteChange) withoutPreemption() bruteCluster {
	return c.after.edited(func(a *bruteCluster) { a.preempts = false })
}

// checkVerdict wants the verdict to be right, and the placement to be one that can come about.
func (c *bruteChange) checkVerdict(t *testing.T, a planAnswer) {
	t.Helper()
	peaceful := c.withoutPreemption()
	fits, fitsInPeace := c.fits(c.after), c.fits(peaceful)
	switch {
	case a.Verdict == "unknown" && c.priority && !fitsInPeace:
	case a.Verdict != "fits" && a.Verdict != "impossible":
		t.Fatalf("no verdict: %s", a)
	case fits && a.Verdict != "fits":
		t.Fatalf("the pods fit, at once %t, with no eviction %t: %s", c.after.canFinish(c.after.cleared(c.start)), fitsInPeace, a)
	case !fits && (a.Verdict != "impossible" || !a.has("error", "does-not-fit")):
		t.Fatalf("the pods do not fit: %s", a)
	}
	if a.Verdict != "fits" {
		return
	}
	cluster := peaceful
	if a.has("warning", "preemption") {
		cluster = c.after
	} else if !fitsInPeace {
		t.Fatalf("the pods fit only by an eviction: %s", a)
	}
	if !c.canPlace(cluster, func(s bruteState) bool {
		for w, own := range cluster.workloads {
			if !slices.Equal(cluster.nodesOf(s, w), a.nodesOf(own.name)) {
				return false
			}
		}
		return true
	}) {
		t.Fatalf("no run ends in this placement: %s", a)
	}
}

// nextUpdate reports whether something holds of the next update of a Deployment, after some run of the change.
func (c *bruteChange) nextUpdate(w int, holds func(bruteCluster, bruteState) bool) bool {
	return c.after.finishesWith(c.start, func(s bruteState) bool { return holds(c.after.updatedAgain(s, w)) })
}

// checkRollouts judges each stuck-rollout, which is about the change or about a Deployment's next update.
func (c *bruteChange) checkRollouts(t *testing.T, a planAnswer) {
	t.Helper()
	if a.Verdict != "fits" {
		return
	}
	stuck := a.findings("", "stuck-rollout")
	if !c.after.canFinish(c.start) {
		scheduled := c.after.edited(func(a *bruteCluster) { a.storage.attachesAnywhere = true }).canFinish(c.start)
		if len(stuck) == 0 && (!scheduled || !a.has("warning", "scheduler-dead-end")) {
			t.Fatalf("no run of the change finishes: %s", a)
		}
		return
	}
	if len(stuck) == 0 && !a.has("warning", "preemption") && !c.withoutPreemption().canFinish(c.start) {
		t.Fatalf("the change finishes only by an eviction: %s", a)
	}
	for _, d := range stuck {
		w := slices.IndexFunc(c.after.workloads, func(w bruteWorkload) bool {
			return w.kind == "Deployment" && strings.Contains(d.Message, "Deployment/"+w.name)
		})
		if d.Severity == "error" && (w < 0 || c.nextUpdate(w, bruteCluster.canFinish)) {
			t.Fatalf("some run finishes: %s", a)
		}
		if d.Severity == "warning" && !c.after.canHang(c.start) && (w < 0 || !c.nextUpdate(w, bruteCluster.canHang)) {
			t.Fatalf("every run finishes: %s", a)
		}
	}
}

func (c *bruteChange) compare(t *testing.T) {
	if c.loss {
		c.lose.compare(t)
		return
	}
	a := c.ask(t, nil)
	c.checkVerdict(t, a)
	c.checkRollouts(t, a)
}
