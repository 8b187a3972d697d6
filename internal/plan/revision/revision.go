// Package revision says whether applying a pod template replaces the pods that run.
package revision

import (
	"cmp"
	"slices"

	"github.com/sclc/sclc/internal/ir"
)

// Template is a digest of a pod template or of a pod, without its placement.
type Template struct {
	parts  []part // sorted by name
	stored bool   // it is a pod that the API server has admitted
	daemon bool   // and a DaemonSet made it
}

// part is a piece of a template that can come and go by itself, such as a label, a container or one of its requests.
type part struct {
	name, value uint32
	container   uint16 // a hash of the name of the one that it belongs to; 0 for none
	author      author
}

// author says who may have written a part, and so what its absence on the other side means.
type author uint8

const (
	user       author = iota
	admission         // the user, or in a stored pod whatever made and admitted it
	controller        // the user, or a controller whose writes survive an apply
	unshown           // the user, but a pod does not show it
)

// Same reports whether applying the given template leaves the running pods alone. The running one may be that of the
// same workload, of its ReplicaSet or of one of its pods. A pod does not say who wrote what, so a container, volume or
// annotation that only it has is taken to be injected.
func Same(given, running Template, givenConstraints, runningConstraints []*ir.Constraint) bool {
	return running.keeps(given) && given.explains(running) && samePlacement(given, running, givenConstraints, runningConstraints)
}

// keeps reports whether t has each part of the given template.
func (t Template) keeps(given Template) bool {
	return !slices.ContainsFunc(given.parts, func(p part) bool { return !t.has(p) && (p.author != unshown || !t.stored) })
}

// explains reports whether each part of the running template is in t, or would be added to it again.
func (t Template) explains(running Template) bool {
	for _, p := range running.parts {
		switch {
		case t.has(p) || p.author == controller:
		case running.stored && (p.author == admission || t.lacksContainer(p.container)):
		default:
			return false
		}
	}
	return true
}

func (t Template) has(p part) bool {
	_, found := slices.BinarySearchFunc(t.parts, p, compareParts)
	return found
}

func (t Template) lacksContainer(container uint16) bool {
	return container != 0 && !slices.ContainsFunc(t.parts, func(p part) bool { return p.container == container })
}

func compareParts(a, b part) int {
	return cmp.Compare(uint64(a.name)<<32|uint64(a.value), uint64(b.name)<<32|uint64(b.value))
}
