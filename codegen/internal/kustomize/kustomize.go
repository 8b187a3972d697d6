// Package kustomize is the back end that writes a kustomize Component, with one JSON Patch to an object.
package kustomize

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/codegen/internal/jsonpatch"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

type BackEnd struct{ changes driver.Collector[change] }

// change is the patch for one object, which is empty if it needs none.
type change struct {
	workload *ir.Workload
	// An object of a build is best known as it is written: kustomize finds it so both before and after it is renamed.
	written, built target
	patch          string
}

type target struct{ group, version, kind, name, namespace string }

func (b *BackEnd) Pass() driver.Pass { return driver.Pass{AfterBind: b.visit} }

func (b *BackEnd) visit(d *driver.Document) {
	patches := map[*manifest.Object]string{}
	for o, operations := range jsonpatch.Changes(d) {
		if o.Kind == "" {
			d.Found.Add(code.NoSuchWorkload.Error(o.Templates[0].At, "these values are no object, so a kustomize patch cannot target them").WithHelp("leave --emit out"))
		} else if o.Name == "" {
			d.Found.Add(code.NoSuchWorkload.Error(o.Templates[0].At, "this %s has no name, so a kustomize patch cannot target it", o.Kind).WithHelp("give it a metadata.name"))
		}
		patches[o] = operations.YAML()
	}
	for _, o := range d.Objects {
		if len(o.Templates) == 0 {
			continue
		}
		built := target{o.Group(), o.APIVersion[strings.IndexByte(o.APIVersion, '/')+1:], o.Kind, o.Name, o.Namespace}
		written := built
		resource, _ := o.Node.Written()
		written.name, written.namespace = resource.Get("metadata", "name").Str(), resource.Get("metadata", "namespace").Str()
		b.changes.Add(d, change{o.Templates[0].Workload, written, built, patches[o]})
	}
	for _, t := range d.Templates {
		notePatchedLists(d, t)
	}
}

// notePatchedLists tells of a change that builds on what a patch has written, and so must come after that patch.
func notePatchedLists(d *driver.Document, t *driver.Template) {
	resource, _ := t.Object.Node.Written()
	isFromPatch := func(n tree.Node) bool { written, _ := n.Written(); return written.Doc() != resource.Doc() }
	for list := range ir.Lists {
		if !t.Outcome.Changes[list] {
			continue
		}
		nearest := t.Spec
		for _, key := range slices.Concat(t.ListPath(list)) {
			if !nearest.Get(key).Exists() {
				break
			}
			nearest = nearest.Get(key)
		}
		given := append(nearest.List(), nearest)
		if i := slices.IndexFunc(given, isFromPatch); i >= 0 {
			d.Found.Add(code.LostInOverlay.Note(given[i].Span(), "the Component adds to what this patch sets, and a kustomization applies its Components before its patches").
				WithHelp("list the Component in a kustomization that has %s as a resource, and not in %[1]s itself", t.Overlay))
		}
	}
}

func (b *BackEnd) Finish(p *driver.Project) (text string, found diag.List) {
	var patches []tree.Value
	add := func(t target, patch string) {
		if patch != "" {
			patches = append(patches, tree.MapOf(t.value().As("target"), tree.Text(patch).As("patch")))
		}
	}
	loose, built := xslices.Partition(b.changes.All(p), func(c change) bool { return c.workload.Overlay == "" })
	for _, c := range loose {
		add(c.written, c.patch)
	}
	for _, twins := range xslices.GroupBy(built, func(c change) target { return c.written }) {
		first := twins[0]
		other := slices.IndexFunc(twins, func(c change) bool { return c.patch != first.patch })
		targets := xslices.Unique(append(xslices.Map(twins, func(c change) target { return c.built }), first.written))
		switch {
		case other < 0:
			add(first.written, first.patch)
		case len(targets) > len(twins) && !slices.ContainsFunc(twins, func(c change) bool { return c.workload.Overlay != first.workload.Overlay }):
			for _, c := range twins {
				add(c.built, c.patch)
			}
		default:
			found.Add(code.RepeatedWorkload.Error(first.workload.At, "%s of %s and %s of %s need different patches, and one Component cannot tell them apart",
				first.workload, first.workload.Overlay, twins[other].workload, twins[other].workload.Overlay).WithHelp("name one overlay, and make a Component for each"))
		}
	}
	return component(tree.ListOf(patches...)), found
}

func (t target) value() tree.Value {
	value := tree.MapOf()
	for _, field := range [][2]string{{"group", t.group}, {"version", t.version}, {"kind", t.kind}, {"name", t.name}, {"namespace", t.namespace}} {
		if field[1] != "" { // kustomize reads each as a regular expression
			value.Items = append(value.Items, tree.Text(regexp.QuoteMeta(field[1])).As(field[0]))
		}
	}
	return value
}

func component(patches tree.Value) string {
	return tree.MapOf(tree.Text("kustomize.config.k8s.io/v1alpha1").As("apiVersion"), tree.Text("Component").As("kind"), patches.As("patches")).YAML()
}

// IsOutput reports whether a kustomization is, to the byte, a Component as this back end writes them. The next one
// is to take its place, and so must not be made from a build that has it.
func IsOutput(source *diag.Source) bool {
	roots, _ := tree.Roots(source)
	if len(roots) != 1 {
		return false
	}
	patches := roots[0].Get("patches")
	return component(patches.Value()) == strings.ReplaceAll(source.Text, "\r\n", "\n") && !slices.ContainsFunc(patches.List(), func(p tree.Node) bool {
		return p.Get("target", "version").Text() == "" || p.Get("target", "name").Text() == "" || !strings.HasPrefix(p.Get("patch").Text(), "- op: ")
	})
}
