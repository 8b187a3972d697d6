package revision

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/lower"
)

func samePlacement(given, running Template, wanted, have []*ir.Constraint) bool {
	if given.daemon || running.daemon {
		wanted, have = xslices.Filter(wanted, survivesDaemonSet), xslices.Filter(have, survivesDaemonSet)
	}
	if running.stored {
		have = xslices.Filter(have, func(c *ir.Constraint) bool { return !isDefaultToleration(c) || lower.Implies(wanted, c) })
	}
	wanted, have = asCompiled(wanted), asCompiled(have)
	for list := range ir.Lists {
		if !lower.Equivalent(list, wanted, have) {
			return false
		}
	}
	return true
}

// asCompiled leaves out the preferences of rules that a compile does not write, and whose weight would count twice.
func asCompiled(all []*ir.Constraint) []*ir.Constraint {
	written := xslices.Filter(all, func(c *ir.Constraint) bool { return !c.FromRule })
	return xslices.Filter(all, func(c *ir.Constraint) bool { return !c.FromRule || !c.Preferred || !lower.Implies(written, c) })
}

// survivesDaemonSet is false of what that controller overwrites in its pods: the required node terms, which give way
// to the name of one node, and the tolerations that it sets.
func survivesDaemonSet(c *ir.Constraint) bool {
	t := c.Toleration
	switch {
	case t == nil:
		return !c.Requires(relation.NodeAffinity) || c.FromNodeSelector
	case t.Operator == corev1.TolerationOpExists && t.Effect == corev1.TaintEffectNoSchedule:
		return !slices.Contains(daemonTaints, t.Key)
	}
	return !toleratesOutage(t)
}

var daemonTaints = []string{
	corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure,
	corev1.TaintNodeUnschedulable, corev1.TaintNodeNetworkUnavailable,
}

func isDefaultToleration(c *ir.Constraint) bool {
	const defaultSeconds = 300
	t := c.Toleration
	return t != nil && toleratesOutage(t) && t.TolerationSeconds != nil && *t.TolerationSeconds == defaultSeconds
}

func toleratesOutage(t *corev1.Toleration) bool {
	return (t.Key == corev1.TaintNodeNotReady || t.Key == corev1.TaintNodeUnreachable) &&
		t.Operator == corev1.TolerationOpExists && t.Effect == corev1.TaintEffectNoExecute
}
