package conflict

import (
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// pod is a kind of pod: a workload's, or an imagined one of which only a term is known.
type pod struct {
	workload *ir.Workload // nil if imagined
	term     selector.Term
	kube.Pod
	spokenBy []*ir.Origin

	near, apart, on, wishes []*demand
	caps                    []*demand // that limit its own replicas in a domain

	linked bool // it needs a partner, or may be one
	cyclic bool // a chain from it may come back on itself
	touchy bool // anti-affinity may hold between it and another pod of a chain

	// A variant of a pod asks a narrower question, and is no one's partner.
	variant *variant
}

type variant struct {
	need  *need             // in place of the pod's own
	admit func(option) bool // which partners count; nil for all
	alone bool              // it may still start with no partner
}

// vary returns a variant of p.
func (p *pod) vary(v variant) *pod {
	q := *p
	q.variant, q.touchy = &v, p.touchy || v.need != nil // the survey has not seen such a partner beside it
	return &q
}

// demand is a constraint of one pod, with what it selects there.
type demand struct {
	*ir.Constraint
	kube.Selection
}

func (p *pod) isJob() bool { return p.workload != nil && p.workload.Kind.RunsToCompletion }

func (p *pod) take(c *ir.Constraint) {
	if c.Relation == relation.Toleration || c.Relation == relation.Spread {
		return
	}
	if w := p.workload; w != nil && w.NodeName != "" && !w.Recreated && !c.Requires(relation.PodAntiAffinity) {
		return // it skips the scheduler, but still keeps others out
	}
	d := &demand{Constraint: c, Selection: c.In(&p.Pod)}
	switch {
	case c.Preferred:
		p.wishes = append(p.wishes, d)
	case c.Relation == relation.PodAffinity:
		p.near = append(p.near, d)
	case c.Relation == relation.NodeAffinity:
		p.on = append(p.on, d)
	case c.Relation == relation.PodAntiAffinity:
		p.apart = append(p.apart, d)
	}
	if _, limited := c.ReplicasPerDomain(&p.Pod); limited {
		p.caps = append(p.caps, d)
	}
}

// anyPod is the anchor of a term that lists no value. Every pod holds it.
var anyPod = selector.Label{}

// anchors returns labels of which every pod that d surely selects holds one.
func (d *demand) anchors() (labels selector.Labels) {
	if !d.Exact {
		return nil
	}
	for _, t := range d.Pods {
		anchor, ok := t.Anchor()
		if !ok {
			return selector.Labels{anyPod}
		}
		for _, v := range anchor.Values {
			labels = append(labels, selector.Label{Key: anchor.Key, Value: v})
		}
	}
	return labels
}
