package solver

import (
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/plan/cluster"
)

// Remedy is one change, to a pod, to a node or to the pods on it. Its Kind says which other fields are set.
type Remedy struct {
	Kind       RemedyKind
	Name       string // of the gate, the quota, the claim or the topology key
	Resource   corev1.ResourceName
	From, To   int64 // an amount of the Resource, a maxSkew or a port
	Taint      corev1.Taint
	Labels     selector.Labels
	Constraint *ir.Constraint // as the pod has it now
	Unmet      selector.Term
	Pods       []PodOn

	term  int    // of the Constraint's selector, that has the Unmet
	leave []step // the Pods
}

type RemedyKind uint8

// They are in the order in which they are offered: those that give up the least come first.
const (
	RemoveGate RemedyKind = iota // Name
	RaiseQuota                   // Name, Resource, From, To
	AwaitPods                    // Pods, which are terminating
	Uncordon
	MendNode        // Taint, which is a condition
	HonorTaints     // Constraint
	LowerRequest    // Resource, From, To
	MovePods        // Pods, each of which has another node
	Tolerate        // Taint
	LabelNode       // Labels
	RaiseMaxSkew    // Constraint, From, To
	DropMinDomains  // Constraint
	ChangePort      // From, To
	AddNode         // like the fix's node; with a Name, in a new domain of that key
	DropRequirement // Constraint, Unmet
	MakePreferred   // Constraint
	StopPods        // Name, Pods, which have that claim
)

// EditsPod reports whether the change is to the pod's own spec, and one that a controller's template must have.
func (r Remedy) EditsPod() bool {
	return r.Constraint != nil || r.Kind == LowerRequest || r.Kind == Tolerate || r.Kind == ChangePort
}

// remedySort is what remedies that differ only in their nodes and amounts have in common.
type remedySort struct {
	kind   RemedyKind
	name   string
	origin *ir.Origin
}

func (r Remedy) sort() remedySort {
	id := remedySort{kind: r.Kind, name: r.Name + string(r.Resource) + r.Taint.Key}
	if r.Constraint != nil {
		id.origin = r.Constraint.Origin
	}
	return id
}

// releases returns what lets the subject reach the scheduler.
func (q *inquiry) releases() []Remedy {
	all := xslices.Map(q.subject.Gates, func(gate string) Remedy { return Remedy{Kind: RemoveGate, Name: gate} })
	for _, c := range q.group.charges {
		if c.amount > c.left {
			to := c.Hard + c.amount - c.left
			all = append(all, Remedy{Kind: RaiseQuota, Name: c.Name, Resource: c.Resource, From: c.Hard, To: -roundDown(c.Resource, -to)})
		}
	}
	return all
}

// roundDown makes whole mebibytes of a large amount, as Quantity would not write it exactly.
func roundDown(name corev1.ResourceName, n int64) int64 {
	if name == corev1.ResourceCPU || strings.HasSuffix(string(name), ".cpu") || max(n, -n) < 1<<20 {
		return n
	}
	return n >> 20 << 20
}

// remedies returns the changes to the pod or the node that would each take away a reason.
func (q *inquiry) remedies(node int, why reason) []Remedy {
	preferred := Remedy{Kind: MakePreferred, Constraint: why.constraint}
	switch why.kind {
	case cordoned:
		return []Remedy{{Kind: Uncordon}}
	case tainted:
		if taint := parseTaint(why.name); cluster.IsCondition(taint) {
			return []Remedy{{Kind: MendNode, Taint: taint}}
		}
		return []Remedy{{Kind: Tolerate, Taint: parseTaint(why.name)}}
	case notSelected:
		return q.selectNode(node, why.constraint)
	case insufficient:
		name := corev1.ResourceName(why.name)
		free := roundDown(name, q.free[node][slices.Index(q.resources, name)])
		if name != corev1.ResourcePods && !strings.HasPrefix(why.name, corev1.ResourceHugePagesPrefix) && free > 0 && free >= q.subject.Least[name] {
			return []Remedy{{Kind: LowerRequest, Resource: name, From: q.group.Requests[name], To: free}}
		}
	case portInUse:
		for port := why.counter.port.Port + 1; port <= math.MaxUint16; port++ {
			if len(q.byPort[port]) == 0 {
				return []Remedy{{Kind: ChangePort, From: int64(why.counter.port.Port), To: int64(port)}}
			}
		}
	case antiAffine, noPartner, missingLabel:
		if why.counter == nil || !why.counter.repels {
			return []Remedy{preferred}
		}
	case skewed:
		return q.easeSpread(node, why.counter)
	default:
	}
	return nil
}

