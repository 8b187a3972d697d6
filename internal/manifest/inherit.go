package manifest

import (
	"cmp"
	"slices"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// A workload of an operator has defaults: constraints that the operator adds, and those of a base that it inherits.
// Some hold only while the workload lacks a certain field, their slot. A compile that fills a slot restates them in it,
// and says so in its marks. Without those words, a slot that is there is the user's, who has meant to replace them.

// Default is a constraint that holds for a workload after a compile, though neither a rule nor its own fields give it.
type Default struct {
	*ir.Constraint
	flaw string // why it cannot be restated
}

// slot returns the keys, from the placement, of the field whose presence takes the defaults of a list away.
func (t *Template) slot(list ir.List) (keys []string, has bool) {
	field := t.Layout.Fields[list.Field()]
	if base := t.activeBase(); base != nil && field != nil && !slices.Contains(base.Adds, list.Field()) {
		if base.Whole {
			return nil, true
		}
		return field, true
	}
	for _, d := range t.Layout.Defaults {
		if n := len(d.UnlessGiven); n > 0 && len(field) >= n && slices.Equal(field[:n], d.UnlessGiven) {
			return d.UnlessGiven, true
		}
	}
	return nil, false
}

func (t *Template) activeBase() *kube.Base {
	if base := t.Layout.Base; base != nil && base.When.Allows(t.Get) {
		return base
	}
	return nil
}

// slotMates returns the lists that share a slot with one.
func (t *Template) slotMates(list ir.List) (mates []ir.List) {
	slot, has := t.slot(list)
	for other := range ir.Lists {
		if keys, too := t.slot(other); has && too && slices.Equal(keys, slot) {
			mates = append(mates, other)
		}
	}
	return mates
}

func (t *Template) slotItems(list ir.List) (items []Item) {
	for _, mate := range t.slotMates(list) {
		for _, item := range t.Items[mate] {
			items = append(append(items, item), item.Expressions...)
		}
	}
	return items
}

func (t *Template) slotIsEmpty(list ir.List) bool {
	slot, _ := t.slot(list)
	return t.Spec.Get(slot...).Kind() == tree.Null
}

// isRestated reports whether a compile has filled the slot of a list. In a build, a patch may have taken it over since.
func (t *Template) isRestated(list ir.List) bool {
	items := t.slotItems(list)
	i := slices.IndexFunc(items, func(item Item) bool { return item.KeepsDefaults })
	return i >= 0 && !slices.ContainsFunc(items, func(item Item) bool { return item.Mark == "" && item.Node.Span().Source != items[i].Text.Source })
}

// inherit adds the defaults to a workload whose own fields have been read.
func (t *Template) inherit(mark Mark) {
	if t.Only != nil || t.IsPatch || t.Layout.Base == nil && t.Layout.Defaults == nil {
		return
	}
	var holds [ir.Lists]bool // if a compile has no say here, what it has restated is among the workload's own
	for list := range ir.Lists {
		_, hasSlot := t.slot(list)
		t.KeepsDefaults[list] = hasSlot && (t.slotIsEmpty(list) || t.isRestated(list))
		holds[list] = !hasSlot || t.slotIsEmpty(list) || mark != "" && t.KeepsDefaults[list]
	}
	inherited := t.readBase(mark)
	t.Defaults = xslices.Filter(inherited, func(d Default) bool { return holds[d.List()] })
	for _, d := range t.Layout.Defaults {
		c := t.operatorDefault(d)
		switch {
		case c == nil:
		case d.UnlessGiven != nil && !holds[c.List()]:
			inherited = append(inherited, Default{Constraint: c})
		case d.UnlessGiven != nil:
			t.Defaults = append(t.Defaults, Default{Constraint: c})
		case !t.replacesSpread(c, d):
			t.Constraints = append(t.Constraints, c)
		}
	}
	for _, d := range inherited {
		if slot, _ := t.slot(d.List()); !t.KeepsDefaults[d.List()] && !holds[d.List()] {
			t.Patch.Key(slot...).KeepIfEmpty()
			t.Displacing = append(slices.Clip(t.Displacing), slot)
		}
	}
	t.keepFirstTerms()
	t.Constraints = append(t.Constraints, xslices.Map(t.Defaults, func(d Default) *ir.Constraint { return d.Constraint })...)
}

func (t *Template) readBase(mark Mark) (inherited []Default) {
	layout := t.activeBase()
	if layout == nil || layout.IsLinked() && t.base == nil {
		return nil
	}
	base := &Template{Workload: &ir.Workload{Kind: t.Kind, Layout: &kube.Layout{Fields: t.Layout.Fields}}, Object: t.Object, Spec: t.Get(layout.Placement)}
	if t.base == nil || t.base.isFixed {
		mark = ""
	}
	base.ReadFields(mark) // its faults are reported where it stands
	for _, c := range base.Constraints {
		d := Default{Constraint: c}
		for _, item := range base.Items[c.List()] {
			if !item.Stale && (item.Constraint == c || c.List() == ir.RequiredNodeAffinity) {
				d.flaw = cmp.Or(d.flaw, base.whyNotRestated(c.List(), item))
			}
		}
		inherited = append(inherited, d)
	}
	return inherited
}

func (t *Template) whyNotRestated(list ir.List, item Item) string {
	switch c, flaw := t.ReadExactly(list, item.Node); {
	case flaw != "":
		return flaw
	case item.Node.Get("matchFields").Len()+item.Node.Get("preference", "matchFields").Len() > 0:
		return "it has matchFields"
	case c.Toleration == nil && len(c.Selector) == 0:
		return "it selects nothing"
	}
	return ""
}

// operatorDefault returns nil if the operator adds no such constraint to this workload.
func (t *Template) operatorDefault(d kube.Default) *ir.Constraint {
	key := d.Key.Eval(t.Get)
	if key == "" || !d.When.Allows(t.Get) {
		return nil
	}
	c := &ir.Constraint{Origin: &ir.Origin{At: t.At, Operator: t.Kind.Operator.Name}, Relation: d.Relation, Preferred: !d.Required.IsTrue(t.Get)}
	if d.Relation == relation.NodeAffinity {
		c.Selector = selector.Of(selector.Exists(key))
		if values := t.Get(d.Values).List(); len(values) > 0 {
			c.Selector = selector.Of(selector.In(key, xslices.Map(values, tree.Node.Text)...))
		}
		return c
	}
	pods := t.labelTerm(d.Selects)
	if pods == nil {
		return nil
	}
	c.TopologyKey, c.Selector = key, selector.Set{pods}
	if d.Relation == relation.Spread {
		c.MaxSkew = 1
	} else if c.Preferred {
		c.Weight = d.Weight
	}
	return c
}

// replacesSpread reports whether the workload has a spread constraint that takes the place of an operator's.
func (t *Template) replacesSpread(c *ir.Constraint, d kube.Default) (replaces bool) {
	for _, item := range t.Items[ir.SpreadConstraints] {
		if own := item.Constraint; own != nil && ReplacesDefault(own, c) {
			replaces = true
			if item.Node.Get("labelSelector").Kind() == tree.Null {
				own.Selector = c.Selector
			} else if d.Narrows {
				own.Selector = narrowed(own.Selector, c.Selector[0], item.Node.Get("labelSelector", "matchLabels"))
			}
		}
	}
	return replaces
}

// narrowed returns a selector with the operator's labels merged into its matchLabels.
func narrowed(own selector.Set, operators selector.Term, matchLabels tree.Node) selector.Set {
	both, _ := own.And(selector.Set{xslices.Filter(operators, func(r selector.Req) bool { return !matchLabels.Get(r.Key).Exists() })})
	return both
}

// ReplacesDefault reports whether another constraint is a spread that an operator adds only while there is none like c.
func ReplacesDefault(c, other *ir.Constraint) bool {
	return other.Operator != "" && other.Relation.IsSpread() && c.Relation.IsSpread() && c.TopologyKey == other.TopologyKey
}

// keepFirstTerms cuts the required node terms down to what Rook makes of those of an OSD and of its base.
func (t *Template) keepFirstTerms() {
	t.LostTerms = nil
	own := slices.IndexFunc(t.Constraints, func(c *ir.Constraint) bool { return c.List() == ir.RequiredNodeAffinity })
	inherited := t.joinedTerms()
	if own < 0 || inherited == nil {
		return
	}
	for _, c := range []**ir.Constraint{&t.Constraints[own], &inherited.Constraint} {
		if len((*c).Selector) > 1 {
			t.LostTerms, *c = append(t.LostTerms, *c), (*c).WithSelector((*c).Selector[:1])
		}
	}
}

// joinedTerms returns the required node terms of a base, if only the first of them is joined with the workload's first.
func (t *Template) joinedTerms() *Default {
	i := slices.IndexFunc(t.Defaults, func(d Default) bool { return d.List() == ir.RequiredNodeAffinity })
	if i < 0 || t.Layout.Base == nil || !t.Layout.Base.FirstTerms {
		return nil
	}
	return &t.Defaults[i]
}

// KeepsOneTerm reports whether the operator drops all of the workload's required node terms but the first.
func (t *Template) KeepsOneTerm() bool {
	return t.joinedTerms() != nil || t.Only != nil && t.Only.OneTerm
}

// Restated returns the defaults that must be written along with some rules, since those fill their slots.
func (t *Template) Restated(rules []*ir.Rule) []*ir.Constraint {
	if t.Only != nil {
		return t.Only.Restated
	}
	var restated []*ir.Constraint
	for _, d := range t.Defaults {
		mates := t.slotMates(d.List())
		if slices.ContainsFunc(rules, func(r *ir.Rule) bool { return slices.Contains(mates, r.List()) }) || t.slotStays(d.List()) {
			restated = append(restated, d.Constraint)
		}
	}
	return restated
}

// slotStays reports whether the slot of a list holds more than this compile's items.
func (t *Template) slotStays(list ir.List) bool {
	slot, has := t.slot(list)
	return slices.ContainsFunc(t.slotItems(list), func(item Item) bool { return item.Constraint != nil }) || has && slot == nil && len(otherKeys(t.Spec)) > 0
}

// otherKeys returns those of a pod template that have nothing to do with placement.
func otherKeys(template tree.Node) (keys []tree.Node) {
	for key, value := range template.Entries() {
		if !isPlacementKey(key.Text()) && value.Kind() != tree.Null {
			keys = append(keys, key)
		}
	}
	return keys
}

// Inherits reports whether the workload gets all of its rules through its base, and so needs no placement of its own.
func (t *Template) Inherits(rules []*ir.Rule, program *ir.Program) bool {
	if t.base == nil || t.base.isFixed || t.Only != nil || !t.KeepsDefaults[ir.Tolerations] || t.slotStays(ir.Tolerations) {
		return false
	}
	ofBase := program.Matching(t.Whole)
	return !slices.ContainsFunc(rules, func(r *ir.Rule) bool {
		return !slices.Contains(ofBase, r) || r.Self != nil && !r.PicksWhole(t.Workload)
	})
}

// LacksBase reports whether the workload would inherit from an object that is not among the inputs.
func (t *Template) LacksBase() bool {
	return t.Only == nil && t.base == nil && t.KeepsDefaults[ir.Tolerations] && t.Layout.Base.IsLinked()
}
