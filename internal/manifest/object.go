// Package manifest finds the workloads in a document, and reads what they say about placement.
package manifest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/arena"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Object is one Kubernetes object in a document. Like its nodes, it lives only as long as the parsed document.
type Object struct {
	Node             tree.Node
	Patch            *edit.Patch // the changes to it, within the document's
	APIVersion, Kind string
	Name, Namespace  string // as written
	IsKnown          bool   // sclc knows its kind, and so all of its placement
	IsEmbedded       bool   // it is text within another; see Embedded
	Templates        []*Template
}

func (o *Object) Group() string { return groupOf(o.APIVersion) }

func groupOf(apiVersion string) string {
	return apiVersion[:max(strings.IndexByte(apiVersion, '/'), 0)]
}

// Is reports whether the object is of a kind, in any version.
func (o *Object) Is(group, kind string) bool { return o.Kind == kind && o.Group() == group }

// NameSpan returns the place that findings about the whole object point at.
func (o *Object) NameSpan() diag.Span {
	if name := o.Node.Get("metadata", "name"); name.Exists() {
		return name.Span()
	}
	return o.Node.Key("kind").Span()
}

// Fetched reports whether the object came from a cluster.
func (o *Object) Fetched() bool { return o.Node.Get("metadata", "uid").Str() != "" }

type Reader struct {
	tree.Decoder
	Kinds     []*kube.Kind // that the user has added
	Namespace string       // of objects that name none
	Links     *Links
	Selects   func(*ir.Workload) bool // whether the rules are for a workload; nil if they are for all
	NameKey   string                  // the label that a bare name stands for
	readsHeir bool                    // for its base, which it must not read in turn

	// Where it allocates, if not on the heap.
	ObjectsIn   *arena.Of[Object]
	TemplatesIn *arena.Of[Template]

	Warnings     diag.List      // mistakes that keep the rules from a workload, but do not stop the reading
	UnknownKinds []*ir.Workload // pod templates in custom resources of no known kind
}

// podlessKinds are those, by group, that make no pods and yet bear on where pods run, or on how many do.
var podlessKinds = map[string][]string{
	"":                  {"Namespace", "PersistentVolumeClaim", "PersistentVolume", "ResourceQuota", "LimitRange"},
	"policy":            {"PodDisruptionBudget"},
	"autoscaling":       {"HorizontalPodAutoscaler"},
	"keda.sh":           {"ScaledObject"},
	"storage.k8s.io":    {"StorageClass"},
	"scheduling.k8s.io": {"PriorityClass"},
	"node.k8s.io":       {"RuntimeClass"},
}

// Concerns reports whether sclc has anything to read in the objects of a kind.
func (r *Reader) Concerns(apiVersion, kind string) bool {
	group := groupOf(apiVersion)
	return r.knows(group, kind) || group == kuscia.Group || slices.Contains(podlessKinds[group], kind)
}

// Objects returns the objects in a document, a List's items in place of the List.
func (r *Reader) Objects(root tree.Node, patch *edit.Patch) []*Object {
	if doc := root.Doc(); doc.IsItem() && root == doc.Root() {
		return r.declare(root, patch, r.listed(doc, patch))
	}
	if kuscia.IsTemplateList(root) {
		o := &Object{Node: root, Patch: patch, IsKnown: true}
		for i, item := range root.Items() {
			if r.Expect(item, "a deploy template", tree.Map) {
				siteFinder{Reader: r, object: o, kind: kuscia.TemplateList, Site: &kuscia.TemplateList.Sites[0]}.readWorkload(cursor{node: root, patch: patch}.into(item, patch.Index(i), ""))
			}
		}
		return []*Object{o}
	}
	return r.declare(root, patch, r.objects(nil, root, patch, "", ""))
}

// IsListed reports whether a document is an item of a List that has its kind.
func IsListed(doc *tree.Doc) bool { return doc.IsItem() && doc.Whole().Root().Get("kind").Str() != "" }

// TypeOf returns the apiVersion and the kind of a document's root, or of one of its items if it is a part of a List.
func TypeOf(n tree.Node) (apiVersion, kind string) {
	if kind = n.Get("kind").Str(); kind == "" && IsListed(n.Doc()) {
		n = n.Doc().Whole().Root()
		kind = strings.TrimSuffix(n.Get("kind").Str(), "List")
	}
	return n.Get("apiVersion").Str(), kind
}