// selectNode gives a node the labels that it lacks, or has the pod cease to ask for them.
func (q *inquiry) selectNode(node int, c *ir.Constraint) (all []Remedy) {
	term, unmet := nearestTerm(c.Selector, q.nodeLabels[node])
	if len(unmet) == 0 {
		return []Remedy{{Kind: MakePreferred, Constraint: c}}
	}
	var labels selector.Labels
	for _, r := range unmet {
		if r.Key == corev1.LabelOSStable || r.Key == corev1.LabelArchStable { // its images would not start
			return nil
		}
		if _, has := q.nodeLabels[node].Get(r.Key); !has && !isKubernetesLabel(r.Key) && r.IsIn() {
			labels = append(labels, selector.Label{Key: r.Key, Value: r.Values[0]})
		} else if !has && !isKubernetesLabel(r.Key) && r.Allows("true") {
			labels = append(labels, selector.Label{Key: r.Key, Value: "true"})
		}
	}
	if len(labels) == len(unmet) {
		all = append(all, Remedy{Kind: LabelNode, Labels: labels})
	}
	return append(all, Remedy{Kind: DropRequirement, Constraint: c, Unmet: unmet, term: term})
}

// isKubernetesLabel reports whether a label tells a fact that the kubelet or the cloud knows, and not a choice.
func isKubernetesLabel(key string) bool {
	domain, _, _ := strings.Cut(key, "/")
	return strings.HasSuffix("."+domain, ".kubernetes.io") && domain != "node-role.kubernetes.io"
}

func (q *inquiry) easeSpread(node int, c *counter) []Remedy {
	skew := int64(c.constraint.MaxSkew)
	all := []Remedy{{Kind: RaiseMaxSkew, Constraint: c.constraint, From: skew, To: skew + int64(c.at(node)) - int64(c.spreadLimit(q.group))}}
	if c.isCap() && c.constraint.MinDomains > 1 {
		all = append(all, Remedy{Kind: DropMinDomains, Constraint: c.constraint})
	}
	honoring := *c.constraint
	honoring.HonorTaints = true
	if _, lacks := q.version.FirstLacking(honoring.Needs); !lacks && c.constraint.Relation == relation.Spread && !c.constraint.HonorTaints &&
		slices.ContainsFunc(q.nodes, func(n Node) bool { return !q.group.toleratesAll(n.Taints) }) {
		all = append(all, Remedy{Kind: HonorTaints, Constraint: c.constraint})
	}
	return all
}

// editPod makes the change to a subject whose workload, requests, ports and charges are the caller's own.
func (r Remedy) editPod(s *Subject) {
	switch r.Kind {
	case RaiseQuota:
		for _, c := range s.Charges {
			if c.Quota.Name == r.Name && c.Quota.Resource == r.Resource {
				c.Quota.Hard = r.To
			}
		}
	case LowerRequest:
		s.Requests[r.Resource] = r.To
	case ChangePort:
		for i, p := range s.Ports {
			if int64(p.Port) == r.From {
				s.Ports[i] = cluster.HostPort{IP: p.IP, Protocol: p.Protocol, Port: int32(r.To)}
			}
		}
	case Tolerate:
		c := ir.Tolerations.Blank()
		c.Origin, c.Toleration = &ir.Origin{}, &corev1.Toleration{Key: r.Taint.Key, Value: r.Taint.Value, Effect: r.Taint.Effect}
		s.Constraints = append(s.Constraints, &c)
	default:
		if i := slices.IndexFunc(s.Constraints, func(c *ir.Constraint) bool { return r.Constraint != nil && c.Origin == r.Constraint.Origin }); i >= 0 {
			s.Constraints[i] = r.edited(*s.Constraints[i])
		}
	}
}

func (r Remedy) edited(c ir.Constraint) *ir.Constraint {
	switch r.Kind {
	case HonorTaints:
		c.HonorTaints = true
	case RaiseMaxSkew:
		c.MaxSkew = int32(r.To)
	case DropMinDomains:
		c.MinDomains = 0
	case DropRequirement:
		c.Selector = slices.Clone(c.Selector)
		c.Selector[r.term] = xslices.Filter(c.Selector[r.term], func(req selector.Req) bool { return !r.Unmet.HasKey(req.Key) })
	default:
		c.Preferred = true
	}
	return &c
}

// editNode makes the change to a copy of a node.
func (r Remedy) editNode(n *Node) {
	untaint := func(goes func(corev1.Taint) bool) { n.Taints = slices.DeleteFunc(slices.Clone(n.Taints), goes) }
	switch r.Kind {
	case Uncordon:
		n.Cordoned = false
		untaint(func(t corev1.Taint) bool { return t.Key == cordon.Key })
	case MendNode:
		untaint(func(t corev1.Taint) bool { return t.Key == r.Taint.Key })
	case LabelNode:
		n.Labels = slices.Concat(n.Labels, r.Labels).Sort()
	case AddNode:
		*n = n.Fresh("(new)", strings.Fields(r.Name)...)
	default:
	}
}
