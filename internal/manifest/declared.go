package manifest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// ValuesKind stands for the kind of a document that has none.
const ValuesKind = "Values"

// declared is the layout of a mapping with a PodsComment.
var declared = func() *kube.Layout {
	here := kube.AtSite.Path()
	return &kube.Layout{
		Placement: here, Fields: kube.PodSpecFields,
		Replicas:   here.To("replicas").Count(here.To("replicaCount").Count(kube.Int(1))),
		Containers: []kube.Container{{Resources: []kube.Path{here.To("resources")}}},
		Caveats: []kube.Caveat{{
			When: kube.Not(kube.Or(here.To("replicas").Given(), here.To("replicaCount").Given())),
			What: "has neither replicas nor replicaCount, so one pod is planned",
			Help: "write the count in that mapping, or plan what the chart renders",
		}},
	}
}()

// declare adds the workloads that comments declare. A build has no comments, and gets those of its resource.
func (r *Reader) declare(root tree.Node, patch *edit.Patch, objects []*Object) []*Object {
	source, _ := root.Written()
	if !source.Exists() {
		return objects
	}
	all, _ := Declarations(source.Doc()) // the driver reports the faults
	for _, d := range all {
		if !source.Contains(d.Mapping) || holdsValues(d.key, d.Mapping) {
			continue
		}
		above, _ := source.Path()
		steps, _ := d.Mapping.Path()
		at := cursor{node: root, above: root, patch: patch}.follow(steps[len(above):])
		i := slices.IndexFunc(objects, func(o *Object) bool { return o.Node.Contains(at.above) })
		if i < 0 {
			i, objects = len(objects), append(objects, &Object{Node: root, Patch: patch})
		}
		if at.node.Exists() || d.Mapping.Kind() == tree.Null { // or a patch has deleted it
			r.readDeclared(objects[i], objects[i], d, at)
		}
	}
	return objects
}

func (c cursor) follow(steps []tree.Step) cursor {
	for _, s := range steps {
		c = c.under(s.Key, c.node.At(s), c.patch.At([]tree.Step{s}), "")
	}
	return c
}

// readDeclared takes the object that the workload is in, and the one that it gets its kind, name and namespace from.
func (r *Reader) readDeclared(o, host *Object, d Declaration, at cursor) {
	if i := slices.IndexFunc(o.Templates, func(t *Template) bool { return !t.IsDeclared && t.Spec == at.node }); i >= 0 {
		r.Faults.Add(code.PodsComment.Error(d.At, "sclc knows already that this places the pods of %s", o.Templates[i].Workload).WithHelp("delete the comment"))
		return
	}
	w := &ir.Workload{
		Kind: &kube.Kind{Name: cmp.Or(host.Kind, ValuesKind), Custom: true}, Layout: declared, IsDeclared: true, At: d.At,
		Name:      cmp.Or(host.Name, strings.Join(xslices.Map(d.labels, func(l selector.Label) string { return l.Value }), "-")),
		Namespace: cmp.Or(podNamespace(host), r.Namespace),
	}
	for _, label := range d.labels {
		w.Labels = w.Labels.With(cmp.Or(label.Key, r.NameKey, ir.DefaultLabel), label.Value)
		w.HasBareName = w.HasBareName || label.Key == ""
	}
	t := &Template{Workload: w, Object: o, Parent: at.parent, Node: at.node, Spec: at.node, Patch: at.patch.KeepIfEmpty(), above: at.above, missing: at.missing}
	w.Self, w.Part, w.Replicas = w.Labels.Term(), pathName(t.SpecPath(o.Node)), declared.Replicas.Number(t.Get)
	o.Templates = append(o.Templates, t)
}

// podNamespace returns where the pods run that an object's values are for.
func podNamespace(o *Object) string {
	switch spec := o.Node.Get("spec"); {
	case o.Group() == "argoproj.io" && o.Kind == "Application":
		return spec.Get("destination", "namespace").Str()
	case o.Group() == "argoproj.io" && o.Kind == "ApplicationSet":
		return spec.Get("template", "spec", "destination", "namespace").Str()
	case o.Kind == "HelmRelease" || o.Kind == "HelmChart":
		return cmp.Or(spec.Get("targetNamespace").Str(), o.Namespace)
	}
	return o.Namespace
}

