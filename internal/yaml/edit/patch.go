// Package edit changes a document. A Patch says what is to change; Splice does it to the text, touching no
// other byte, Operations writes it as a JSON Patch, and Apply does it to the data. The first two must agree with Apply.
package edit

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/arena"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Patch is the changes at and below one node. Indexes count the items that the list had before.
// The zero Patch changes nothing.
type Patch struct {
	key      string
	index    int // -1 under a key
	children []*Patch
	few      [2]*Patch // room for the usual children
	memory   *arena.Of[Patch]

	add        []tree.Value
	comment    *rewording
	required   *tree.Value
	drop, keep bool

	// Set by Resolve.
	emptied bool        // dropped because all within it is
	set     *tree.Value // replaces a node that may not be dropped
}

type rewording struct{ old, text string }

// AllocateIn has an empty patch take those below it from an arena.
func (p *Patch) AllocateIn(memory *arena.Of[Patch]) { p.children, p.memory = p.few[:0], memory }

// Key returns the patch for what lies under the keys. Missing mappings are made as needed.
func (p *Patch) Key(path ...string) *Patch {
	for _, key := range path {
		p = p.child(key, -1)
	}
	return p
}

func (p *Patch) Index(i int) *Patch { return p.child("", i) }

// At returns the patch for what lies at the end of a path.
func (p *Patch) At(path []tree.Step) *Patch {
	for _, step := range path {
		p = p.child(step.Key, step.Index)
	}
	return p
}

// child finds or adds a child, and keeps them sorted. Items come in rising order, so a long list costs no more than its length.
func (p *Patch) child(key string, index int) *Patch {
	i, found := p.search(key, index)
	if !found {
		child := p.memory.New()
		child.key, child.index = key, index
		child.AllocateIn(p.memory)
		p.children = slices.Insert(p.children, i, child)
	}
	return p.children[i]
}

func (p *Patch) search(key string, index int) (int, bool) {
	if len(p.children) == 0 {
		return 0, false
	}
	return slices.BinarySearchFunc(p.children, tree.Step{Key: key, Index: index}, func(child *Patch, to tree.Step) int {
		if child.index == to.Index {
			return strings.Compare(child.key, to.Key)
		}
		return child.index - to.Index
	})
}

func (p *Patch) find(key string, index int) *Patch {
	if i, found := p.search(key, index); found {
		return p.children[i]
	}
	return nil
}

// Append adds items to a list. Like any value that a patch is given, they are not copied, and must not change once it is resolved.
func (p *Patch) Append(items ...tree.Value) {
	if p.add == nil {
		p.add = slices.Clip(items)
	} else {
		p.add = append(p.add, items...)
	}
}

// Set replaces the value under a key, which must not be a collection in block style. It is written in block style where it can be.
func (p *Patch) Set(v tree.Value) { p.set = &v }

// Drop removes the node, if it is there, and with it every key that this leaves empty.
func (p *Patch) Drop() { p.drop = true }

// KeepIfEmpty has the node stay, as {} or [], even if all within it is dropped.
func (p *Patch) KeepIfEmpty() *Patch {
	p.keep = true
	return p
}

// Require names an entry that the mapping must have if it has any. It comes with the first other entry, and goes with the last.
func (p *Patch) Require(entry tree.Value) { p.required = &entry }

// ReplaceComment replaces some words in the first of an item's comments that has them.
func (p *Patch) ReplaceComment(old, text string) { p.comment = &rewording{old, text} }

// IsEmpty reports whether the patch, after Resolve, changes nothing.
func (p *Patch) IsEmpty() bool {
	return !p.drop && p.set == nil && p.comment == nil && len(p.add) == 0 && len(p.children) == 0
}

// Resolve fits the patch to its node, and must come before any use of it. It reports a key that is
// there twice on the way to a change, since there is no telling which of the two to change.
func (p *Patch) Resolve(n tree.Node) (found diag.List) {
	p.KeepIfEmpty().resolve(n, &found)
	return found
}

