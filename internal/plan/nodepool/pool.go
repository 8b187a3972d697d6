// Package nodepool works out which nodes a Karpenter NodePool can supply.
package nodepool

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/plan/cluster"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Pool is a NodePool.
type Pool struct {
	Name string
	At   diag.Span

	provider provider
	allows   selector.Term // its labels and requirements, and what holds of each node of Karpenter's
	taints   []corev1.Taint
	closed   string // why it supplies nothing, as words that follow its name
	static   bool

	limits, used cluster.Resources
}

func (p Pool) Untainted() Pool {
	p.taints = nil
	return p
}

// Read reports false for another kind of object, and for a pool with a fault, which it adds to the decoder's.
func Read(d *tree.Decoder, o *manifest.Object) (Pool, bool) {
	if o.Kind != "NodePool" || o.Group() != "karpenter.sh" {
		return Pool{}, false
	}
	faults := len(d.Faults)
	if o.Name == "" {
		d.Faults.Add(code.Refused.Error(o.Node.Key("kind").Span(), "this NodePool has no name").WithHelp("give it a metadata.name"))
	}
	spec := d.Child(o.Node, "spec", tree.Map)
	template := d.Child(spec, "template", tree.Map)
	claim := d.Child(template, "spec", tree.Map)
	p := Pool{
		Name: strings.Clone(o.Name), At: o.Node.Get("metadata", "name").Span(),
		provider: providerOf(claim.Get("nodeClassRef")), taints: readTaints(d, claim), static: spec.Get("replicas").Kind() != tree.Null,
		limits: readAmounts(d, spec, "limits"), used: readAmounts(d, o.Node.Get("status"), "resources"),
	}

	reqs := slices.Concat(everyNode, p.provider.labels.Term(), selector.Term{selector.In(poolLabel, p.Name)})
	var labels map[string]string
	tree.Decode(d, d.Child(template, "metadata", tree.Map).Get("labels"), "labels", &labels)
	for key, value := range labels {
		reqs = append(reqs, selector.In(key, value))
	}
	for _, n := range d.Child(claim, "requirements", tree.List).Items() {
		reqs = append(reqs, readRequirement(d, n)...)
	}
	switch allowed := p.provider.normalize(reqs); {
	case len(allowed) == 0:
		p.closed = "has labels and requirements that no node can meet"
	case p.static:
		p.closed = "keeps a fixed number of nodes"
	case o.Node.Get("metadata", "deletionTimestamp").Str() != "":
		p.closed = "is being deleted"
	default:
		p.allows = allowed[0]
	}
	return p, len(d.Faults) == faults
}

func readRequirement(d *tree.Decoder, n tree.Node) selector.Term {
	var r struct {
		corev1.NodeSelectorRequirement
		MinValues int `json:"minValues,omitempty"`
	}
	if !tree.Decode(d, n, "a requirement", &r) {
		return nil
	}
	set, ok := selector.FromNodeTerm(corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{r.NodeSelectorRequirement}})
	switch {
	case r.Key == "":
		ok = false
	case r.Operator == corev1.NodeSelectorOpExists: // Karpenter passes over the values, which Kubernetes would refuse
		return selector.Term{selector.Exists(r.Key)}
	case r.Operator == corev1.NodeSelectorOpDoesNotExist:
		return selector.Term{selector.Missing(r.Key)}
	case r.Operator == corev1.NodeSelectorOpNotIn && len(r.Values) == 0:
		return selector.Term{selector.Exists(r.Key)}
	case (r.Operator == "Gte" || r.Operator == "Lte") && len(r.Values) == 1:
		bound, err := strconv.ParseInt(r.Values[0], 10, 64)
		if ok = err == nil && bound >= 0 && bound < math.MaxInt64; ok && r.Operator == "Gte" {
			return selector.Term{selector.Greater(r.Key, bound-1)}
		} else if ok {
			return selector.Term{selector.Less(r.Key, bound+1)}
		}
	}
	switch {
	case !ok:
		d.Faults.Add(code.Refused.Error(n.Span(), "this requirement lacks a key, or its operator does not go with its values").
			WithHelp("write In or NotIn with values, Exists or DoesNotExist with none, or Gt, Lt, Gte or Lte with one whole number"))
		return nil
	case len(set) == 0:
		return selector.Term{selector.In(r.Key)}
	}
	return set[0]
}

func readTaints(d *tree.Decoder, claim tree.Node) (taints []corev1.Taint) {
	for _, n := range d.Child(claim, "taints", tree.List).Items() {
		var taint corev1.Taint
		if effects := kube.TaintEffects(); tree.Decode(d, n, "a taint", &taint) && !slices.Contains(effects, string(taint.Effect)) {
			d.Faults.Add(code.Refused.Error(n.Span(), "a taint cannot have the effect %q", taint.Effect).WithHelp("write %s", spell.List(effects, "or")))
		}
		taints = append(taints, taint)
	}
	return taints
}

func readAmounts(d *tree.Decoder, parent tree.Node, name string) cluster.Resources {
	return cluster.ResourcesOf(maps.Collect(cluster.Quantities(d, parent.Get(name), name, math.MaxFloat64)))
}

// spentLimit tells of a limit that leaves room for no node. One on a device still lets in the nodes that have none.
func (p *Pool) spentLimit() string {
	for _, name := range []corev1.ResourceName{"cpu", "memory", "pods", "nodes"} {
		switch limit, has := p.limits[name]; {
		case has && limit == 0:
			return "has a limit of 0 on " + string(name)
		case has && p.used[name] >= limit:
			return "has reached its limit on " + string(name)
		}
	}
	return ""
}

// applied keeps the last pool of each name with what is in use of it, as kubectl apply does, and orders them by name.
func applied(all []Pool) (pools []Pool) {
	for _, versions := range xslices.GroupBy(all, func(p Pool) string { return p.Name }) {
		p := versions[len(versions)-1]
		for _, earlier := range slices.Backward(versions) {
			if len(p.used) == 0 {
				p.used = earlier.used
			}
		}
		p.closed = cmp.Or(p.closed, p.spentLimit())
		pools = append(pools, p)
	}
	slices.SortFunc(pools, func(a, b Pool) int { return cmp.Compare(a.Name, b.Name) })
	return pools
}
