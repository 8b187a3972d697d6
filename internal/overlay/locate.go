package overlay

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sclc/sclc/internal/yaml/tree"
)

// fragment is a part of an object that a piece gives or takes away: all of it, or what one operation names.
type fragment struct {
	*Piece
	operation tree.Node // missing unless the piece is a JSON Patch
	pointer   []string
	value     tree.Node // missing if the part is taken away, or comes from elsewhere
}

// fragments returns those of an object, the last applied first.
func (o *Object) fragments() (all []fragment) {
	for _, piece := range append([]*Piece{o.Resource}, o.Patches...) {
		if piece != nil && piece.Node.Kind() == tree.Map {
			all = append(all, fragment{Piece: piece, value: piece.Node})
		} else if piece != nil {
			for _, op := range piece.Node.Items() {
				if op.Get("op").Text() != "test" {
					all = append(all, fragment{piece, op, pointerOf(op), op.Get("value")})
				}
			}
		}
	}
	slices.Reverse(all)
	return all
}

func pointerOf(operation tree.Node) []string {
	tokens := strings.Split(operation.Get("path").Text(), "/")[1:]
	for i, token := range tokens {
		tokens[i] = strings.ReplaceAll(strings.ReplaceAll(token, "~1", "/"), "~0", "~")
	}
	return tokens
}

// leadsTo reports whether the fragment stands on a path. Unless it is strict, any index will do for another,
// since items move as others come and go.
func (f fragment) leadsTo(path []tree.Step, strict bool) bool {
	return len(f.pointer) <= len(path) && slices.EqualFunc(f.pointer, path[:len(f.pointer)], func(token string, s tree.Step) bool {
		if s.Index < 0 {
			return token == s.Key
		}
		return !strict || token == strconv.Itoa(s.Index)
	})
}

// match is how far a fragment follows the path to a built node.
type match struct {
	key, value tree.Node
	depth      int
	inList     bool
	likeness   // of the innermost item on the way, or of the scalar at its end
}

// likeness counts the scalars of a written node that a built one has too, and those that it lacks.
type likeness struct{ same, different int }

func (a likeness) beats(b likeness) bool {
	return a.different < b.different || a.different == b.different && a.same > b.same
}

// locate finds the node that a built one was made from: the one that has its path and is most like it.
func (o *Object) locate(n tree.Node) (tree.Node, bool) {
	path, isKey := n.Path()
	built := []tree.Node{o.Doc.Root()}
	for i, step := range path {
		built = append(built, built[i].At(step))
	}
	best := match{depth: -1}
	for _, f := range o.all {
		if !f.value.Exists() || !f.leadsTo(path, false) {
			continue
		}
		m := f.follow(path, built)
		// A patch repeats the name and the keys on the way to its change, which are still the resource's.
		repeated := f.Piece == o.Resource && !m.inList && (m.value.Len() > 0 || len(path) == 0 || path[0].Key != "spec")
		if m.depth > best.depth || m.depth == best.depth && (repeated || m.beats(best.likeness)) {
			best = m
		}
	}
	exact := best.depth == len(path) && best.different == 0
	switch {
	case best.depth < 0:
		return o.all[0].Node, false
	case best.key.Exists() && (isKey || best.depth < len(path)):
		return best.key, exact
	}
	return best.value, exact
}

func (f fragment) follow(path []tree.Step, built []tree.Node) match {
	m := match{value: f.value, depth: len(f.pointer)}
	if f.operation.Exists() {
		m.key = f.operation.Key("value")
		m.inList = slices.ContainsFunc(path[:m.depth], func(s tree.Step) bool { return s.Index >= 0 })
		if m.inList {
			if m.likeness = compare(f.value, built[m.depth]); !related(f.value, built[m.depth], m.likeness) {
				return match{depth: -1}
			}
		}
	}
	for ; m.depth < len(path); m.depth++ {
		step, next := path[m.depth], m
		if step.Index < 0 {
			next.key, next.value = m.value.Entry(step.Key)
		} else {
			next.key, next.inList = tree.Node{}, true
			next.value, next.likeness = mostAlike(m.value, built[m.depth+1], step.Index)
		}
		if !next.value.Exists() {
			return m
		}
		m = next
	}
	if m.value.Len() == 0 && m.value.Text() != built[m.depth].Text() {
		m.different++
	}
	return m
}

// mostAlike returns the item of a list that a built one most likely came from, if any.
func mostAlike(list, built tree.Node, index int) (best tree.Node, most likeness) {
	if item := list.Index(index); item.Exists() && item.Value().Equal(built.Value()) {
		return item, compare(item, built)
	}
	for _, item := range list.Items() {
		if like := compare(item, built); related(item, built, like) && (!best.Exists() || like.beats(most)) {
			best, most = item, like
		}
	}
	return best, most
}

// related reports whether an item may have become a built one. Containers and their like go by name.
func related(item, built tree.Node, like likeness) bool {
	if name := item.Get("name"); name.Exists() {
		return name.Text() == built.Get("name").Text()
	}
	return like.same >= like.different
}

func compare(written, built tree.Node) (like likeness) {
	add := func(more likeness) { like.same, like.different = like.same+more.same, like.different+more.different }
	for key, value := range written.Entries() {
		if key.Text() == "matchLabels" && built.Get("matchLabels").Exists() { // a label transformer may have given it other values
			like.same += compare(value, built.Get("matchLabels")).same
		} else {
			add(compare(value, built.Get(key.Text())))
		}
	}
	for i, item := range written.Items() {
		add(compare(item, built.Index(i)))
	}
	switch {
	case written.Len() > 0:
	case written.Str() == built.Str():
		like.same++
	default:
		like.different++
	}
	return like
}
