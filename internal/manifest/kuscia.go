package manifest

import (
	"cmp"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// bareTemplate is the kind of an item in a bare list of deploy templates.
var bareTemplate = &ir.Kind{Name: "DeployTemplate", Kuscia: true}

// templateList returns a bare list as one object with no kind.
func (r *Reader) templateList(root tree.Node, patch *edit.Patch) []*Object {
	o := &Object{Node: root, Patch: patch}
	for i, item := range root.Items() {
		if r.Expect(item, "a deploy template", tree.Map) {
			r.kusciaTemplate(o, bareTemplate, place{node: root}.into(item, step{index: i}, ""))
		}
	}
	return []*Object{o}
}

// kusciaTemplate reads a deploy template, or a party's. Kuscia's pods have no labels of the user's, so these are
// made up for primaries to match.
func (r *Reader) kusciaTemplate(o *Object, kind *ir.Kind, at place) {
	w := &ir.Workload{Kind: kind, Name: o.Name, Part: at.part, Replicas: replicas(kind, at.node)}
	label := func(key, value string) {
		if value != "" {
			w.Labels = append(w.Labels, selector.Label{Key: key, Value: value})
		}
	}
	holder, nameKey, app, image := at.node, "name", at.node.Get("name").Str(), o.Name
	if kind.Name == "KusciaDeployment" { // a party need not have a template yet
		holder, nameKey, app, image = at.parent, "domainID", o.Name, at.parent.Get("appImageRef").Str()
		w.Namespace = holder.Get("domainID").Str()
		label("domain", w.Namespace)
	}
	w.Name, w.Role, w.At = cmp.Or(w.Name, app), holder.Get("role").Str(), holder.Key(nameKey).Span()
	if w.Role != "" && w.Part != "" && w.Part != w.Role {
		w.Part += " as " + w.Role
	}
	label("app", app)
	label("appimage", image)
	for _, role := range kuscia.Roles(w.Role) {
		label("role", role)
	}
	w.Labels.Sort()
	w.Self = selector.Term{selector.In("app", app)}
	o.Templates = append(o.Templates, &Template{
		Workload: w, Object: o, Parent: at.parent, Node: at.node, Spec: r.Child(at.node, "spec", tree.Map), steps: at.steps,
	})
}
