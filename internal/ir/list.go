package ir

import (
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/kube"
)

// List is one of the lists in a pod spec that hold constraints.
type List uint8

const (
	RequiredNodeAffinity List = iota
	PreferredNodeAffinity
	RequiredPodAffinity
	PreferredPodAffinity
	RequiredPodAntiAffinity
	PreferredPodAntiAffinity
	Tolerations
	SpreadConstraints
)

// Lists is how many lists there are.
const Lists = List(len(lists))

const (
	RequiredKey  = "requiredDuringSchedulingIgnoredDuringExecution"
	PreferredKey = "preferredDuringSchedulingIgnoredDuringExecution"
)

var lists = [...]struct {
	field     kube.Field
	keys      []string // from the field to the list
	relation  relation.Kind
	preferred bool
}{
	RequiredNodeAffinity:     {kube.NodeAffinity, []string{RequiredKey, "nodeSelectorTerms"}, relation.NodeAffinity, false},
	PreferredNodeAffinity:    {kube.NodeAffinity, []string{PreferredKey}, relation.NodeAffinity, true},
	RequiredPodAffinity:      {kube.PodAffinity, []string{RequiredKey}, relation.PodAffinity, false},
	PreferredPodAffinity:     {kube.PodAffinity, []string{PreferredKey}, relation.PodAffinity, true},
	RequiredPodAntiAffinity:  {kube.PodAntiAffinity, []string{RequiredKey}, relation.PodAntiAffinity, false},
	PreferredPodAntiAffinity: {kube.PodAntiAffinity, []string{PreferredKey}, relation.PodAntiAffinity, true},
	Tolerations:              {kube.Tolerations, nil, relation.Toleration, false},
	SpreadConstraints:        {kube.TopologySpreadConstraints, nil, relation.Spread, false},
}

// Path returns the keys that lead from a site's placement to the list, in two parts: to its field, and on from there.
// The first is nil if the layout has no such field.
func (l List) Path(layout *kube.Layout) (field, rest []string) {
	return layout.Fields[lists[l].field], lists[l].keys
}

func (l List) Field() kube.Field { return lists[l].field }

// Blank returns a constraint that belongs in the list.
func (l List) Blank() Constraint {
	return Constraint{Relation: lists[l].relation, Preferred: lists[l].preferred}
}

func (c *Constraint) List() List {
	if c.Relation.IsSpread() { // required and preferred ones share a list
		return SpreadConstraints
	}
	for l := range lists {
		if lists[l].relation == c.Relation && lists[l].preferred == c.Preferred {
			return List(l)
		}
	}
	panic("no list holds the relation " + c.Relation.Row().Keyword)
}
