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

// canPlace reports whether the replicas can all come to run so that something holds: by the change, or at once.
func (c *bruteChange) canPlace(cluster bruteCluster, holds func(bruteState) bool) bool {
	return cluster.finishesWith(cluster.cleared(c.start), holds) || cluster.finishesWith(c.start, holds)
}

func (c *bruteChange) fits(cluster bruteCluster) bool {
	return c.canPlace(cluster, func(bruteState) bool { return true })
}

func (c *bruteChange) withoutPreemption() bruteCluster {
	return c.after.edited(func(a *bruteCluster) { a.preempts = false })
}

// needsPassingPods reports whether the replicas could not be placed afresh, while a change of count brings pods that
// are there only for a while. The verdict does not count on those.
func (c *bruteChange) needsPassingPods() bool {
	afresh, recounted := c.after.cleared(c.start), false
	for w, own := range c.after.workloads {
		afresh = afresh.without(bruteFilter(afresh.of(w), func(p brutePod) bool { return own.kind == "StatefulSet" && p.slot >= own.replicas })...)
		if own.kind == "DaemonSet" {
			recounted = recounted || slices.ContainsFunc(c.start.of(w), func(p brutePod) bool { return !c.after.wantsDaemon(w, p.slot) })
		} else {
			recounted = recounted || own.replicas != c.before.workloads[w].replicas
		}
	}
	return recounted && !c.after.canFinish(afresh) && c.finishes()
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
	case a.Verdict == "impossible" && (c.needsPassingPods() || a.doubts("old Pending pods")):
	case fits && a.Verdict != "fits":
		t.Fatalf("the pods fit, at once %t, with no eviction %t: %s", c.after.canFinish(c.after.cleared(c.start)), fitsInPeace, a)
	case !fits && (a.Verdict != "impossible" || !a.has("error", "does-not-fit")):
		t.Fatalf("the pods do not fit: %s", a)
	}
	if a.Verdict != "fits" {
		return
	}
	cluster := peaceful
	if c.ownsUpToEvictions(a) {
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

// nextUpdate reports whether something holds of the next update of a workload, after some way of placing the pods.
func (c *bruteChange) nextUpdate(cluster bruteCluster, w int, holds func(bruteCluster, bruteState) bool) bool {
	return c.canPlace(cluster, func(s bruteState) bool { return holds(c.after.updatedAgain(s, w)) })
}

// checkRollouts judges each stuck-rollout, which is about the change or about a workload's next update.
func (c *bruteChange) checkRollouts(t *testing.T, a planAnswer) {
	t.Helper()
	if a.Verdict != "fits" {
		return
	}
	isLater := func(d planFinding) bool { return strings.HasPrefix(d.Message, "an update") }
	stuck := a.findings("", "stuck-rollout")
	now := slices.DeleteFunc(slices.Clone(stuck), isLater)
	if !c.finishes() {
		if len(now) == 0 && !a.has("warning", "scheduler-dead-end") {
			t.Fatalf("no run of the change finishes: %s", a)
		}
		return
	}
	if len(now) == 0 && !c.ownsUpToEvictions(a) && !c.withoutPreemption().canFinish(c.start) {
		t.Fatalf("the change finishes only by an eviction: %s", a)
	}
	warned := len(now) > 0 || a.has("warning", "scheduler-dead-end") || a.has("warning", "preemption") || a.doubts("old Pending pods")
	isSearched := len(c.start.pods) > 0 || c.volumes // on empty nodes only the scheduler's likely choices are tried
	if !warned && isSearched && c.withoutPreemption().canHang(c.start) && c.after.canHang(c.after.later(c.start)) {
		t.Fatalf("some run of the change hangs: %s", a)
	}
	for _, d := range stuck {
		w := slices.IndexFunc(c.after.workloads, func(w bruteWorkload) bool { return strings.Contains(d.Message, w.kind+"/"+w.name) })
		switch {
		case strings.Contains(d.Message, "can stall"): // the brute force has no clock
		case d.Severity == "error" && (!isLater(d) || c.nextUpdate(c.withoutPreemption(), w, bruteCluster.canFinish)):
			t.Fatalf("some run finishes: %s", a)
		case isLater(d) && !c.nextUpdate(c.after, w, bruteCluster.canHang), !isLater(d) && !c.after.canHang(c.start):
			t.Fatalf("every run finishes: %s", a)
		}
	}
}

// ownsUpToEvictions reports whether the plan tells of an eviction, or may count on one that costs nothing: of a pod
// that is going in any case.
func (c *bruteChange) ownsUpToEvictions(a planAnswer) bool {
	staying := c.after.cleared(c.after.later(c.start))
	return a.has("", "preemption") || c.priority && len(staying.pods) < len(c.start.pods) && c.withoutPreemption().canFinish(staying)
}

func (a planAnswer) doubts(what string) bool {
	return slices.ContainsFunc(a.findings("note", "not-modelled"), func(d planFinding) bool { return strings.Contains(d.Message, what) })
}

// disclaims wants a note where the old template will make a pod that does not run yet, which the plan does not follow.
func (c *bruteChange) disclaims(t *testing.T, a planAnswer) bool {
	t.Helper()
	for w, own := range c.after.workloads {
		running := bruteFilter(c.start.of(w), func(p brutePod) bool { return p.slot < own.partition && p.node != noNode })
		if len(running) < min(own.partition, own.replicas) {
			if !a.doubts("partition") {
				t.Fatalf("nothing is said of the pods below the partition: %s", a)
			}
			return true
		}
	}
	return false
}

func (c *bruteChange) compare(t *testing.T) {
	if c.loss {
		c.lose.compare(t)
		return
	}
	a := c.ask(t, nil)
	if c.disclaims(t, a) {
		return
	}
	c.checkVerdict(t, a)
	c.checkRollouts(t, a)
}
