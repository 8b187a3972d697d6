package ir

// List is one of the lists in a pod spec that hold constraints.
type List uint8

// The lists.
const (
	RequiredNodeAffinity List = iota
	PreferredNodeAffinity
	RequiredPodAffinity
	PreferredPodAffinity
	RequiredPodAntiAffinity
	PreferredPodAntiAffinity
	Tolerations
	SpreadConstraints
	Lists // how many there are
)

// The keys under each kind of affinity.
const (
	RequiredKey  = "requiredDuringSchedulingIgnoredDuringExecution"
	PreferredKey = "preferredDuringSchedulingIgnoredDuringExecution"
)

var paths = [Lists][]string{
	{"affinity", "nodeAffinity", RequiredKey, "nodeSelectorTerms"},
	{"affinity", "nodeAffinity", PreferredKey},
	{"affinity", "podAffinity", RequiredKey},
	{"affinity", "podAffinity", PreferredKey},
	{"affinity", "podAntiAffinity", RequiredKey},
	{"affinity", "podAntiAffinity", PreferredKey},
	{"tolerations"},
	{"topologySpreadConstraints"},
}

// Path returns the keys that lead from a pod spec to the list.
func (l List) Path() []string { return paths[l] }

// Blank returns a constraint that belongs in the list.
func (l List) Blank() Constraint {
	if l == SpreadConstraints {
		return Constraint{Relation: Spread}
	}
	return Constraint{Relation: Relation(l / 2), Preferred: l%2 == 1}
}

// List returns the list that c belongs in.
func (c *Constraint) List() List {
	switch {
	case c.Relation == Spread:
		return SpreadConstraints
	case c.Preferred:
		return List(2*c.Relation + 1)
	}
	return List(2 * c.Relation)
}
