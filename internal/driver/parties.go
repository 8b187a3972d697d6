package driver

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/kuscia"
)

// reviewKuscia reports what a party's affinity displaces, and says each note on Kuscia once.
func (p *Project) reviewKuscia() {
	images := map[string][]*ir.Workload{}
	for _, w := range p.Workloads {
		if w.Kind.Kuscia && w.Kind.Name == "AppImage" {
			images[w.Name] = append(images[w.Name], w)
		}
	}
	noDefault := map[diag.Span]bool{} // parties whose AppImage has done away with it already
	for _, w := range p.Workloads {
		if w.Kind.Kuscia && w.Kind.Name == "KusciaDeployment" && len(w.Constraints) > 0 {
			ref, _ := w.Labels.Get("appimage")
			if template := templateFor(w, images[ref]); template != nil {
				noDefault[w.At] = len(template.Constraints) > 0
				p.Found.Add(displaced(w, template)...)
			}
		}
	}
	said := map[string]bool{}
	p.Found = slices.DeleteFunc(p.Found, func(d diag.Diagnostic) bool {
		if d.Code != string(code.KusciaAffinity) {
			return false
		}
		needless := said[d.Message] || noDefault[d.Span]
		said[d.Message] = said[d.Message] || !needless
		return needless
	})
}

func templateFor(party *ir.Workload, image []*ir.Workload) *ir.Workload {
	templates := make([]kuscia.DeployTemplate, len(image))
	for i, w := range image {
		templates[i].Role = w.Role
	}
	if i, ok := kuscia.Select(templates, party.Role); ok {
		return image[i]
	}
	return nil
}

func displaced(party, template *ir.Workload) diag.List {
	fault := code.KusciaDisplaced.Warning(party.Constraints[len(party.Constraints)-1].At,
		"this gives %s an affinity of its own, which replaces the whole of its AppImage's", party).
		WithHelp("write rules that give the party those constraints too; a primary of appimage:%s matches both", template.Name)
	for _, c := range template.Constraints {
		if !slices.ContainsFunc(party.Constraints, func(own *ir.Constraint) bool {
			return own.Scope() == c.Scope() && (c.ImplicitSelector || own.Selector.Within(c.Selector))
		}) {
			fault = fault.WithRelated(c.At, "this would be lost")
		}
	}
	if len(fault.Related) == 0 {
		return nil
	}
	return diag.List{fault}
}