// pathName words a path, from the Helm values on if it leads into some.
func pathName(steps []tree.Step) string {
	if i := slices.IndexFunc(steps, func(s tree.Step) bool { return s.Key == "values" || s.Key == "valuesObject" }); i >= 0 {
		steps = steps[i+1:]
	}
	return strings.Join(xslices.Map(steps, func(s tree.Step) string {
		if s.Index >= 0 {
			return "#" + strconv.Itoa(s.Index+1)
		}
		return s.Key
	}), ".")
}

// declaredFields returns the fields of a declared mapping that can be read, and a fault for each that is text.
// A chart takes anything empty for none.
func (t *Template) declaredFields() (readable func(key string) bool, faults tree.Faults) {
	for _, key := range placementKeys {
		if n := t.Spec.Get(key); n.Kind() == tree.String && n.Text() != "" {
			faults.Add(code.WrongType.Error(t.Spec.Key(key).Span(), "%s is text here, which the chart may run as a template, so sclc can neither read it nor add to it", key).
				WithHelp("write it as plain YAML, if the chart takes that; or delete the %s comment, and compile what the chart renders", PodsComment))
		}
	}
	return func(key string) bool {
		n := t.Spec.Get(key)
		return n.Len() > 0 || n.Kind() != tree.String && n.Str() != ""
	}, faults
}

// Embedded is Helm values that stand in a document as a block of text, as in an Argo CD Application.
type Embedded struct {
	Text diag.Span

	host     *Object
	declared []Declaration // on the line of its key
}

func holdsValues(key, value tree.Node) bool {
	_, isLiteral := value.Literal()
	return isLiteral && strings.Contains(strings.ToLower(key.Text()), "values")
}

// FindEmbedded returns those of a document that may say something of placement.
func FindEmbedded(doc *tree.Doc, objects []*Object, declarations []Declaration) (all []Embedded) {
	if !slices.ContainsFunc(objects, func(o *Object) bool { return !o.IsKnown }) && len(objects) > 0 || !mayPlace(doc.Text) {
		return nil
	}
	walkUnknown(doc.Root(), objects, func(host *Object, _, mapping tree.Node) {
		for key, value := range mapping.OwnEntries() {
			if !holdsValues(key, value) {
				continue
			}
			own := xslices.Filter(declarations, func(d Declaration) bool { return d.Mapping == value })
			if text, _ := value.Literal(); len(own) > 0 || mayPlace(text.Text()) {
				all = append(all, Embedded{text, host, own})
			}
		}
	})
	return all
}

// IsDeclared reports whether a comment asks for the values to be read.
func (e Embedded) IsDeclared() bool { return len(e.declared) > 0 || MayDeclare(e.Text.Text()) }

// EmbeddedObjects is Objects for the parsed text of embedded values.
func (r *Reader) EmbeddedObjects(e Embedded, doc *tree.Doc, patch *edit.Patch) []*Object {
	o := &Object{Node: doc.Root(), Patch: patch, IsEmbedded: true}
	all, _ := Declarations(doc)
	for _, d := range e.declared {
		if d.Mapping = o.Node; o.Node.Kind() == tree.Map && !slices.ContainsFunc(all, func(other Declaration) bool { return other.Mapping == o.Node }) {
			all = append(all, d)
		} else {
			r.Faults.Add(code.PodsComment.Error(d.At, "the text under this comment is no mapping, or has such a comment of its own").
				WithHelp("keep one comment; if there are no values yet, write {} there"))
		}
	}
	for _, d := range all {
		steps, _ := d.Mapping.Path()
		r.readDeclared(o, e.host, d, cursor{node: o.Node, above: o.Node, patch: patch}.follow(steps))
	}
	return []*Object{o}
}
