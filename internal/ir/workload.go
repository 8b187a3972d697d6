package ir

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/ir/selector"
)

// Kind is a kind of object that makes pods.
type Kind struct {
	Groups           []string // none means any
	Name             string
	Templates        []string // paths to its pod templates, with [] for every item and * for every key
	RevisionLabel    string   // the label that its controller stamps on each revision
	ControllerLabels []string // other labels that its controller adds

	Custom             bool // its controller may add any label
	OnePerNode         bool // one pod to a node
	RunsToCompletion   bool // its pods finish
	ImmutablePlacement bool // the placement of a live one cannot be changed
	Kuscia             bool // its templates are Kuscia's, which keep only part of a pod spec
	PlainSelector      bool // spec.selector is a map of labels
}

// Adds reports whether the kind's controller is known to put a label on its pods.
func (k *Kind) Adds(key string) bool {
	return key == k.RevisionLabel || slices.Contains(k.ControllerLabels, key)
}

// Workload is one pod template, and what its object says of it.
type Workload struct {
	Kind      *Kind
	Name      string
	Part      string // which template, in a kind that has several
	Namespace string // "" if it is not known
	At        diag.Span

	Labels   selector.Labels
	Self     selector.Term // nil if nothing selects just its pods
	IsPatch  bool          // a kustomize patch, whose labels are elsewhere
	Replicas int
	NodeName string
	Role     string   // of a Kuscia template, as written; it may list several
	Rollout  *Rollout // of a Deployment that is updated pod by pod

	Constraints []*Constraint
}

// Rollout is the strategy of a rolling update.
type Rollout struct{ MaxSurge, MaxUnavailable intstr.IntOrString }

// Bounds returns how many pods may be added and how many may be missing, rounded as the Deployment controller does.
func (r *Rollout) Bounds(replicas int) (surge, unavailable int) {
	surge, _ = intstr.GetScaledValueFromIntOrPercent(&r.MaxSurge, replicas, true) // the API server refuses a bad one
	unavailable, _ = intstr.GetScaledValueFromIntOrPercent(&r.MaxUnavailable, replicas, false)
	if surge <= 0 && unavailable <= 0 {
		return 0, 1
	}
	return max(surge, 0), min(max(unavailable, 0), replicas)
}

func (w *Workload) String() string {
	if w.Part != "" {
		return w.Kind.Name + "/" + w.Name + " (" + w.Part + ")"
	}
	return w.Kind.Name + "/" + w.Name
}

// Identity returns what a primary is matched against: the pod's labels, and the workload's kind, name and namespace.
func (w *Workload) Identity() selector.Labels {
	id := append(make(selector.Labels, 0, len(w.Labels)+3),
		selector.Label{Key: selector.KindField, Value: strings.ToLower(w.Kind.Name)},
		selector.Label{Key: selector.NameField, Value: w.Name})
	if w.Namespace != "" {
		id = append(id, selector.Label{Key: selector.NamespaceField, Value: w.Namespace})
	}
	return append(id, w.Labels...)
}

// PickedBy reports whether a term matches the workload's identity. Each role of a Kuscia template counts as a label.
func (w *Workload) PickedBy(t selector.Term, identity selector.Labels) bool {
	if w.Role == "" || !t.Names("role") {
		return t.Matches(identity)
	}
	wanted, allowed, roles := t.Get("role"), 0, 0
	for _, label := range identity {
		if label.Key == "role" {
			if roles++; wanted.Has(label.Value) {
				allowed++
			}
		}
	}
	return (allowed > 0 && !wanted.Except || allowed == roles) && t.Without("role").Matches(identity)
}

// Label returns the values that a running pod may have for a key: one, none, or any if a controller may add it.
func (w *Workload) Label(key string) selector.Req {
	if value, ok := w.Labels.Get(key); ok {
		return selector.In(key, value)
	}
	if w.mayGain(key) {
		return selector.NotIn(key)
	}
	return selector.Missing(key)
}

func (w *Workload) mayGain(key string) bool {
	return w.Kind.Custom || w.IsPatch || w.Kind.Adds(key)
}

// MatchedBy reports whether a term surely matches the workload's pods, and whether it may.
func (w *Workload) MatchedBy(t selector.Term) (sure, maybe bool) {
	sure = true
	for _, r := range t {
		value, has := w.Labels.Get(r.Key)
		switch {
		case !has && w.mayGain(r.Key):
			sure = false
		case has && !r.Has(value), !has && !r.Absent:
			return false, false
		}
	}
	return sure, true
}

// Repels reports whether a constraint lets a domain hold only so many of the workload's own pods, and how many.
func (w *Workload) Repels(c *Constraint) (most int, ok bool) {
	if sure, _ := c.LooksIn(w.Namespace, w.Namespace); c.Preferred || !sure || len(c.MismatchLabelKeys) > 0 || !c.Selector.Matches(w.Labels) {
		return 0, false
	}
	if c.Relation == Spread {
		return int(c.MaxSkew), c.MinDomains == Cap && !c.Selector.IsAll()
	}
	return 1, c.Relation == Apart
}
