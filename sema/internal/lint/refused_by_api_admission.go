package lint

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// refusedByPlugin reports whether the target refuses a required anti-affinity with the topology key.
func refusedByPlugin(t kube.Target, key string) bool {
	return t.LimitsAntiAffinity && key != corev1.LabelHostname
}

func pluginRefusal(at diag.Span, key string) diag.Diagnostic {
	return code.Refused.Error(at, "the admission plugin %s refuses each pod with a required anti-affinity per %s, even where its owner is accepted",
		kube.LimitAntiAffinity, selector.NodeKey(key)).WithHelp("make it preferred, or keep the pods apart per node")
}

func checkRuleAdmission(r rule) {
	if !r.Requires(relation.PodAntiAffinity) || !refusedByPlugin(r.Target, r.TopologyKey) {
		return
	}
	fault := pluginRefusal(r.At, r.TopologyKey)
	if capped, ok := r.asCap(); ok {
		fault = fault.WithHelp("write %s, which the plugin allows", capped)
	}
	r.log.Found.Add(fault)
}

func checkTermAdmission(f *fields) {
	w := f.template.Workload
	for _, item := range f.template.Items[ir.RequiredPodAntiAffinity] {
		c := item.Constraint
		if c == nil || !refusedByPlugin(f.target, c.TopologyKey) {
			continue
		}
		fault := pluginRefusal(item.Node.Get("topologyKey").Span(), c.TopologyKey)
		if _, repelsItself := c.ReplicasPerDomain(w.AnyPod()); repelsItself && canBeCap(c, f.target) {
			counted := selector.Spelling{}.Set(c.Selector)
			if w.Self != nil && c.Selector.ID() == (selector.Set{w.Self}).ID() {
				counted = ""
			}
			fault = fault.WithHelp("replace the term with the rule %s, which the plugin allows", capRule("name("+w.Name+")", counted, c))
		}
		f.log.Found.Add(fault)
	}
}

// selectsOwnPods reports whether the pods that a rule applies to are all among those that it selects.
func (r rule) selectsOwnPods() bool {
	return r.SelectsSelf() || r.Self == nil && r.Primary.SubsetOf(r.Selector)
}

// asCap returns, in quotes, the "max 1" that keeps a rule's pods apart as its required anti-affinity does.
// Over other pods than its own there is none, since a cap of 1 lets a pod join one of them.
func (r rule) asCap() (string, bool) {
	if !r.Requires(relation.PodAntiAffinity) || !r.selectsOwnPods() || !canBeCap(&r.Constraint, r.Target) {
		return "", false
	}
	if r.SelectsSelf() {
		return capRule(r.PrimaryAt.Text(), "", &r.Constraint), true
	}
	return capRule(r.PrimaryAt.Text(), r.TargetAt.Text(), &r.Constraint), true
}

// canBeCap reports whether the target has a spread constraint that counts the pods which a term selects.
func canBeCap(c *ir.Constraint, t kube.Target) bool {
	return !t.Version.Lacks(kube.MinDomains) && !c.CrossNamespace && len(c.MismatchLabelKeys) == 0 && len(c.Selector) <= 1 && !c.Selector.IsAll()
}

// capRule counts self if it is given nothing else to count.
func capRule(primary, counted string, c *ir.Constraint) string {
	if counted != "" {
		counted = " of " + counted
	}
	text := fmt.Sprintf("required: %s max 1%s per %s", primary, counted, selector.NodeKey(c.TopologyKey))
	for _, key := range c.MatchLabelKeys {
		switch key {
		case ir.Revision:
			key = "revision"
		case "revision":
			key = `"revision"`
		}
		text += " same " + key
	}
	return `"` + text + `"`
}
