// Package edit changes a document. A Patch says what is to change; Splice does it to the text, touching no
// other byte, Operations says it as a JSON Patch, and Apply does it to the data, which is the other two's meaning.
package edit

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Patch is the changes at and below one node. Indexes count the items that the list had before.
// The zero Patch changes nothing.
type Patch struct {
	key   string
	index int // -1 under a key
	kids  []*Patch
	only  [1]*Patch // holds kids while there is one, as there mostly is

	add        []tree.Value
	comment    string
	drop, keep bool

	// Set by Settle.
	emptied bool        // dropped because all within it is
	set     *tree.Value // stands in for what may not be dropped
}

// Key returns the patch for what lies under the keys. Missing mappings are made as needed.
func (p *Patch) Key(path ...string) *Patch {
	for _, key := range path {
		p = p.kid(key, -1)
	}
	return p
}

// Index returns the patch for an item of a list.
func (p *Patch) Index(i int) *Patch { return p.kid("", i) }

// kid keeps the kids in order. Items come in rising order, so a long list costs no more than its length.
func (p *Patch) kid(key string, index int) *Patch {
	i, found := p.search(key, index)
	if !found {
		if p.kids == nil {
			p.kids = p.only[:0]
		}
		p.kids = slices.Insert(p.kids, i, &Patch{key: key, index: index})
	}
	return p.kids[i]
}

func (p *Patch) search(key string, index int) (int, bool) {
	return slices.BinarySearchFunc(p.kids, key, func(kid *Patch, key string) int {
		if kid.index != index {
			return kid.index - index
		}
		return strings.Compare(kid.key, key)
	})
}

func (p *Patch) find(key string, index int) *Patch {
	if i, found := p.search(key, index); found {
		return p.kids[i]
	}
	return nil
}

// Append adds items to the end of a list.
func (p *Patch) Append(items ...tree.Value) {
	if p.add == nil {
		p.add = slices.Clip(items) // values are never changed, so workloads can share them
	} else {
		p.add = append(p.add, items...)
	}
}

// Drop removes the node, if it is there, and with it every key that this leaves empty.
func (p *Patch) Drop() { p.drop = true }

// Keep has the node stay, as {} or [], even if all within it is dropped.
func (p *Patch) Keep() *Patch {
	p.keep = true
	return p
}

// Recomment replaces the comment on the first line of an item.
func (p *Patch) Recomment(text string) { p.comment = text }

// IsEmpty reports whether a settled patch changes nothing.
func (p *Patch) IsEmpty() bool {
	return !p.drop && p.set == nil && p.comment == "" && len(p.add) == 0 && len(p.kids) == 0
}

// Settle fits the patch to its node, and must come before any use of it. It reports a key that is
// there twice on the way to a change, since there is no telling which of the two to change.
func (p *Patch) Settle(n tree.Node) (found diag.List) {
	p.Keep().settle(n, &found)
	return found
}

func (p *Patch) settle(n tree.Node, found *diag.List) {
	if p.drop {
		p.drop, p.kids, p.add = n.Exists(), nil, nil
		return
	}
	items, dropped := itemsOf(n), 0
	p.kids = slices.DeleteFunc(p.kids, func(kid *Patch) bool {
		if kid.index >= 0 {
			kid.Keep().settle(items[kid.index], found)
		} else {
			kid.settleEntry(n, found)
		}
		if kid.drop {
			dropped++
		}
		return kid.IsEmpty()
	})
	if dropped == 0 || dropped < len(p.kids) || len(p.add) > 0 || dropped < n.Len() {
		return
	}
	if p.emptied = true; p.keep {
		p.set = &tree.Value{Kind: n.Kind()}
	} else {
		p.drop = true
	}
}

func (p *Patch) settleEntry(mapping tree.Node, found *diag.List) {
	// Dropping a key would bring back the one that a merge key offers.
	inherited, _ := mapping.Inherited(p.key)
	p.keep = p.keep || inherited.Exists()
	value := mapping.Get(p.key)
	if p.settle(value, found); p.drop && inherited.Exists() {
		if p.drop = false; value.Kind() != tree.Null {
			p.set = &tree.Value{}
		}
	}
	if !p.IsEmpty() && value.Exists() {
		if fault, twice := mapping.Duplicate(p.key); twice {
			found.Add(fault)
		}
	}
}

func itemsOf(n tree.Node) (items []tree.Node) {
	for _, item := range n.Items() {
		items = append(items, item)
	}
	return items
}

// Apply returns v as the patch leaves it.
func (p *Patch) Apply(v tree.Value) tree.Value {
	if p.set != nil {
		return p.set.As(v.Key)
	}
	if p.comment != "" {
		v.Comment = p.comment
	}
	if len(p.add) == 0 && len(p.kids) == 0 {
		return v
	}
	if len(v.Items)+len(p.kids) == 0 {
		v.Kind, v.Items = tree.List, p.add
		return v
	}
	old := v
	v.Kind, v.Items = tree.Map, make([]tree.Value, 0, len(old.Items)+len(p.add)+len(p.kids))
	if len(p.add) > 0 || p.kids[0].index >= 0 {
		v.Kind = tree.List
	}
	for i, item := range old.Items {
		kid := p.find("", i)
		if v.Kind == tree.Map {
			kid = p.find(item.Key, -1)
		}
		if kid == nil {
			v.Items = append(v.Items, item)
		} else if !kid.drop {
			v.Items = append(v.Items, kid.Apply(item))
		}
	}
	for _, kid := range p.kids {
		if kid.index < 0 && old.IndexOf(kid.key) < 0 {
			v.Items = append(v.Items, kid.Apply(tree.Value{Key: kid.key}))
		}
	}
	v.Items = append(v.Items, p.add...)
	return v
}
