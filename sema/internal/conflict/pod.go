package conflict

import (
	"slices"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// pod is a kind of pod: a workload's, or a symbolic one of which only a term is known.
type pod struct {
	kube.Pod
	workload    *ir.Workload // nil if symbolic
	term        selector.Term
	primaryOf   []*ir.Origin    // the rules that have the term on their left
	indexLabels selector.Labels // those that it surely has, and anyPod

	affinity, antiAffinity, nodeAffinity []*constraint // required
	preferred                            []*constraint
	replicaLimits                        []*constraint // that limit its own replicas in a domain

	visited            bool // by analyzeDependencies
	linked             bool // it needs a partner, or may be one
	cyclic             bool // a chain from it may come back on itself
	mayHitAntiAffinity bool // anti-affinity may hold between it and another pod of a chain

	// A copy of a pod sets these to ask a narrower question. It is no one's partner, and cannot start alone.
	onlyPartners *partnerSet          // in place of the pod's own
	accepts      func(candidate) bool // which partners count
}

// accepting returns a copy of p that needs one of some of its partners.
func (p pod) accepting(accepts func(candidate) bool) *pod {
	p.accepts = accepts
	return &p
}

func (p *pod) isRoot() bool { return p.workload != nil || len(p.primaryOf) > 0 }

func (p *pod) isJob() bool { return p.workload != nil && p.workload.Kind.RunsToCompletion }

func (p *pod) hasAffinity() bool { return len(p.affinity)+len(p.nodeAffinity) > 0 }

type constraint struct {
	*ir.Constraint
	kube.Selection
}

func (p *pod) add(given *ir.Constraint, selection kube.Selection) {
	c := &constraint{given, selection}
	switch {
	case c.Relation == relation.Toleration, c.Relation == relation.Spread: // not judged
	case c.Preferred:
		p.preferred = append(p.preferred, c)
	case c.Relation == relation.PodAffinity:
		p.affinity = append(p.affinity, c)
	case c.Relation == relation.NodeAffinity:
		p.nodeAffinity = append(p.nodeAffinity, c)
	case c.Relation == relation.PodAntiAffinity:
		p.antiAffinity = append(p.antiAffinity, c)
	}
	if _, limited := c.ReplicasPerDomain(&p.Pod); limited {
		p.replicaLimits = append(p.replicaLimits, c)
	}
}

// selectionForAnySelf returns all that affinity may select, or all that anti-affinity must, whatever self means.
func (p *pod) selectionForAnySelf(c *ir.Constraint, split *ir.SelfSplit) kube.Selection {
	if c.Relation != relation.PodAffinity {
		either, _ := split.Own.And(split.Others) // empty if too large, which can only hide a conflict
		return c.WithSelector(either).In(&p.Pod)
	}
	selection := c.WithSelector(slices.Concat(split.Own, split.Others)).In(&p.Pod)
	selection.Exact = false
	return selection
}

// anyPod is the anchor of a term that lists no value. Every pod has it.
var anyPod = selector.Label{}

// anchorsOf returns labels of which a pod has one if a constraint surely selects it.
func anchorsOf(constraints ...*constraint) (labels selector.Labels) {
	for _, c := range constraints {
		if !c.Exact {
			continue
		}
		first := len(labels)
		for _, t := range c.Pods {
			anchor, ok := t.Anchor()
			if !ok {
				labels = append(labels[:first], anyPod)
				break
			}
			for _, v := range anchor.Values {
				labels = append(labels, selector.Label{Key: anchor.Key, Value: v})
			}
		}
	}
	return labels
}
