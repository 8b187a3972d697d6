// Package manifest finds the workloads in a document, and reads what they say about placement.
package manifest

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/ir"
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

// Group returns the object's API group.
func (o *Object) Group() string { return groupOf(o.APIVersion) }

func groupOf(apiVersion string) string {
	return apiVersion[:max(strings.IndexByte(apiVersion, '/'), 0)]
}

// Fetched reports whether the object came from a cluster.
func (o *Object) Fetched() bool { return o.Node.Get("metadata", "uid").Str() != "" }

// Reader finds objects and their pod templates.
type Reader struct {
	tree.Decoder
	Kinds     Kinds
	Namespace string // of objects that name none

	Warnings     diag.List      // slips that keep the rules from a workload, but do not stop the reading
	UnknownKinds []*ir.Workload // pod templates in custom resources of no known kind
}

// Objects returns the objects in a document, a List's items in place of the List.
func (r *Reader) Objects(root tree.Node, patch *edit.Patch) []*Object {
	if kuscia.IsTemplateList(root) {
		return r.templateList(root, patch)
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
	if k := r.Kinds.find(o.Group(), kind); k != nil && apiVersion != "" {
		r.Child(n, "kind", tree.String) // a second one is the mark of a forgotten "---"
		r.Child(n, "metadata", tree.Map)
		for _, path := range k.Templates {
			r.walk(o, k, place{node: n}, path)
		}
		if k.Groups == nil && len(o.Templates) == 0 {
			r.suspect(n.Get("kind"), "check the path given to --template-path", "this %s has no pod template at %s, so no rule applies to it", kind, strings.Join(k.Templates, " or "))
		}
	} else {
		r.suspectObject(n, apiVersion, kind)
	}
	return append(found, o)
}

// place is a node on the way to a pod template.
type place struct {
	node, parent tree.Node
	steps        []step
	part         string
}

// step is a key, or an index if the key is empty.
type step struct {
	key   string
	index int
}

func (p place) into(n tree.Node, s step, part string) place {
	if part == "" {
		part = p.part
	}
	return place{node: n, parent: p.node, steps: append(slices.Clip(p.steps), s), part: part}
}

// walk follows the rest of a template path.
func (r *Reader) walk(o *Object, kind *ir.Kind, at place, path string) {
	if path == "" && kind.Kuscia {
		r.kusciaTemplate(o, kind, at)
		return
	}
	if path == "" {
		r.template(o, kind, at)
		return
	}
	key, rest, _ := strings.Cut(path, ".")
	switch key, each := strings.CutSuffix(key, "[]"); {
	case key == "*":
		for name := range at.node.Entries() {
			r.walk(o, kind, at.into(r.Child(at.node, name.Text(), tree.Map), step{key: name.Text()}, name.Text()), rest)
		}
	case each:
		list := at.into(r.Child(at.node, key, tree.List), step{key: key}, "")
		for i, item := range list.node.Items() {
			if r.Expect(item, "an item of "+key, tree.Map) {
				r.walk(o, kind, list.into(item, step{index: i}, partName(item, i)), rest)
			}
		}
	case len(kind.Templates) > 1 && (strings.HasSuffix(key, "Spec") || strings.HasSuffix(key, "Template") && rest == ""):
		r.walk(o, kind, at.into(r.Child(at.node, key, tree.Map), step{key: key}, key), rest)
	default:
		r.walk(o, kind, at.into(r.Child(at.node, key, tree.Map), step{key: key}, ""), rest)
	}
}

func partName(item tree.Node, i int) string {
	for _, key := range []string{"name", "groupName", "domainID"} {
		if name := item.Get(key).Str(); name != "" {
			return name
		}
	}
	return "#" + strconv.Itoa(i+1)
}
