package plan_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// bruteLoss is a change, with the question of what the loss of a node or of a zone then costs.
type bruteLoss struct {
	*bruteChange
	key     string
	needed  []int // by workload, the pods that must be left running
	budgets []json.RawMessage
}

func newBruteLoss(c *bruteChange) bruteLoss {
	d := c.dice
	l := bruteLoss{bruteChange: c, key: anyOf(d, corev1.LabelHostname, corev1.LabelTopologyZone)}
	for _, w := range c.after.workloads {
		budget := policyv1.PodDisruptionBudget{TypeMeta: bruteKind("policy/v1", "PodDisruptionBudget"), ObjectMeta: metav1.ObjectMeta{Name: w.name}}
		budget.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": w.name}}
		amount, asked := intstr.Parse(anyOf(d, "1", "2", "30%", "50%")), 0
		switch share := bruteShare(amount, w.replicas, true); d.IntN(3) {
		case 0:
			budget.Spec.MinAvailable, asked = &amount, share
		case 1:
			budget.Spec.MaxUnavailable, asked = &amount, w.replicas-share
		}
		if asked <= 0 || asked >= w.replicas { // such a budget asks nothing, or is a fault by itself
			asked = 0
		} else {
			l.budgets = append(l.budgets, asJSON(budget))
		}
		l.needed = append(l.needed, max(asked, bruteBit(w.replicas > 1)))
	}
	return l
}

func (l bruteLoss) domains() (domains []bruteDomain) {
	for _, node := range l.after.nodes {
		if d := (bruteDomain{l.key, node.Labels[l.key]}); !slices.Contains(domains, d) {
			domains = append(domains, d)
		}
	}
	return domains
}

func (l bruteLoss) survivors(s bruteState, lost bruteDomain) bruteState {
	return s.without(bruteFilter(s.pods, func(p brutePod) bool { return p.node != noNode && lost.holds(l.after.nodes[p.node]) })...)
}

func (l bruteLoss) outage(s bruteState, w int) bool {
	return slices.ContainsFunc(l.domains(), func(lost bruteDomain) bool { return len(l.survivors(s, lost).of(w)) < l.needed[w] })
}

// canEnd reports whether some placement has an outage of a workload, or else whether some has none.
func (l bruteLoss) canEnd(w int, outage bool) bool {
	return l.canPlace(l.after, func(s bruteState) bool { return l.outage(s, w) == outage })
}

func (l bruteLoss) leavesShort() bool {
	return slices.ContainsFunc(l.domains(), func(lost bruteDomain) bool { return !l.comesBack(l.start, lost) })
}

// comesBack reports whether all the pods can run again after a loss. A lost node stays in the API, tainted.
func (l bruteLoss) comesBack(s bruteState, lost bruteDomain) bool {
	return l.after.edited(func(a *bruteCluster) {
		a.storage.attachesAnywhere = true
		for i, node := range a.nodes {
			if lost.holds(node) {
				a.nodes[i].Spec.Taints = append(slices.Clip(node.Spec.Taints), corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule})
			}
		}
	}).canFinish(l.survivors(l.after.later(s), lost))
}

// bruteNames reports whether some finding is about a workload.
func bruteNames(findings []planFinding, w bruteWorkload) bool {
	return slices.ContainsFunc(findings, func(d planFinding) bool { return strings.Contains(d.Message, w.kind+"/"+w.name) })
}

func (l bruteLoss) checkOutage(t *testing.T, a planAnswer, w int) {
	t.Helper()
	own, cluster, can := l.after.workloads[w], l.after, l.canEnd(w, true)
	cluster.storage.attachesAnywhere = true
	switch told := bruteNames(a.findings("warning", "outage"), own); {
	case can && !told && !l.anotherShrinks(w):
		t.Fatalf("a loss can leave %s with fewer than %d pods: %s", own.name, l.needed[w], a)
	// The worst placement of one workload need not leave room for the other.
	case told && !can && !cluster.reaches(cluster.later(l.start), func(s bruteState, _ bool) bool { return cluster.done(s, w) && l.outage(s, w) }):
		t.Fatalf("no loss leaves %s with fewer than %d pods: %s", own.name, l.needed[w], a)
	}
}

// anotherShrinks reports whether the room for a workload depends on which pods of another go. The plan takes the likeliest.
func (l bruteLoss) anotherShrinks(w int) bool {
	other := len(l.after.workloads) - 1 - w
	return other != w && len(l.start.of(other)) > l.after.workloads[other].replicas
}

// checkReturn judges lost-replicas where every pod runs already, so that there is one placement to start from.
func (l bruteLoss) checkReturn(t *testing.T, a planAnswer) {
	t.Helper()
	short := l.leavesShort()
	told := slices.ContainsFunc(a.findings("", "lost-replicas"), func(d planFinding) bool {
		return slices.ContainsFunc(l.after.workloads, func(w bruteWorkload) bool { return strings.Contains(d.Message, w.name) })
	})
	if short != told {
		t.Fatalf("all pods come back after each loss, %t: %s", !short, a)
	}
}

func (l bruteLoss) compare(t *testing.T) {
	a := l.ask(t, l.budgets, "--lose", map[string]string{corev1.LabelHostname: "node", corev1.LabelTopologyZone: "zone"}[l.key])
	if l.checkVerdict(t, a); a.Verdict != "fits" {
		return
	}
	for w := range l.after.workloads {
		l.checkOutage(t, a, w)
	}
	if l.after.finished(l.start) {
		l.checkReturn(t, a)
	}
}
