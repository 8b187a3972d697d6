package ir

import (
	"slices"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// Needs reports whether the constraint is written with a field that older versions of Kubernetes lack.
func (c *Constraint) Needs(f kube.Feature) bool {
	if f.InSpread != c.Relation.IsSpread() {
		return false
	}
	switch isMax := c.Relation == relation.Max; f {
	case kube.TermMatchLabelKeys, kube.SpreadMatchLabelKeys:
		return len(c.MatchLabelKeys) > 0
	case kube.TermMismatchLabelKeys:
		return len(c.MismatchLabelKeys) > 0
	case kube.MinDomains:
		return isMax || c.MinDomains != 0
	case kube.NodeAffinityPolicy:
		return isMax || c.IgnoreAffinity
	case kube.NodeTaintsPolicy:
		return isMax || c.HonorTaints
	case kube.NamespaceSelector:
		return slices.ContainsFunc(c.Namespaces, func(t selector.Term) bool { return !isNames(t) })
	}
	return false
}

// For returns the program as it is written for a version. Without node policies, each spread counts tainted nodes.
func (p *Program) For(v kube.Version) *Program {
	honors := func(r *Rule) bool { return r.HonorTaints }
	if !v.Lacks(kube.NodeTaintsPolicy) || !slices.ContainsFunc(p.rules, honors) {
		return p
	}
	return NewProgram(p.sources, p.label, p.target, xslices.Map(p.rules, func(r *Rule) *Rule {
		adapted := *r // a program is shared, and its rules are numbered anew
		adapted.LostTaintsPolicy, adapted.HonorTaints = r.HonorTaints, false
		return &adapted
	}), p.guesses)
}
