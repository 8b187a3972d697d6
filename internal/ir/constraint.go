// Package ir is the intermediate representation that every later pass shares: the analysed rules, the workloads,
// and one form for a constraint, whether a rule or a manifest gave it.
package ir

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// Revision stands, among a rule's label keys, for the label that tells a workload's revisions apart.
const Revision = "(revision)"

// Origin is where a constraint was written. Constraints that share one are one thing to the user.
type Origin struct {
	At               diag.Span
	FromRule         bool // it is in an SCFile, not in a manifest
	Generated        bool // it is in a manifest, where a compile wrote it
	Rank             int  // of a rule, from 1, with each included file written in place
	AmongFiles       bool // it is a rule, and the rules have several files
	FromNodeSelector bool
	Confines         bool        // it holds a pod to the nodes of its Kuscia domain, so no fix may touch it
	Operator         string      // that adds it by itself; At is then the name of the workload
	NodeLabels       []LabelSpan // each key and value of a node label that it names, the topology key included
}

// Compare orders constraints as they were written, with the rules first.
func (o *Origin) Compare(other *Origin) int {
	return cmp.Or(cmp.Or(o.Rank, math.MaxInt)-cmp.Or(other.Rank, math.MaxInt), o.At.Start-other.At.Start)
}

// Line returns the number of its line, for a message, and names the file if the rules have several.
func (o *Origin) Line() string {
	if o.AmongFiles {
		return fmt.Sprintf("%d of %s", o.At.Line(), o.At.File())
	}
	return strconv.Itoa(o.At.Line())
}

type LabelSpan struct {
	Key, Text string // Text is the key again, or the value
	At        diag.Span
}

// SpanOf returns where a constraint first writes a label's key or value, and else the whole constraint.
func (o *Origin) SpanOf(key, text string) diag.Span {
	for _, label := range o.NodeLabels {
		if label.Key == key && label.Text == text {
			return label.At
		}
	}
	return o.At
}

// Constraint is one thing that a pod asks of its place. Relation names its variant, which says what else is set.
// It is never changed once it is shared.
type Constraint struct {
	*Origin
	Relation  relation.Kind
	Preferred bool
	Weight    int32

	// NodeAffinity sets only the Selector, which then selects nodes. Toleration sets none of these.
	kube.Term
	TopologyKey      string
	ImplicitSelector bool // it is written with no selector, which the platform fills in with the pod's own
	Relabelled       bool // its selector has matchLabels, which kustomize's label transformer will change

	SpreadPolicy                    // of Spread and Max
	Toleration   *corev1.Toleration // of Toleration
}

type SpreadPolicy struct {
	MaxSkew        int32 // for Max, the most pods in a domain
	MinDomains     int32 // of Spread alone; 0 for the default
	HonorTaints    bool  // tainted nodes do not count
	IgnoreAffinity bool  // nodes that the pod does not select count too
}

func (c *Constraint) Requires(r relation.Kind) bool { return c.Relation == r && !c.Preferred }

func (c *Constraint) RequiresSpread() bool { return c.Relation.IsSpread() && !c.Preferred }

func (c *Constraint) WithSelector(s selector.Set) *Constraint {
	d := *c
	d.Selector = s
	return &d
}

// In returns what c selects when it is a constraint of the pod.
func (c *Constraint) In(owner *kube.Pod) kube.Selection {
	if c.Relation.IsSpread() {
		return c.Spread(owner)
	}
	return c.Affinity(owner)
}

// ReplicasPerDomain returns how many of the pod's own replicas c lets a domain hold, if it limits them.
func (c *Constraint) ReplicasPerDomain(owner *kube.Pod) (most int, limited bool) {
	if !c.Requires(relation.PodAntiAffinity) && !c.Requires(relation.Max) {
		return 0, false
	}
	selection := c.In(owner)
	return max(int(c.MaxSkew), 1), selection.SelectsOwnReplicas(owner)
}

// ID returns a text that only constraints with the same effect share. Rules are lowered in the order of their IDs,
// so that order is part of every compiled pod template, and must never change.
func (c *Constraint) ID() string {
	return string(c.Selector.AppendID(c.appendScope(make([]byte, 0, 192))))
}

// Scope is ID for all but the selector.
func (c *Constraint) Scope() string { return string(c.appendScope(make([]byte, 0, 96))) }

func (c *Constraint) appendScope(id []byte) []byte {
	id = append(id, c.TopologyKey...)
	id = append(id, 0, byte(c.List()), byte(c.Weight))
	for _, flag := range []bool{c.Preferred, c.ImplicitSelector, c.CrossNamespace, c.HonorTaints, c.IgnoreAffinity} {
		id = strconv.AppendBool(id, flag)
	}
	id = strconv.AppendInt(id, int64(c.MaxSkew), 10)
	id = append(id, 0, byte(c.Relation))
	id = strconv.AppendInt(id, int64(c.MinDomains), 10)
	for _, keys := range [][]string{c.MatchLabelKeys, c.MismatchLabelKeys} {
		for _, key := range keys {
			id = append(append(id, key...), 1)
		}
		id = append(id, 0)
	}
	if c.Relabelled {
		id = append(id, 2)
	}
	if t := c.Toleration; t != nil {
		id = fmt.Appendf(id, "%s\x00%s\x00%s\x00%t", t.Key, t.Value, t.Effect, t.Operator == corev1.TolerationOpExists)
		if t.Operator != "" && t.Operator != corev1.TolerationOpExists && t.Operator != corev1.TolerationOpEqual { // no rule has such a one
			id = append(id, t.Operator...)
		}
		if t.TolerationSeconds != nil {
			id = strconv.AppendInt(id, *t.TolerationSeconds, 10)
		}
	}
	return c.Namespaces.AppendID(id)
}

// DomainNoun returns the noun for one domain of a topology key: "zone", or "rack domain".
func DomainNoun(key string) string {
	if word := selector.NodeKey(key); word != key && word[0] != '"' {
		return word
	}
	return key + " domain"
}
