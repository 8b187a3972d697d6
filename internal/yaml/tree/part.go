package tree

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/parallel"
)

// Part is what is parsed at one time: a document, or an item of a long List. Items that share an anchor are one part.
// The root of an item's tree is the item in JSON, and in YAML a list that holds it.
type Part struct {
	diag.Span
	list  *outline // nil for a whole document
	index int      // of its first item
}

// outline is a List without its items, which it takes for an empty list.
type outline struct {
	Doc
	items []diag.Span
}

// longList is the size from which a List is worth several goroutines.
const longList = 64 << 10

// Parts is Split, with the items of each long List in its place.
func Parts(src *diag.Source) []Part { return partsFrom(src, longList) }

func partsFrom(src *diag.Source, size int) []Part {
	whole := src.Span(0, len(src.Text))
	isJSON := len(src.Text) > size && StartsAsJSON(src.Text)
	if isJSON { // Split would first go through all of it
		if items := cutList(whole); items != nil {
			return items
		}
	}
	documents := Split(src)
	parts := make([]Part, 0, len(documents))
	for _, at := range documents {
		var items []Part
		if at.End-at.Start > size && (!isJSON || at != whole) {
			items = cutList(at)
		}
		if items == nil {
			parts = append(parts, Part{Span: at})
		} else if len(documents) == 1 {
			return items
		}
		parts = append(parts, items...)
	}
	return parts
}

// cutList returns the items of a List, or nil if the document is none or must be read whole.
func cutList(at diag.Span) []Part {
	list := new(outline)
	if _, ok := list.read(withoutNextMark(at)); !ok || !list.isPlainList() {
		return nil
	}
	parts := make([]Part, len(list.items))
	for i, item := range list.items {
		parts[i] = Part{item, list, i}
	}
	if !list.JSON {
		parts = joinAliased(parts)
	}
	if len(parts) < 2 || len(list.Text) <= limit.FullYAMLBytes && isMiscut(parts) {
		return nil
	}
	return parts
}

// isPlainList reports whether all that there is to say of the document is in its items. The List may have lost its end,
// where kubectl writes the kind.
func (o *outline) isPlainList() bool {
	root := o.Root()
	if _, count := root.find("items"); count != 1 || len(o.items) == 0 || o.merges || len(o.badNodes()) > 0 {
		return false
	}
	kind := root.Get("kind").Str()
	return strings.HasSuffix(kind, "List") || kind == "" && root.Get("apiVersion").Str() == "v1" && Mentions(o.Text, directive) == 0
}

// isMiscut reports whether a List may be sound though some item by itself is not. yaml.v3 lets a quoted text go on at
// the margin, and reads as YAML what is not quite JSON. It takes no larger List, so none is worth the question.
func isMiscut(parts []Part) bool {
	list := parts[0].list
	const run = 64
	broken := make([]bool, len(parts))
	parallel.Each((len(parts)+run-1)/run, func(n int) {
		var doc Doc
		for i := n * run; i < min((n+1)*run, len(parts)); i++ {
			broken[i] = doc.ParsePart(parts[i]) != nil || doc.JSON != list.JSON
		}
	})
	first := slices.Index(broken, true)
	if first < 0 || list.JSON {
		return first >= 0
	}
	_, err := parseV3(itemsLine + parts[first].To(list.at).Text()) // it stops at a real fault
	return err == nil || unknownAnchor().MatchString(err.Error())
}

// itemsLine makes a document of the items of a block list.
const itemsLine = "items:\n"

// joinAliased makes one part of those from each anchor to its aliases.
func joinAliased(parts []Part) []Part {
	wanted := make([][]string, len(parts))
	parallel.Each(len(parts), func(i int) { wanted[i] = outerAliases(parts[i]) })
	if !slices.ContainsFunc(wanted, func(names []string) bool { return names != nil }) {
		return parts
	}
	var joined []Part
	anchors := map[string]int{} // where the last part with each starts
	for i, p := range parts {
		own := p.Span
		for _, name := range wanted[i] {
			for start, known := anchors[name]; known && start < p.Start; joined = joined[:len(joined)-1] {
				earlier := joined[len(joined)-1]
				p.Start, p.index = earlier.Start, earlier.index
			}
		}
		for _, name := range namesAfter(own.Text(), "&") {
			anchors[name] = own.Start
		}
		joined = append(joined, p)
	}
	return joined
}

// outerAliases returns all that may be an alias in an item, if one of those has no anchor there.
func outerAliases(p Part) []string {
	names := namesAfter(p.Text(), "*")
	if names == nil || p.End-p.Start > limit.FullYAMLBytes {
		return nil
	}
	var doc Doc
	doc.reset(p)
	if _, ok := doc.scan(); ok {
		return nil
	}
	if _, err := parseV3(doc.Text); err == nil || !unknownAnchor().MatchString(err.Error()) {
		return nil
	}
	return names
}

// namesAfter returns the names that a sign starts, as it does those of anchors. Some may be within scalars.
func namesAfter(text, sign string) (names []string) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	for {
		before, rest, found := strings.Cut(text, sign)
		if !found {
			return names
		}
		text = strings.TrimLeft(rest, letters)
		if name := rest[:len(rest)-len(text)]; name != "" && before != "" && strings.Contains(" \t\n[{,:?", before[len(before)-1:]) {
			names = append(names, name)
		}
	}
}

// Part returns what the document was parsed from.
func (d *Doc) Part() Part { return Part{d.at, d.list, d.index} }

// IsItem reports whether the document is only a part of a List.
func (d *Doc) IsItem() bool { return d != nil && d.list != nil }

// Whole returns the document, or the List of which it is an item. The tree of that has an empty list for its items.
func (d *Doc) Whole() *Doc {
	if d.IsItem() {
		return &d.list.Doc
	}
	return d
}

// EndsWhole reports whether no item comes after the document.
func (d *Doc) EndsWhole() bool {
	return !d.IsItem() || d.at.End == d.list.items[len(d.list.items)-1].End
}

// ListItems returns the items of a List that the document holds, be it the List or a part of it.
func (d *Doc) ListItems() []Node {
	switch root := d.Root(); {
	case !d.IsItem():
		return root.Get("items").List()
	case d.list.JSON:
		return []Node{root}
	default:
		return root.List()
	}
}

// WholePath is Path from the root of the Whole.
func (n Node) WholePath() []Step {
	steps, _ := n.Path()
	if !n.doc.IsItem() {
		return steps
	}
	item := Step{Index: n.doc.index}
	if !n.doc.list.JSON && len(steps) > 0 {
		item.Index, steps = item.Index+steps[0].Index, steps[1:]
	}
	return slices.Concat(Keys("items"), []Step{item}, steps)
}

// outerDepth counts the collections that are around the root.
func (d *Doc) outerDepth() int {
	switch {
	case !d.IsItem():
		return 0
	case d.list.JSON:
		return 2
	default:
		return 1
	}
}
