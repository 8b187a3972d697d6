package driver

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// This file joins each party of a KusciaDeployment with its AppImage. The rules on the one do not depend on the other,
// so the two are not linked ahead: they are joined once both have their constraints.

// AppImage is one as it stands once it is compiled.
type AppImage struct {
	kuscia.AppImageSpec
	Name, Overlay string
	At            diag.Span
	Faults        diag.List

	sites []kusciaSite // for each deploy template
}

// Party is one of a KusciaDeployment, as it stands once it is compiled.
type Party struct {
	kuscia.Party
	Run    kuscia.Run
	Home   string // the namespace that the KusciaDeployment names, if any
	Faults diag.List
	kusciaSite
}

// kusciaSite is what is left of a deploy template or of a party's, once its tree has gone.
type kusciaSite struct {
	Site        *ir.Workload
	HasAffinity bool      // even an empty one displaces the next
	ResourcesAt diag.Span // of the first container that has any

	rollingUpdate *kube.RollingUpdate
}

func (l *loader) collectKuscia(d *Document) {
	if l.goal != Judge || d.IsBuilt() || d.File.isLoosePatch() {
		return
	}
	for _, o := range d.Objects {
		if len(o.Templates) == 0 {
			continue
		}
		switch o.Templates[0].Kind {
		case kuscia.AppImage:
			l.images.Add(d, readAppImage(o))
		case kuscia.Deployment:
			l.parties.Add(d, readParties(o)...)
		}
	}
}

func readAppImage(o *manifest.Object) *AppImage {
	var d tree.Decoder
	image := &AppImage{Name: o.Name, Overlay: o.Templates[0].Overlay, At: o.NameSpan()}
	tree.Decode(&d, o.Node.Get("spec"), "spec", &image.AppImageSpec)
	written := image.DeployTemplates
	image.Faults, image.DeployTemplates = d.Faults.Diagnostics(), nil
	for i, item := range o.Node.Get("spec", "deployTemplates").Items() {
		if j := slices.IndexFunc(o.Templates, func(t *manifest.Template) bool { return t.Node == item }); j >= 0 && i < len(written) {
			image.DeployTemplates, image.sites = append(image.DeployTemplates, written[i]), append(image.sites, siteOf(o.Templates[j]))
		}
	}
	return image
}

func readParties(o *manifest.Object) (parties []*Party) {
	var d tree.Decoder
	run := kuscia.ReadRuns(&d, o.Node)[0]
	for i, item := range run.Spec.Get("parties").Items() {
		if j := slices.IndexFunc(o.Templates, func(t *manifest.Template) bool { return t.Parent == item }); j >= 0 && i < len(run.Parties) {
			parties = append(parties, &Party{Party: run.Parties[i], Run: run.Run, Home: o.Namespace, Faults: d.Faults.Diagnostics(), kusciaSite: siteOf(o.Templates[j])})
		}
	}
	return parties
}

func siteOf(t *manifest.Template) kusciaSite {
	s := kusciaSite{Site: t.Workload, rollingUpdate: manifest.RollingUpdate("", t.Node.Get("strategy"))}
	// An affinity that holds only what an earlier compile wrote goes when no rule asks for that any more.
	isWritten := func(c *ir.Constraint) bool { return IsAffinity(c) && (!c.FromRule || !c.Selector.IsAll()) }
	s.HasAffinity = slices.ContainsFunc(t.Constraints, isWritten) || t.Spec.Get("affinity").Kind() == tree.Map && !t.HasStale()
	for _, c := range t.Spec.Get("containers").Items() {
		if c.Get("resources").Len() > 0 {
			s.ResourcesAt = cmp.Or(s.ResourcesAt, c.Key("resources").Span())
		}
	}
	return s
}

// IsAffinity reports whether a constraint stands under a pod's "affinity".
func IsAffinity(c *ir.Constraint) bool {
	return c.Relation.IsPodTerm() || c.Relation == relation.NodeAffinity && !c.FromNodeSelector
}

// ImageAmong returns the party's AppImage, or nil.
func (p *Party) ImageAmong(images []*AppImage) *AppImage {
	named := xslices.Filter(images, func(image *AppImage) bool { return image.Name == p.AppImage })
	return NearestImage(p.Site, named, func(image *AppImage) (string, diag.Span) { return image.Overlay, image.At })
}

// NearestImage chooses for a party among the AppImages of one name. It takes one of the party's own build, and the
// nearest; and of those the last, as an apply would.
func NearestImage[T any](party *ir.Workload, images []*T, place func(*T) (overlay string, at diag.Span)) (nearest *T) {
	best := -1
	for _, image := range images {
		overlay, at := place(image)
		near := manifest.Nearness(party.At, at)
		if overlay == party.Overlay {
			near += 1 << 16 // more than a path has folders
		}
		if near >= best {
			best, nearest = near, image
		}
	}
	return nearest
}

// Deployed is a party with its template. An affinity of the user's is empty in the Instance, and is in the Workload's
// constraints, with those of the rules.
type Deployed struct {
	kuscia.Instance
	Workload    *ir.Workload // its Deployment, with just the constraints that the user has given it
	HasAffinity bool         // of the user's
	ResourcesAt diag.Span
}

// Deploy joins the party with its template in an AppImage. It is false if that has none for the role.
func (p *Party) Deploy(image *AppImage) (Deployed, bool) {
	i, found := kuscia.Select(image.DeployTemplates, p.Role)
	if !found {
		return Deployed{}, false
	}
	var base kusciaSite
	if i < len(image.sites) {
		base = image.sites[i]
	}
	name := p.Run.WorkloadName(p.Party, 0)
	d := Deployed{
		Instance:    p.Run.Instance(p.Party, image.AppImageSpec, i),
		HasAffinity: p.HasAffinity || base.HasAffinity, ResourcesAt: cmp.Or(p.ResourcesAt, base.ResourcesAt),
	}
	d.Template.Spec.Affinity, d.Party.Template.Spec.Affinity = emptyIf(d.HasAffinity), emptyIf(p.HasAffinity)
	labels := selector.Labels{{Key: kuscia.DeploymentLabel, Value: name}}
	d.Workload = &ir.Workload{
		Kind: kube.Deployment, Layout: kube.PodTemplate, Platform: kuscia.Platform, MadeFor: p.Site, Name: name, Namespace: p.Domain,
		At: p.Site.At, Overlay: p.Site.Overlay, Labels: labels, Self: labels.Term(), Replicas: int(*d.Template.Replicas), RollingUpdate: p.rollingUpdate,
	}
	from := base.Site
	if p.HasAffinity {
		from = p.Site
	}
	if d.HasAffinity {
		d.Workload.Constraints = xslices.Map(xslices.Filter(from.Constraints, IsAffinity), func(c *ir.Constraint) *ir.Constraint {
			if c.Relation.IsPodTerm() {
				c = c.WithSelector(selector.Set{d.Workload.Self})
				c.ImplicitSelector = false
			}
			return c
		})
	}
	return d, true
}

func emptyIf(isThere bool) *corev1.Affinity {
	if isThere {
		return &corev1.Affinity{}
	}
	return nil
}

// IsIgnored reports whether Kuscia's controller never sees the party.
func (p *Party) IsIgnored() bool { return p.Home != "" && p.Home != kuscia.CrossDomain }
