// Package kuscia is the back end that writes a list of Kuscia deploy templates, one to a workload.
package kuscia

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

type BackEnd struct {
	Role      string
	templates driver.Collector[tree.Value]
}

// Pass returns the pass that binds each workload's rules as Kuscia will treat them, and then converts it.
func (b *BackEnd) Pass() driver.Pass {
	retarget := func(d *driver.Document) {
		for _, t := range d.Templates {
			if hasContainers(t.Template) {
				t.Platform = kuscia.Platform
			} else if t.Selected {
				t.Selected, t.Rules = false, nil
				d.Found.Add(code.KusciaDropped.Note(t.At, "%s is not converted, since it does not give its whole pod", t.Workload).
					WithHelp("convert the workloads that its operator or its chart makes"))
			}
		}
	}
	return driver.Pass{BeforeBind: retarget, AfterBind: b.visit}
}

func hasContainers(t *manifest.Template) bool {
	return !t.IsDeclared && (t.Kind.Operator == nil || t.Layout.Unproven || t.Layout.SelfByUser)
}

func (b *BackEnd) visit(d *driver.Document) {
	for _, t := range d.Templates {
		if !t.Selected || t.IsPatch {
			continue
		}
		c := converter{Template: t.Template, native: t.Layout.Platform == kuscia.Platform}
		b.templates.Add(d, c.convert(b.Role))
		d.Found.Add(c.Faults.Diagnostics()...)
		if len(c.dropped) > 0 {
			d.Found.Add(code.KusciaDropped.Note(t.At, "a Kuscia template has no place for these parts of %s: %s", t.Workload, strings.Join(c.dropped, ", ")).
				WithHelp("the image goes in the AppImage's spec.image, and files in its configTemplates"))
		}
		if len(c.filled) > 0 {
			d.Found.Add(code.KusciaDropped.Note(t.At, "Kuscia needs more than %s says, so the template has %s", t.Workload, strings.Join(c.filled, ", ")).
				WithHelp("check that these suit the application"))
		}
	}
}

func (b *BackEnd) Finish(p *driver.Project) (string, diag.List) {
	return tree.ListOf(b.templates.All(p)...).YAML(), nil
}

// converter makes one template, and keeps account of what it had to leave out or make up.
type converter struct {
	*manifest.Template
	tree.Decoder
	native          bool // the source is one of Kuscia's templates already
	dropped, filled []string
	portNames       []string
}

func addOnce(list *[]string, what string) {
	if !slices.Contains(*list, what) {
		*list = append(*list, what)
	}
}

func (c *converter) convert(role string) tree.Value {
	template := kuscia.DeployTemplate{Name: c.Name, Role: cmp.Or(c.Role, role), Replicas: new(int32(c.Replicas))}
	if name := c.Node.Get("name").Str(); c.native && name != "" {
		template.Name = name
		tree.Decode(&c.Decoder, c.Node.Get("networkPolicy"), "networkPolicy", &template.NetworkPolicy)
	} else if part, _, _ := strings.Cut(c.Part, " "); part != "" {
		template.Name += "-" + strings.ToLower(strings.TrimPrefix(part, "#"))
	}
	if c.Node.Get("metadata", "labels").Len() > 0 {
		addOnce(&c.dropped, "labels")
	}
	for _, key := range []string{"annotations", "strategy"} {
		if c.Node.Get("metadata", key).Len()+c.Node.Get(key).Len() > 0 {
			addOnce(&c.dropped, key)
		}
	}
	template.Spec.RestartPolicy = c.Spec.Get("restartPolicy").Str()
	for key := range c.Spec.Entries() {
		if !slices.Contains(tree.FieldNames[kuscia.PodSpec](), key.Text()) {
			addOnce(&c.dropped, key.Text())
		}
	}
	template.Spec.Containers = xslices.Map(c.Child(c.Spec, "containers", tree.List).List(), c.container)

	// The affinity is taken as data, not through its type, so that it keeps its marks.
	c.Faults.Add(c.Patch.Resolve(c.Spec)...)
	value := tree.ValueOf(template)
	if affinity := c.Patch.Apply(c.Spec.Value()).Get("affinity"); len(affinity.Items) > 0 {
		spec := &value.Items[value.IndexOf("spec")]
		spec.Items = slices.Insert(spec.Items, 0, c.withoutLabelKeys(affinity))
	}
	return value
}

func (c *converter) withoutLabelKeys(v tree.Value) tree.Value {
	items := v.Items
	v.Items = nil
	for _, item := range items {
		if item.Key == "matchLabelKeys" || item.Key == "mismatchLabelKeys" {
			addOnce(&c.dropped, item.Key)
		} else {
			v.Items = append(v.Items, c.withoutLabelKeys(item))
		}
	}
	return v
}
