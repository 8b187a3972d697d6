package manifest

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// linking are the kinds whose pods depend on another object.
var linking = xslices.Filter(knownKinds, func(k *kube.Kind) bool { return k.Link != nil })

// mayLink reports whether a text may hold an object that is the target of a link, or inherits from one.
func mayLink(text string) bool {
	// The kinds come first, since capitals are rare and so are searched for fast.
	return slices.ContainsFunc(linking, func(k *kube.Kind) bool { return strings.Contains(text, k.Link.Kind) }) &&
		slices.ContainsFunc(linkGroups, func(group string) bool { return strings.Contains(text, group) })
}

// mayLend reports whether a text may hold an object that is of another kind if it has a link.
func mayLend(text string) bool {
	return slices.ContainsFunc(linking, func(k *kube.Kind) bool { return k.Link.Required && strings.Contains(text, k.Name) })
}

var linkGroups = xslices.Unique(xslices.Map(linking, func(k *kube.Kind) string { return k.Link.Group }))

// Links finds, among objects that are deployed together, those that have a say in each other's pods. The nil Links
// has none. It is safe for concurrent use.
type Links struct {
	targets map[linkKey][]tree.Node
	heirs   map[diag.Span][]tree.Node // by the target that they inherit placement from
	lenders map[linkKey][]tree.Node   // that a required link may be from
}

// heir is an object that may inherit placement by a link.
type heir struct {
	tree.Node
	link *kube.Link
}

type linkKey struct {
	*kube.Link
	key, namespace string
}

// anyNamespace stands in a linkKey for all of them.
const anyNamespace = "*"

// FindLinks takes a function that parses those documents whose text passes a test. Their roots must stay alive.
func FindLinks(roots func(wanted func(text string) bool) []tree.Node) *Links {
	l := &Links{targets: map[linkKey][]tree.Node{}, heirs: map[diag.Span][]tree.Node{}, lenders: map[linkKey][]tree.Node{}}
	var heirs []heir
	hasRequired := false
	eachLinking(roots(mayLink), func(k *kube.Kind, n tree.Node, group, name string) {
		if id, hasKey := keyOf(k.Link, k.Link.OtherKey, n); hasKey && k.Link.Kind == name && k.Link.Group == group {
			keep(l.targets, id, n)
			hasRequired = hasRequired || k.Link.Required
		} else if isNamed(k, group, name) && slices.ContainsFunc(k.Sites, inheritsFromLink) {
			heirs = append(heirs, heir{n, k.Link})
		}
	})
	if len(l.targets) == 0 {
		return nil
	}
	if hasRequired {
		eachLinking(roots(mayLend), func(k *kube.Kind, n tree.Node, group, name string) {
			if id, _ := keyOf(k.Link, k.Link.Key, n); k.Link.Required && isNamed(k, group, name) && len(lookUp(l.targets, id)) > 0 {
				keep(l.lenders, id, n)
			}
		})
	}
	for _, h := range heirs {
		if target := l.target(h.link, h.Node); target.Exists() {
			l.heirs[target.Span()] = append(l.heirs[target.Span()], h.Node)
		}
	}
	return l
}

// eachLinking visits each object, those of a List too, with each kind that has a link.
func eachLinking(objects []tree.Node, visit func(k *kube.Kind, object tree.Node, group, name string)) {
	for _, n := range objects {
		name, group := n.Get("kind").Str(), groupOf(n.Get("apiVersion").Str())
		if strings.HasSuffix(name, "List") {
			eachLinking(n.Get("items").List(), visit)
		}
		for _, k := range linking {
			visit(k, n, group, name)
		}
	}
}

func keep(index map[linkKey][]tree.Node, id linkKey, object tree.Node) {
	for _, id := range []linkKey{id, id.in(anyNamespace)} {
		index[id] = append(index[id], object)
	}
}

// lookUp allows that an object which names no namespace may be in any.
func lookUp(index map[linkKey][]tree.Node, id linkKey) []tree.Node {
	if id.namespace == "" {
		return slices.Concat(index[id], index[id.in(anyNamespace)])
	}
	return slices.Concat(index[id], index[id.in("")])
}

func inheritsFromLink(s kube.Site) bool { return s.Base.IsLinked() }

// scopeOf serves the expressions whose paths all start AtObject.
func scopeOf(object tree.Node) kube.Scope {
	return func(p kube.Path) tree.Node { return object.Get(p.Keys...) }
}

func keyOf(link *kube.Link, key kube.Expr, object tree.Node) (linkKey, bool) {
	value := key.Eval(scopeOf(object))
	return linkKey{link, value, object.Get("metadata", "namespace").Str()}, value != "" || !key.IsSet()
}

func (k linkKey) in(namespace string) linkKey { return linkKey{k.Link, k.key, namespace} }

// target returns the object that a link names. Of several, such as one for each environment, it takes the nearest.
func (l *Links) target(link *kube.Link, object tree.Node) (nearest tree.Node) {
	if l == nil || link == nil {
		return nearest
	}
	id, _ := keyOf(link, link.Key, object)
	best := -1
	for _, candidate := range lookUp(l.targets, id) {
		near := Nearness(object.Span(), candidate.Span())
		isMeant := func(rival tree.Node) bool { return Nearness(rival.Span(), candidate.Span()) > near }
		if near > best && !slices.ContainsFunc(lookUp(l.lenders, id), isMeant) {
			nearest, best = candidate, near
		}
	}
	return nearest
}

// Nearness counts the folders that the files of two places share, and the file.
func Nearness(a, b diag.Span) (near int) {
	x, y := strings.Split(filepath.ToSlash(a.File()), "/"), strings.Split(filepath.ToSlash(b.File()), "/")
	for near < min(len(x), len(y)) && x[near] == y[near] {
		near++
	}
	return near
}

func (l *Links) heirsOf(object tree.Node) []tree.Node {
	if l == nil {
		return nil
	}
	return l.heirs[object.Span()]
}

// link gives each workload of an object the template in another that it inherits from, or those that inherit from it.
func (r *Reader) link(o *Object) {
	for _, t := range o.Templates {
		if t.Layout.Base.IsLinked() && t.linked.Exists() && !r.readsHeir {
			others := r.readLinked(t.linked, false)
			if i := slices.IndexFunc(others, func(other *Template) bool { return other.isBaseOf(t) }); i >= 0 {
				t.base, t.Whole = others[i], others[i].Workload
				t.base.isFixed = r.Selects != nil && !r.Selects(t.Whole)
			}
		}
	}
	heirs := r.Links.heirsOf(o.Node)
	if len(heirs) > limit.Heirs {
		r.Faults.Add(code.Limit.Error(o.Node.Key("kind").Span(), "more than %d objects inherit their placement from this %s", limit.Heirs, o.Kind).
			WithHelp("name only the files that are deployed together"))
		return
	}
	for _, n := range heirs {
		for _, h := range r.readLinked(n, true) {
			for _, t := range xslices.Filter(o.Templates, func(t *Template) bool { return t.isBaseOf(h) }) {
				h.Whole, t.Heirs = t.Workload, append(t.Heirs, h.Workload)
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

func (t *Template) isBaseOf(other *Template) bool {
	return other.Layout.Base != nil && slices.Equal(t.SpecPath(t.Object.Node), tree.Keys(other.Layout.Base.Placement.Keys...))
}
