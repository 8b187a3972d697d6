package lint

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/kuscia"
)

const (
	kusciaAffinity          code.Code = "kuscia-affinity"
	kusciaDisplacedAffinity code.Code = "kuscia-displaced-affinity"
)

func newKusciaAffinityCheck() Check {
	a := &kusciaAffinities{}
	return Check{Codes: []code.Code{kusciaAffinity, kusciaDisplacedAffinity}, Compile: true, Document: a.collect, Project: a.report}
}

type kusciaAffinities struct {
	driver.Collector[boundTemplate]
}

type boundTemplate struct {
	*ir.Workload
	hadDefault bool // Kuscia gave it an affinity of its own
}

func (a *kusciaAffinities) collect(d *driver.Document) {
	addsAffinity := func(c *ir.Constraint) bool { return c.FromRule && !c.Selector.IsAll() }
	for _, t := range d.Templates {
		if t.Platform == kuscia.Platform && slices.ContainsFunc(t.Constraints, addsAffinity) {
			optedOut := t.Object.Node.Get("metadata", "annotations", kuscia.AffinityMode).Text() == "none"
			a.Add(d, boundTemplate{t.Workload, !optedOut && !t.Spec.Get("affinity").Exists()})
		}
	}
}

// report says what an affinity displaces, and gives each note on Kuscia's affinity once.
func (a *kusciaAffinities) report(p *project) {
	images := map[string][]*ir.Workload{}
	for _, w := range p.Workloads {
		if w.Kind == kuscia.AppImage {
			images[w.Name] = append(images[w.Name], w)
		}
	}
	noDefault := map[*ir.Workload]bool{} // parties whose AppImage has replaced the default already
	for _, w := range p.Workloads {
		if w.Kind == kuscia.Deployment && len(w.Constraints) > 0 {
			ref, _ := w.Labels.Get(kuscia.AppImageLabel)
			image := templatesFor(w, images[ref])
			roles := xslices.Map(image, func(t *ir.Workload) kuscia.DeployTemplate { return kuscia.DeployTemplate{Role: t.Role} })
			if i, ok := kuscia.Select(roles, w.Role); ok {
				noDefault[w] = len(image[i].Constraints) > 0
				checkDisplaced(p, w, image[i])
			}
		}
	}
	bound := a.All(p.Project)
	if i := slices.IndexFunc(bound, func(t boundTemplate) bool { return t.Kind != kuscia.Deployment }); i >= 0 {
		p.log.Found.Add(kusciaAffinity.Note(bound[i].At, "Kuscia uses affinity only for a KusciaDeployment; the pods of a task or a job get none"))
	}
	if i := slices.IndexFunc(bound, func(t boundTemplate) bool { return t.hadDefault && !noDefault[t.Workload] }); i >= 0 {
		p.log.Found.Add(kusciaAffinity.Note(bound[i].At, "the first affinity that a template gets replaces Kuscia's default, which is a wish to keep replicas on different nodes").
			WithHelp(`to keep that wish, add a rule such as "preferred:100 * ^ self"`))
	}
}

// templatesFor returns those of a party's own AppImage, among the templates of all that have its name.
func templatesFor(party *ir.Workload, all []*ir.Workload) []*ir.Workload {
	nearest := driver.NearestImage(party, all, func(t *ir.Workload) (string, diag.Span) { return t.Overlay, t.At })
	return xslices.Filter(all, func(t *ir.Workload) bool {
		return t.Overlay == nearest.Overlay && (t.Overlay != "" || t.At.Source == nearest.At.Source) // a build may add one from a patch
	})
}

func checkDisplaced(p *project, party, template *ir.Workload) {
	fault := kusciaDisplacedAffinity.Warning(party.Constraints[len(party.Constraints)-1].At,
		"this gives %s an affinity of its own, which replaces the whole of its AppImage's", party).
		WithHelp("write rules that give the party those constraints too; a primary of appimage:%s matches both", template.Name)
	for _, c := range template.Constraints {
		if !slices.ContainsFunc(party.Constraints, func(own *ir.Constraint) bool {
			return own.Scope() == c.Scope() && (c.ImplicitSelector || own.Selector.SubsetOf(c.Selector))
		}) {
			fault = fault.WithRelated(c.At, "this would be lost")
		}
	}
	if len(fault.Related) > 0 {
		p.log.Found.Add(fault)
	}
}