// listed returns the objects in a part of a List.
func (r *Reader) listed(doc *tree.Doc, patch *edit.Patch) (found []*Object) {
	if !IsListed(doc) {
		return nil
	}
	for i, item := range doc.ListItems() {
		own := patch
		if item != doc.Root() {
			own = patch.Index(i)
		}
		apiVersion, kind := TypeOf(item)
		found = r.objects(found, item, own, apiVersion, kind)
	}
	return found
}

func (r *Reader) objects(found []*Object, n tree.Node, patch *edit.Patch, apiVersion, kind string) []*Object {
	if own := n.Get("kind").Str(); own != "" {
		apiVersion, kind = n.Get("apiVersion").Str(), own
	}
	if kind == "" || n.Kind() != tree.Map {
		r.suspectObject(n, n.Get("apiVersion").Str(), "")
		return found
	}
	if itemKind, isList := strings.CutSuffix(kind, "List"); isList && n.Get("items").Kind() == tree.List {
		for i, item := range r.Child(n, "items", tree.List).Items() { // the API's own lists leave kinds out of their items
			found = r.objects(found, item, patch.Key("items").Index(i), apiVersion, itemKind)
		}
		return found
	}
	meta := n.Get("metadata")
	o := r.ObjectsIn.New()
	*o = Object{Node: n, Patch: patch, APIVersion: apiVersion, Kind: kind, Name: meta.Get("name").Str(), Namespace: meta.Get("namespace").Str()}
	k, linked := r.kindOf(o)
	if k == nil || apiVersion == "" {
		r.suspectObject(n, apiVersion, kind)
		return append(found, o)
	}
	r.Child(n, "kind", tree.String) // a second one is the sign of a forgotten "---"
	r.Child(n, "metadata", tree.Map)
	o.IsKnown = true
	faults := len(r.Faults)
	for i, site := range k.Sites {
		siteFinder{r, o, k, &k.Sites[i], linked}.walk(cursor{node: n, above: n, patch: patch}, site.Path)
	}
	if len(r.Faults) == faults {
		r.suspectPaths(o, k)
	}
	if k.Operator != nil {
		r.link(o)
	}
	return append(found, o)
}

type siteFinder struct {
	*Reader
	object *Object
	kind   *kube.Kind
	*kube.Site
	linked tree.Node
}

type cursor struct {
	node, parent tree.Node
	item         tree.Node // the last of a list on the way
	above        tree.Node // the last node that is there
	missing      []string  // the keys from that to the node
	patch        *edit.Patch
	part         string // the name of the site, in a kind that has several
}

func (c cursor) into(n tree.Node, patch *edit.Patch, part string) cursor {
	return cursor{node: n, parent: c.node, item: c.item, above: n, patch: patch, part: cmp.Or(part, c.part)}
}

// under is into for the value of a key, which need not be there.
func (c cursor) under(key string, n tree.Node, patch *edit.Patch, part string) cursor {
	next := c.into(n, patch, part)
	if !n.Exists() {
		next.above, next.missing = c.above, append(slices.Clip(c.missing), key)
	}
	return next
}

// walk follows the rest of a path, and reads the workload at each of its ends.
func (f siteFinder) walk(at cursor, path string) {
	if path == "" {
		f.readWorkload(at)
		return
	}
	key, rest, _ := strings.Cut(path, ".")
	into := func(key string, want tree.Kind, part string) cursor {
		return at.under(key, f.Child(at.node, key, want), at.patch.Key(key), part)
	}
	namesPart := strings.HasSuffix(key, "Spec") || strings.HasSuffix(key, "Template") && rest == "" // as headGroupSpec and leaderTemplate do
	switch key, each := strings.CutSuffix(key, "[]"); {
	case key == "*":
		for name := range at.node.Entries() {
			f.walk(into(name.Text(), tree.Map, name.Text()), rest)
		}
	case each:
		list := into(key, tree.List, "")
		for i, item := range list.node.Items() {
			if f.Expect(item, "an item of "+key, tree.Map) {
				next := list.into(item, list.patch.Index(i), partName(item, i))
				next.item = item
				f.walk(next, rest)
			}
		}
	case namesPart && len(f.kind.Sites) > 1 && f.Part == "":
		f.walk(into(key, tree.Map, key), rest)
	default:
		f.walk(into(key, tree.Map, ""), rest)
	}
}

func partName(item tree.Node, i int) string {
	return cmp.Or(item.Get("name").Str(), item.Get("groupName").Str(), item.Get("domainID").Str(), "#"+strconv.Itoa(i+1))
}
