// Package manifest finds the workloads in a document, and reads what they say about placement.
package manifest

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/xslices"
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
	Templates        []*Template
}

func (o *Object) Group() string { return groupOf(o.APIVersion) }

func groupOf(apiVersion string) string {
	return apiVersion[:max(strings.IndexByte(apiVersion, '/'), 0)]
}

// Fetched reports whether the object came from a cluster.
func (o *Object) Fetched() bool { return o.Node.Get("metadata", "uid").Str() != "" }

type Reader struct {
	tree.Decoder
	Kinds     []*kube.Kind // that the user has added
	Namespace string       // of objects that name none

	Warnings     diag.List      // mistakes that keep the rules from a workload, but do not stop the reading
	UnknownKinds []*ir.Workload // pod templates in custom resources of no known kind
}

// Concerns reports whether sclc has anything to read in the objects of a kind.
func (r *Reader) Concerns(apiVersion, kind string) bool {
	group := groupOf(apiVersion)
	return cmp.Or(findKind(r.Kinds, group, kind), findKind(knownKinds, group, kind)) != nil || group == kuscia.Group || group == "" && kind == "Namespace"
}

// Objects returns the objects in a document, a List's items in place of the List.
func (r *Reader) Objects(root tree.Node, patch *edit.Patch) []*Object {
	if kuscia.IsTemplateList(root) {
		o := &Object{Node: root, Patch: patch}
		for i, item := range root.Items() {
			if r.Expect(item, "a deploy template", tree.Map) {
				siteFinder{r, o, kuscia.TemplateList, kuscia.TemplateList.Sites[0].Layout}.readWorkload(cursor{node: root, patch: patch}.into(item, patch.Index(i), ""))
			}
		}
		return []*Object{o}
	}
	return r.objects(nil, root, patch, "", "")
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
	o := &Object{Node: n, Patch: patch, APIVersion: apiVersion, Kind: kind, Name: meta.Get("name").Str(), Namespace: meta.Get("namespace").Str()}
	group := o.Group()
	k := cmp.Or(findKind(r.Kinds, group, kind), findKind(knownKinds, group, kind))
	if k == nil || apiVersion == "" {
		r.suspectObject(n, apiVersion, kind)
		return append(found, o)
	}
	r.Child(n, "kind", tree.String) // a second one is the sign of a forgotten "---"
	r.Child(n, "metadata", tree.Map)
	for _, site := range k.Sites {
		siteFinder{r, o, k, site.Layout}.walk(cursor{node: n, patch: patch}, site.Path)
	}
	if k.Groups == nil && len(o.Templates) == 0 {
		paths := xslices.Map(k.Sites, func(site kube.Site) string { return site.Path })
		r.suspect(n.Get("kind"), "check the path given to --template-path", "this %s has no pod template at %s, so no rule applies to it", kind, strings.Join(paths, " or "))
	}
	return append(found, o)
}

type siteFinder struct {
	*Reader
	object *Object
	kind   *kube.Kind
	layout *kube.Layout
}

type cursor struct {
	node, parent       tree.Node
	patch, parentPatch *edit.Patch
	part               string // the name of the site, in a kind that has several
}

func (c cursor) into(n tree.Node, patch *edit.Patch, part string) cursor {
	return cursor{node: n, parent: c.node, patch: patch, parentPatch: c.patch, part: cmp.Or(part, c.part)}
}

// walk follows the rest of a path, and reads the workload at each of its ends.
func (f siteFinder) walk(at cursor, path string) {
	if path == "" {
		f.readWorkload(at)
		return
	}
	key, rest, _ := strings.Cut(path, ".")
	into := func(key string, want tree.Kind, part string) cursor {
		return at.into(f.Child(at.node, key, want), at.patch.Key(key), part)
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
				f.walk(list.into(item, list.patch.Index(i), partName(item, i)), rest)
			}
		}
	case namesPart && len(f.kind.Sites) > 1:
		f.walk(into(key, tree.Map, key), rest)
	default:
		f.walk(into(key, tree.Map, ""), rest)
	}
}

func partName(item tree.Node, i int) string {
	return cmp.Or(item.Get("name").Str(), item.Get("groupName").Str(), item.Get("domainID").Str(), "#"+strconv.Itoa(i+1))
}
