package ir

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// Workload is one site of an object, with what the object says of it.
type Workload struct {
	Kind      *kube.Kind
	Layout    *kube.Layout
	Platform  *kube.Platform // that will run it: the layout's, unless it is being converted for another
	Name      string
	Part      string // which site, in a kind that has several
	Role      string // as written; it may list several
	Namespace string // "" if it is not known
	At        diag.Span
	Overlay   string          // the kustomization that builds it; "" in a loose file
	Aliases   selector.Labels // the name and the default label that its resource has, where the build has others

	Labels         selector.Labels // of the template; a derived one may have several values
	Self           selector.Term   // nil if nothing selects just its pods
	SelfByRevision bool            // Self does so only together with the revision label
	IsDeclared     bool            // by a comment, which gives only some of its labels
	HasBareName    bool            // in that comment, and so depends on the default label
	IsPatch        bool            // a kustomize patch, whose labels are elsewhere
	Relabels       selector.Labels // that kustomize will put in each matchLabels of its terms
	FixedSelf      bool            // self is written so that it does not get them
	Replicas       int
	Ordinals       *kube.Ordinals
	RollingUpdate  *kube.RollingUpdate
	NodeName       string
	Recreated      bool // it is a pod from a cluster, which a compile frees from its node

	// A Kafka's template serves all of its node pools. It is then their Whole, and they are its Heirs and have its pods.
	Whole *Workload
	Heirs []*Workload

	// MadeFor is the site that a platform makes this Deployment of. That is what the user wrote, and so gives it its name in findings.
	MadeFor *Workload

	Constraints []*Constraint
}

// HasPods is false of placement that is only there for other workloads to inherit.
func (w *Workload) HasPods() bool { return len(w.Heirs) == 0 && !w.Layout.NoPods }

// Selects reports whether the workload's own selector picks a pod. It picks none in another namespace.
func (w *Workload) Selects(pod *Workload) bool {
	return len(w.Self) > 0 && w.Namespace == pod.Namespace && w.Self.Matches(pod.Labels)
}

func (w *Workload) String() string {
	if w.MadeFor != nil {
		return w.MadeFor.String()
	}
	if w.Part != "" {
		return w.Kind.Name + "/" + w.Name + " (" + w.Part + ")"
	}
	return w.Kind.Name + "/" + w.Name
}

// ShortName is the name alone, unless that is of a resource which says little about the pods.
func (w *Workload) ShortName() string {
	if w.MadeFor != nil { // the parties of one resource often get one name
		return w.Namespace + "/" + w.Name
	}
	if w.Kind.Operator != nil || w.IsDeclared {
		return w.String()
	}
	return w.Name
}

// Identity returns what a primary is matched against: the pod's labels, and the workload's kind, name and namespace.
// A part of a whole goes by the kind and the name of that too.
func (w *Workload) Identity() selector.Labels {
	return w.appendIdentity(make(selector.Labels, 0, len(w.Labels)+3))
}

func (w *Workload) appendIdentity(id selector.Labels) selector.Labels {
	if id = w.appendOwnIdentity(id); w.Whole != nil {
		return w.Whole.appendKindAndName(id)
	}
	return id
}

func (w *Workload) appendKindAndName(id selector.Labels) selector.Labels {
	return append(id, selector.Label{Key: selector.KindField, Value: strings.ToLower(w.Kind.Name)}, selector.Label{Key: selector.NameField, Value: w.Name})
}

func (w *Workload) appendOwnIdentity(id selector.Labels) selector.Labels {
	id = w.appendKindAndName(id)
	if w.Namespace != "" {
		id = append(id, selector.Label{Key: selector.NamespaceField, Value: w.Namespace})
	}
	return append(append(id, w.Labels...), w.Aliases...)
}

// PickedBy reports whether an alternative of a primary matches the workload's identity. Of a label with several values,
// one must be among those asked for, and none among those ruled out.
func PickedBy(t selector.Term, identity selector.Labels) bool {
	for _, wanted := range t {
		values, allowed := 0, 0
		for _, label := range identity {
			if label.Key != wanted.Key {
				continue
			}
			values++
			if wanted.Allows(label.Value) {
				allowed++
			}
		}
		if values == 0 && !wanted.Absent || allowed < values && (allowed == 0 || wanted.Except) {
			return false
		}
	}
	return true
}

// IsPickedBy is PickedBy for the workload's identity.
func (w *Workload) IsPickedBy(t selector.Term) bool {
	return PickedBy(t, w.appendIdentity(make(selector.Labels, 0, usualLabels)))
}

// usualLabels is room for the identity of most workloads, which then needs no memory of its own.
const usualLabels = 16

// AnyPod returns what holds of every pod of the workload.
func (w *Workload) AnyPod() *kube.Pod {
	return &kube.Pod{Labels: kube.FromTemplate(w.Kind, w.Labels, w.IsPatch || w.IsDeclared), Namespace: kube.Namespace{Name: w.Namespace}}
}

// ReplicaLabels returns all the labels of the workload's nth pod. See kube.Replica for the revision.
func (w *Workload) ReplicaLabels(n int, revision string) selector.Labels {
	return w.Kind.PodLabels(w.Labels, kube.Replica{Name: w.Name, Revision: revision, Ordinals: w.Ordinals, Index: n})
}

// IsNamed reports whether KIND/NAME names the workload.
func (w *Workload) IsNamed(kindAndName string) bool {
	kind, name, _ := strings.Cut(kindAndName, "/")
	return (name == w.Name || slices.Contains(w.Aliases, selector.Label{Key: selector.NameField, Value: name})) && strings.EqualFold(kind, w.Kind.Name)
}

// AppliedTo returns the place that shows, in a finding about a rule, which workload is meant.
func (w *Workload) AppliedTo() diag.Related {
	return diag.Related{Span: w.At, Message: "applied to " + w.String()}
}
