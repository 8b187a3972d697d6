package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// linking are the kinds whose pods depend on another object.
var linking = xslices.Filter(knownKinds, func(k *kube.Kind) bool { return k.Link != nil })

// MayLink reports whether a text may hold an object that Links would keep.
func MayLink(text string) bool {
	return slices.ContainsFunc(linkGroups, func(group string) bool { return strings.Contains(text, group) }) &&
		slices.ContainsFunc(linking, func(k *kube.Kind) bool { return strings.Contains(text, k.Link.Kind) })
}

var linkGroups = xslices.Unique(xslices.Map(linking, func(k *kube.Kind) string { return k.Link.Group }))

// Links finds, among objects that are deployed together, those that have a say in each other's pods. The nil Links
// has none. Once all have been added, it is safe for concurrent use.
type Links struct {
	targets map[linkKey][]tree.Node
	heirs   map[linkKey][]tree.Node // that inherit placement from their target
}

type linkKey struct {
	*kube.Link
	key string
}

// NewLinks takes the roots of some documents, which must stay alive.
func NewLinks(roots []tree.Node) *Links {
	if len(roots) == 0 {
		return nil
	}
	l := &Links{targets: map[linkKey][]tree.Node{}, heirs: map[linkKey][]tree.Node{}}
	for _, root := range roots {
		l.add(root)
	}
	return l
}

func (l *Links) add(n tree.Node) {
	name, group := n.Get("kind").Str(), groupOf(n.Get("apiVersion").Str())
	if strings.HasSuffix(name, "List") {
		for _, item := range n.Get("items").Items() {
			l.add(item)
		}
	}
	keep := func(in map[linkKey][]tree.Node, link *kube.Link, key kube.Expr) {
		if id, ok := keyOf(link, key, n); ok {
			n.Value() // which reads what the scanner has left for later, so that no two goroutines do
			in[id] = append(in[id], n)
		}
	}
	for _, k := range linking {
		if k.Link.Kind == name && k.Link.Group == group {
			keep(l.targets, k.Link, k.Link.OtherKey)
		}
		if isNamed(k, group, name) && slices.ContainsFunc(k.Sites, inheritsFromLink) {
			keep(l.heirs, k.Link, k.Link.Key)
		}
	}
}

func inheritsFromLink(s kube.Site) bool {
	return s.Base != nil && s.Base.Placement.From == kube.AtLinked
}

func keyOf(link *kube.Link, key kube.Expr, object tree.Node) (linkKey, bool) {
	value := key.Eval(func(p kube.Path) tree.Node { return object.Get(p.Keys...) })
	return linkKey{link, value}, value != "" || !key.IsSet()
}

// target returns the object that a link names. Of several, such as one for each environment, it takes the nearest.
func (l *Links) target(link *kube.Link, object tree.Node) (nearest tree.Node) {
	if l == nil || link == nil {
		return nearest
	}
	id, _ := keyOf(link, link.Key, object)
	best := -1
	for _, candidate := range l.targets[id] {
		if near := nearness(object, candidate); near > best {
			nearest, best = candidate, near
		}
	}
	return nearest
}

// nearness is negative for objects in different namespaces. Otherwise it grows with the part that their paths share.
func nearness(a, b tree.Node) (near int) {
	if x, y := a.Get("metadata", "namespace").Str(), b.Get("metadata", "namespace").Str(); x == y {
		near++
	} else if cmp.Or(x, y) != cmp.Or(y, x) {
		return -1
	}
	x, y := strings.Split(a.Span().File(), "/"), strings.Split(b.Span().File(), "/")
	for i := 0; i < min(len(x), len(y)) && x[i] == y[i]; i++ {
		near += 2
	}
	return near
}

// heirsOf returns the objects that inherit placement from one.
func (l *Links) heirsOf(o *Object) (heirs []tree.Node) {
	if l == nil {
		return nil
	}
	for _, k := range linking {
		if k.Link.Kind != o.Kind || k.Link.Group != o.Group() {
			continue
		}
		id, _ := keyOf(k.Link, k.Link.OtherKey, o.Node)
		heirs = append(heirs, xslices.Filter(l.heirs[id], func(heir tree.Node) bool { return l.target(k.Link, heir).Span() == o.Node.Span() })...)
	}
	return heirs
}

// link gives each workload of an object the template in another that it inherits from, or those that inherit from it.
func (r *Reader) link(o *Object) {
	for _, t := range o.Templates {
		if base := t.Layout.Base; base != nil && base.Placement.From == kube.AtLinked && t.linked.Exists() && !r.readsHeir {
			others := r.readLinked(t.linked, false)
			if i := slices.IndexFunc(others, func(other *Template) bool { return other.isBaseOf(t) }); i >= 0 {
				t.base, t.Whole = others[i], others[i].Workload
				t.base.isFixed = r.Selects != nil && !r.Selects(t.Whole)
			}
		}
	}
	for _, n := range r.Links.heirsOf(o) {
		for _, heir := range r.readLinked(n, true) {
			for _, t := range xslices.Filter(o.Templates, func(t *Template) bool { return t.isBaseOf(heir) }) {
				heir.Whole, t.Heirs = t.Workload, append(t.Heirs, heir.Workload)
			}
		}
	}
}

// readLinked leaves an object's faults to the reading of its own document.
func (r *Reader) readLinked(object tree.Node, isHeir bool) (all []*Template) {
	reader := Reader{Kinds: r.Kinds, Namespace: r.Namespace, Links: r.Links, readsHeir: isHeir}
	for _, o := range reader.objects(nil, object, &edit.Patch{}, "", "") {
		all = append(all, o.Templates...)
	}
	return all
}

func (t *Template) isBaseOf(heir *Template) bool {
	return heir.Layout.Base != nil && slices.Equal(t.SpecPath(t.Object.Node), tree.Keys(heir.Layout.Base.Placement.Keys...))
}
