package kube

import (
	"fmt"
	"slices"
)

// Feature is a placement field that came after the oldest version that sclc knows.
// Its versions are those of an API server with the default feature gates.
type Feature struct {
	Field    string
	InSpread bool    // it is a field of a spread constraint, and not of a pod term
	Known    Version // the first to accept it
	Works    Version // the first to keep it
}

var (
	TermMatchLabelKeys    = Feature{Field: "matchLabelKeys", Known: 29, Works: 31}
	TermMismatchLabelKeys = Feature{Field: "mismatchLabelKeys", Known: 29, Works: 31}
	MinDomains            = Feature{Field: "minDomains", InSpread: true, Known: 24, Works: 27}
	SpreadMatchLabelKeys  = Feature{Field: "matchLabelKeys", InSpread: true, Known: 25, Works: 27}
	NodeAffinityPolicy    = Feature{Field: "nodeAffinityPolicy", InSpread: true, Known: 25, Works: 26}
	NodeTaintsPolicy      = Feature{Field: "nodeTaintsPolicy", InSpread: true, Known: 25, Works: 26}
	NamespaceSelector     = Feature{Field: "namespaceSelector", Known: 21, Works: 22}
)

// Features lists them all, the newest first.
var Features = []Feature{
	TermMatchLabelKeys, TermMismatchLabelKeys, MinDomains, SpreadMatchLabelKeys, NodeAffinityPolicy, NodeTaintsPolicy, NamespaceSelector,
}

// MatchLabelKeys returns that field of a spread constraint, or of a pod term.
func MatchLabelKeys(inSpread bool) Feature {
	if inSpread {
		return SpreadMatchLabelKeys
	}
	return TermMatchLabelKeys
}

func (v Version) Lacks(f Feature) bool { return v != 0 && v < f.Works }

// FirstLacking returns the newest feature that is needed and that v lacks.
func (v Version) FirstLacking(needs func(Feature) bool) (Feature, bool) {
	i := slices.IndexFunc(Features, func(f Feature) bool { return v.Lacks(f) && needs(f) })
	if i < 0 {
		return Feature{}, false
	}
	return Features[i], true
}

// Shortfall words the finding that something needs a feature which the target v lacks.
func (v Version) Shortfall(what string, f Feature) string {
	return fmt.Sprintf("%s needs Kubernetes %s, and the target's %s", what, f.Works, v.Fate(f))
}

// Fate says what v does with a feature that it lacks.
func (v Version) Fate(f Feature) string {
	holder := "a pod term"
	if f.InSpread {
		holder = "a spread constraint"
	}
	if v < f.Known {
		return fmt.Sprintf("%s does not know %s in %s", v, f.Field, holder)
	}
	return fmt.Sprintf("%s silently drops %s from %s", v, f.Field, holder)
}