func (p *Patch) resolve(n tree.Node, found *diag.List) {
	if p.drop {
		p.drop = n.Exists()
		p.children, p.add = nil, nil
		return
	}
	items, dropped := n.List(), 0
	p.children = slices.DeleteFunc(p.children, func(child *Patch) bool {
		if child.index >= 0 {
			child.KeepIfEmpty().resolve(items[child.index], found)
		} else {
			child.resolveEntry(n, found)
		}
		if child.drop {
			dropped++
		}
		return child.IsEmpty()
	})
	if p.required != nil && len(p.children) > 0 {
		switch entry := n.Get(p.required.Key); {
		case entry.Kind() == tree.Null && dropped < len(p.children):
			p.Key(p.required.Key).Set(*p.required)
		case dropped == len(p.children) && dropped == n.Len()-1 && entry.Value().Equal(*p.required):
			p.Key(p.required.Key).Drop()
			dropped++
		}
	}
	if dropped == 0 || dropped < len(p.children) || len(p.add) > 0 || dropped < n.Len() {
		return
	}
	p.emptied = true
	if p.keep {
		p.set = &tree.Value{Kind: n.Kind()}
	} else {
		p.drop = true
	}
}

func (p *Patch) resolveEntry(mapping tree.Node, found *diag.List) {
	// Dropping a key would bring back the one that a merge key offers.
	inherited, _ := mapping.MergedEntry(p.key)
	p.keep = p.keep || inherited.Exists()
	value := mapping.Get(p.key)
	p.resolve(value, found)
	if p.drop && inherited.Exists() {
		p.drop = false
		if value.Kind() != tree.Null {
			p.set = &tree.Value{}
		}
	}
	if !p.IsEmpty() && value.Exists() {
		if fault, twice := mapping.Duplicate(p.key); twice {
			found.Add(fault)
		}
	}
}

// retypes reports whether the patch fills an empty node of another kind, such as the {} that charts write for no tolerations.
func (p *Patch) retypes(n tree.Node) bool {
	return n.Len() == 0 && (len(p.add) > 0 && n.Kind() != tree.List || len(p.add) == 0 && n.Kind() != tree.Map && len(p.children) > 0) || n.Kind() == tree.Null
}

// makes reports whether v is surely the entry that Apply makes where there is none.
func (p *Patch) makes(v tree.Value) bool {
	switch {
	case p.set != nil || p.comment != nil || p.key != v.Key || v.Comment != "":
		return false
	case len(p.add) > 0:
		return len(p.children) == 0 && v.Kind == tree.List && len(v.Items) == len(p.add) && &v.Items[0] == &p.add[0]
	}
	return len(p.children) > 0 && v.Kind == tree.Map && slices.EqualFunc(p.children, v.Items, (*Patch).makes)
}

// Apply returns v as the patch leaves it. The result shares its lists with v and with the patch.
func (p *Patch) Apply(v tree.Value) tree.Value {
	if p.set != nil {
		return p.set.As(v.Key)
	}
	if p.comment != nil {
		v.Comment = strings.Replace(v.Comment, p.comment.old, p.comment.text, 1)
	}
	if len(p.add) == 0 && len(p.children) == 0 {
		return v
	}
	if len(v.Items) == 0 && len(p.children) == 0 {
		v.Kind, v.Items = tree.List, p.add
		return v
	}
	old := v
	v.Kind, v.Items = tree.Map, make([]tree.Value, 0, len(old.Items)+len(p.add)+len(p.children))
	if len(p.add) > 0 || p.children[0].index >= 0 {
		v.Kind = tree.List
	}
	for i, item := range old.Items {
		child := p.find("", i)
		if v.Kind == tree.Map {
			child = p.find(item.Key, -1)
		}
		if child == nil {
			v.Items = append(v.Items, item)
		} else if !child.drop {
			v.Items = append(v.Items, child.Apply(item))
		}
	}
	for _, child := range p.children {
		if child.index < 0 && old.IndexOf(child.key) < 0 {
			v.Items = append(v.Items, child.Apply(tree.Value{Key: child.key}))
		}
	}
	v.Items = append(v.Items, p.add...)
	return v
}
