package conflict

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
)

// pod is a kind of pod: a workload's, or an imagined one of which only a term is known.
type pod struct {
	workload  *ir.Workload // nil if imagined
	term      selector.Term
	namespace namespace
	facts     selector.Labels // that it surely has
	spokenBy  []*ir.Origin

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

// namespace is what is known of where a pod runs.
type namespace struct {
	name   string // "" is that of the objects that name none
	labels selector.Term
}

// anywhere is the name of a namespace that cannot be told to be the same as any.
const anywhere = "?"

func named(name string) namespace { return namespace{name, ir.NamespaceTerm(name)} }

// demand is a constraint of one pod, with "same" and "other" worked into the selector as far as they are known.
type demand struct {
	*ir.Constraint
	pods selector.Set // for Near all that it may match, and for Apart only those that it surely does
}

func (p *pod) label(key string) selector.Req {
	if p.workload != nil {
		return p.workload.Label(key)
	}
	return p.term.Get(key)
}

// matchedBy reports whether the set surely matches p, and whether it may.
func (p *pod) matchedBy(s selector.Set) (sure, maybe bool) {
	if p.workload == nil {
		return s.Covers(p.term), s.Meets(p.term)
	}
	for _, t := range s {
		yes, perhaps := p.workload.MatchedBy(t)
		sure, maybe = sure || yes, maybe || perhaps
	}
	return sure, maybe
}

// looksIn reports whether p's demand surely looks for pods in a namespace, and whether it may.
func (p *pod) looksIn(d *demand, other namespace) (sure, maybe bool) {
	if d.CrossNamespace {
		return d.Namespaces.Covers(other.labels), d.Namespaces.Meets(other.labels)
	}
	return p.namespace.name == other.name && other.name != anywhere, p.namespace.labels.Meets(other.labels)
}

// selects reports whether p's demand surely selects another pod, and whether it may.
func (p *pod) selects(d *demand, other *pod) (sure, maybe bool) {
	if sure, maybe = p.looksIn(d, other.namespace); !maybe {
		return false, false
	}
	matches, mayMatch := other.matchedBy(d.pods)
	return sure && matches, mayMatch
}

func (p *pod) isJob() bool { return p.workload != nil && p.workload.Kind.RunsToCompletion }

func (p *pod) take(c *ir.Constraint) {
	if c.Relation == ir.Tolerate || c.Relation == ir.Spread && (c.MinDomains != ir.Cap || c.Selector.IsAll()) {
		return
	}
	if p.workload != nil && p.workload.NodeName != "" && !c.Requires(ir.Apart) {
		return // it skips the scheduler, but still keeps others out
	}
	d := &demand{Constraint: c, pods: p.narrow(c)}
	switch {
	case c.Preferred:
		p.wishes = append(p.wishes, d)
	case c.Relation == ir.Near:
		p.near = append(p.near, d)
	case c.Relation == ir.On:
		p.on = append(p.on, d)
	case c.Relation == ir.Apart:
		p.apart = append(p.apart, d)
	}
	if c.Requires(ir.Apart) || c.Requires(ir.Spread) {
		own, _ := p.matchedBy(c.Selector)
		here, _ := p.looksIn(d, p.namespace)
		if own && here && len(c.MismatchLabelKeys) == 0 && !slices.ContainsFunc(c.MatchLabelKeys, p.differsByReplica) {
			p.caps = append(p.caps, d)
		}
	}
}

func (p *pod) differsByReplica(key string) bool {
	return p.workload != nil && p.label(key).Except && key != p.workload.Kind.RevisionLabel
}

func (p *pod) narrow(c *ir.Constraint) selector.Set {
	pods := c.Selector
	for i, key := range slices.Concat(c.MatchLabelKeys, c.MismatchLabelKeys) {
		own := p.label(key)
		value, known := own.Only()
		switch {
		case known && i < len(c.MatchLabelKeys):
			pods, _ = pods.And(selector.Of(own)) // one more requirement makes no more terms
		case known:
			pods, _ = pods.And(selector.Of(selector.NotIn(key, value)))
		case !own.Within(selector.Missing(key)) && c.Relation == ir.Apart:
			return nil
		}
	}
	return pods
}

// anyPod is the anchor of a term that lists no value. Every pod holds it.
var anyPod = selector.Label{}

// anchors returns labels of which every pod that d surely selects holds one.
func (d *demand) anchors() (labels selector.Labels) {
	for _, t := range d.pods {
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

func namespaceOf(t selector.Term) namespace {
	if name, ok := t.Get(corev1.LabelMetadataName).Only(); ok {
		return namespace{name, t}
	}
	return namespace{anywhere, t}
}
