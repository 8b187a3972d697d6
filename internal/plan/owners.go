package plan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// owners follows the references from a pod to its controllers.
type owners struct{ controllers map[identity]*workload }

func newOwners(all []*workload) owners {
	o := owners{map[identity]*workload{}}
	for _, w := range all {
		if !w.Kind.Bare {
			o.controllers[w.identity()] = w
		}
	}
	return o
}

// chain returns the workload's controller, the controller of that, and so on. A ReplicaSet that the input lacks tells
// its owner by its name, which ends in the pod's revision.
func (o owners) chain(w *workload) []identity {
	return o.appendChain(make([]identity, 0, 4), w) // on the caller's stack, since this runs several times for each pod
}

func (o owners) appendChain(chain []identity, w *workload) []identity {
	for id := w.controller; id.kind != "" && id != w.identity() && !slices.Contains(chain, id); {
		chain = append(chain, id)
		if known := o.controllers[id]; known != nil {
			id = known.controller
			continue
		}
		for _, kind := range kube.Kinds {
			if id.kind != "ReplicaSet" {
				break
			}
			hash, has := w.Labels.Get(kind.RevisionLabel)
			if name, ends := strings.CutSuffix(id.name, "-"+hash); has && ends {
				id = identity{id.namespace, kind.Name, name}
			}
		}
	}
	return chain
}

// claimants finds the applied workload that a pod is a replica of.
type claimants struct {
	owners
	given      []*workload
	byIdentity map[identity][]*workload
	bySelf     selector.Index
}

func newClaimants(given []*workload, o owners) *claimants {
	c := &claimants{owners: o, given: given, byIdentity: map[identity][]*workload{}}
	for i, w := range given {
		c.byIdentity[w.identity()] = append(c.byIdentity[w.identity()], w)
		if len(w.Self) > 0 && !w.Kind.Bare {
			c.bySelf.Add(i, selector.Set{w.Self})
		}
	}
	return c
}

// of goes by the pod's controllers. It goes by selectors where those do not settle it: for a pod with none, or with a
// ReplicaSet that tells no owner, and for a custom kind, whose pods are made by workloads that its controller makes.
func (c *claimants) of(pod *workload) *workload {
	if len(c.given) == 0 {
		return nil
	}
	chain := c.chain(pod)
	for _, id := range append(append(make([]identity, 0, 5), pod.identity()), chain...) {
		if sites := c.byIdentity[id]; len(sites) == 1 && sites[0].Part == "" && sites[0].Kind.Operator == nil {
			return sites[0]
		} else if i := slices.IndexFunc(sites, func(w *workload) bool {
			return w.Part == pod.madePart() && pod.madeFrom != nil || w.Selects(pod.Workload)
		}); i >= 0 {
			return sites[i]
		}
	}
	isUnsettled := len(chain) == 0 || len(chain) == 1 && chain[0].kind == "ReplicaSet" && c.controllers[chain[0]] == nil
	for _, i := range c.bySelf.Candidates(pod.Labels) {
		w := c.given[i]
		_, hasOrdinal := ordinalOf(pod, w.Name)
		switch {
		case !w.Selects(pod.Workload):
		case w.isPartlyKnown() || w.Kind.Custom && !c.isClaimed(chain):
			return w
		case isUnsettled && (hasOrdinal || !w.Kind.Numbered) && (len(chain) == 0 || w.Kind.RollingUpdate):
			return w
		}
	}
	return nil
}

// isClaimed reports whether a chain ends in a workload of its own right, and not in one that something else may have made.
func (c *claimants) isClaimed(chain []identity) bool {
	return len(chain) > 0 && c.controllers[chain[len(chain)-1]] != nil
}

func (w *workload) madePart() string {
	if w.madeFrom == nil {
		return ""
	}
	return w.madeFrom.Part
}

// isPartlyKnown reports whether an operator or a chart makes the real pod template.
func (w *workload) isPartlyKnown() bool { return w.Kind.Operator != nil || w.IsDeclared }

func ordinalOf(pod *workload, owner string) (int, bool) {
	suffix, isOwn := strings.CutPrefix(pod.Name, owner+"-")
	if !isOwn || strings.Trim(suffix, "+0123456789") != "" { // Atoi would allocate an error
		return 0, false
	}
	n, err := strconv.Atoi(suffix)
	return n, err == nil && n >= 0
}

// staticPod is the kind of a pod that its node runs by itself.
var staticPod = &kube.Kind{Name: "Pod", OnePerNode: true}

// ownerOf returns what a pod that no applied workload claims goes by: its highest controller of a kind that sclc knows.
func (o owners) ownerOf(pod *workload) (id identity, kind *kube.Kind) {
	chain := o.chain(pod)
	if len(chain) == 0 {
		return pod.identity(), pod.Kind
	} else if chain[0].kind == "Node" {
		return pod.identity(), staticPod
	}
	for _, id := range slices.Backward(chain) {
		if known := o.controllers[id]; known != nil && known.Part == "" && !known.isPartlyKnown() {
			return id, known.Kind
		} else if i := slices.IndexFunc(kube.Kinds, func(k *kube.Kind) bool { return k.Name == id.kind && (!k.Custom || k.Name == "Rollout") }); i >= 0 {
			return id, kube.Kinds[i]
		}
	}
	return chain[0], &kube.Kind{Name: chain[0].kind, Custom: true}
}

// standIn returns a workload that names the owner of some pods, for one that the input may lack.
func (o owners) standIn(pods []*workload) *ir.Workload {
	id, kind := o.ownerOf(pods[0])
	if known := o.controllers[id]; known != nil && known.Kind == kind {
		return known.Workload
	}
	first, staying := pods[0], xslices.Filter(pods, func(pod *workload) bool { return !pod.terminating })
	own := xslices.Filter(first.Labels, func(l selector.Label) bool { return !kind.Adds(l.Key) })
	return &ir.Workload{Kind: kind, Layout: first.Layout, Name: id.name, Namespace: id.namespace, At: first.At, Self: own.Term(), Replicas: len(staying)}
}
