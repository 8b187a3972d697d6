package lint

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/kuscia"
)

// Ruled is a template to which the rules give an affinity.
type Ruled struct {
	*ir.Workload
	hadDefault bool // Kuscia gave it an affinity of its own
}

// RuledTemplates returns those of a document.
func RuledTemplates(d *driver.Document) (ruled []Ruled) {
	addsAffinity := func(c *ir.Constraint) bool { return c.FromRule && !c.Selector.IsAll() }
	for _, t := range d.Templates {
		if t.Platform == kuscia.Platform && slices.ContainsFunc(t.Constraints, addsAffinity) {
			optedOut := t.Object.Node.Get("metadata", "annotations", kuscia.Group+"/affinity-mode").Text() == "none"
			ruled = append(ruled, Ruled{t.Workload, !optedOut && !t.Spec.Get("affinity").Exists()})
		}
	}
	return ruled
}

// Placement reports what an affinity displaces, and gives each note on Kuscia's affinity once.
func Placement(workloads []*ir.Workload, ruled []Ruled) (found diag.List) {
	images := map[string][]*ir.Workload{}
	for _, w := range workloads {
		if w.Kind == kuscia.AppImage {
			images[w.Name] = append(images[w.Name], w)
		}
	}
	noDefault := map[*ir.Workload]bool{} // parties whose AppImage has done away with it already
	for _, w := range workloads {
		if w.Kind == kuscia.Deployment && len(w.Constraints) > 0 {
			ref, _ := w.Labels.Get(kuscia.AppImageLabel)
			if template := templateFor(w, images[ref]); template != nil {
				noDefault[w] = len(template.Constraints) > 0
				found.Add(displaced(w, template)...)
			}
		}
	}
	if i := slices.IndexFunc(ruled, func(r Ruled) bool { return r.Kind != kuscia.Deployment }); i >= 0 {
		found.Add(code.KusciaAffinity.Note(ruled[i].At, "Kuscia uses affinity only for a KusciaDeployment; the pods of a task or a job get none"))
	}
	if i := slices.IndexFunc(ruled, func(r Ruled) bool { return r.hadDefault && !noDefault[r.Workload] }); i >= 0 {
		found.Add(code.KusciaAffinity.Note(ruled[i].At, "the first affinity that a template gets replaces Kuscia's default, which is a wish to keep replicas on different nodes").
			WithHelp(`to keep that wish, add a rule such as "preferred:100 * ^ self"`))
	}
	return found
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
