package kube

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/sclc/sclc/internal/ir/selector"
)

// ControllerLabel is a label that a controller, or the API server, puts on each pod.
type ControllerLabel struct {
	Key   string
	Value LabelValue
}

type LabelValue uint8

const (
	ObjectName LabelValue = iota
	Generated             // something that no manifest can name, such as a uid
	PodName               // the object's name and the pod's ordinal
	Ordinal
)

type Ordinals struct {
	Start   int
	InOrder bool // a pod is created only once the one before it runs
}

type Replica struct {
	Name     string // of the workload's object
	Revision string // stands in for hashes and uids: a value that no other workload or revision has
	Ordinals *Ordinals
	Index    int // counted from 0
}

// PodLabels returns all the labels that the controller gives one pod.
func (k *Kind) PodLabels(template selector.Labels, r Replica) selector.Labels {
	labels := template
	if k.RevisionLabel != "" {
		labels = labels.With(k.RevisionLabel, r.Revision)
	}
	for _, label := range k.ControllerLabels {
		_, given := template.Get(label.Key) // as it is in a Job that was fetched from a cluster
		switch {
		case label.Value == ObjectName && !given:
			labels = labels.With(label.Key, r.Name)
		case label.Value == Generated && !given:
			labels = labels.With(label.Key, r.Revision)
		case label.Value == PodName && r.Ordinals != nil:
			labels = labels.With(label.Key, r.Name+"-"+strconv.Itoa(r.Ordinals.Start+r.Index))
		case label.Value == Ordinal && r.Ordinals != nil:
			labels = labels.With(label.Key, strconv.Itoa(r.Ordinals.Start+r.Index))
		}
	}
	return labels
}

// Adds reports whether the kind's controller is known to put a label on its pods.
func (k *Kind) Adds(key string) bool {
	for _, l := range k.ControllerLabels { // a closure would be allocated where this is inlined in another
		if l.Key == key {
			return true
		}
	}
	return key != "" && key == k.RevisionLabel
}

// MayAdd is Adds, with the labels that an operator may set.
func (k *Kind) MayAdd(key string) bool { return k.Adds(key) || k.Operator.mayAdd(key) }

func (k *Kind) MayAddAnyLabel() bool { return k.Custom && k.Operator == nil }

// DiffersByOrdinal reports whether each numbered pod of the kind has a value of its own for a label.
func (k *Kind) DiffersByOrdinal(key string) bool {
	return slices.Contains(k.ControllerLabels, ControllerLabel{key, PodName}) || slices.Contains(k.ControllerLabels, ControllerLabel{key, Ordinal})
}

type RollingUpdate struct{ MaxSurge, MaxUnavailable intstr.IntOrString }

// Bounds returns how many pods may be added and how many may be missing, rounded as the Deployment controller does.
func (r *RollingUpdate) Bounds(replicas int) (surge, unavailable int) {
	surge, _ = intstr.GetScaledValueFromIntOrPercent(&r.MaxSurge, replicas, true) // the API server refuses a bad one
	unavailable, _ = intstr.GetScaledValueFromIntOrPercent(&r.MaxUnavailable, replicas, false)
	if surge <= 0 && unavailable <= 0 {
		return 0, 1
	}
	return max(surge, 0), min(max(unavailable, 0), replicas)
}
