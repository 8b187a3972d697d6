package overlay

import (
	"slices"

	"github.com/sclc/sclc/internal/yaml/tree"
)

// Place is where a patch sets a list of an object.
type Place struct {
	*Piece
	Holder  tree.Node // a mapping in the patch
	Keys    []string  // from there to the list, which may be missing if the patch replaces all around it
	Effect  Effect
	Nearest tree.Node // the key of the list, or the last on the way to it
}

type Effect uint8

const (
	Replaces Effect = iota
	Merges          // its items join those that are there
	Removes
	Amends // it adds, changes or removes single items
)

// Places returns those of the list at a path, the last applied first. byKey says that a strategic merge patch merges that list.
func (o *Object) Places(path []tree.Step, byKey bool) (places []Place) {
	for _, f := range o.all {
		switch {
		case f.Piece == o.Resource:
		case f.leadsTo(path, true):
			if place, touches := f.place(path, byKey); touches {
				places = append(places, place)
			}
		case len(f.pointer) > len(path) && (fragment{pointer: f.pointer[:len(path)]}).leadsTo(path, true):
			places = append(places, Place{Piece: f.Piece, Effect: Amends, Nearest: f.operation.Get("path")})
		}
	}
	return places
}

// FirstPlace returns the place of the list at a path in the first patch that has a mapping on the way, at some depth.
// It is for a part of an object that its resource lacks.
func (o *Object) FirstPlace(path []tree.Step, depth int) (Place, bool) {
	for _, f := range slices.Backward(o.all) {
		if f.Piece == o.Resource || f.operation.Exists() {
			continue
		}
		n := f.value.Follow(path[:depth])
		if n.Kind() == tree.Map {
			place, _ := f.place(path, false)
			return place, true
		}
	}
	return Place{}, false
}

func (f fragment) place(path []tree.Step, byKey bool) (p Place, touches bool) {
	p = Place{Piece: f.Piece, Holder: f.value, Nearest: f.value}
	replaces := f.operation.Exists()
	if replaces {
		p.Holder, p.Keys, p.Nearest = f.operation, []string{"value"}, f.operation.Get("path")
	}
	n := f.value
	for _, step := range path[len(f.pointer):] {
		directive := n.Get("$patch").Text()
		if n.Exists() && n.Kind() == tree.Null || directive == "delete" {
			break
		}
		replaces = replaces || directive == "replace" || n.Kind() == tree.List
		if key, _ := n.Entry(step.Key); key.Exists() {
			p.Nearest = key
		}
		n, p.Keys = n.At(step), append(p.Keys, step.Key)
		if step.Index >= 0 {
			p.Holder, p.Keys = n, nil
		}
	}
	switch {
	case !f.value.Exists() || !p.Holder.Exists() && replaces || n.Exists() && n.Kind() != tree.List:
		p.Effect = Removes
	case byKey && !replaces && !slices.ContainsFunc(n.List(), func(item tree.Node) bool { return item.Get("$patch").Text() == "replace" }):
		p.Effect = Merges
	}
	return p, replaces || n.Exists()
}
