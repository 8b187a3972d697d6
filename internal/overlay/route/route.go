// Package route takes rules into kustomize builds. A rule is matched against the workloads that the roots build, and
// is written into the resource that each comes from and into each patch that would otherwise take it out again.
// The roots are then built anew, to see that every rule and every hand-written constraint is there.
package route

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/base/parallel"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/overlay"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

type Options struct {
	Program *ir.Program
	Mark    manifest.Mark
	Reader  manifest.Reader // a copy of it reads each object
}

// Plan says which rules go where.
type Plan struct {
	Options
	tree      *overlay.Tree
	builds    [][]*Workload // for each of the tree's builds
	byObject  map[*overlay.Object][]*Workload
	sites     map[siteKey]*Site
	byDoc     map[*tree.Doc][]*Site
	neighbors map[string][]*Workload              // by namespace, of all the builds
	links     map[*overlay.Object]*manifest.Links // within each object's build; under nil, among the resources
}

// Workload is a workload of a build.
type Workload struct {
	*manifest.Template
	Selected bool
	Matching []*ir.Rule // that pick it
	Rules    []*ir.Rule // that it has after a compile, once the plan is verified

	build   *overlay.Build
	object  *overlay.Object
	written *manifest.Template // in its resource, if that has it
	places  [ir.Lists][]overlay.Place
	sources [ir.Lists][]*Site // whose items each list has, the last applied first
}

// site returns the one that sets a list, before any patch is merged into it, or nil.
func (w *Workload) site(list ir.List) *Site {
	sources := w.sources[list]
	if last := len(sources) - 1; last >= 0 && (sources[last].Place == nil || sources[last].Place.Effect == overlay.Replaces) {
		return sources[last]
	}
	return nil
}

// keeps reports whether the workload has a rule from an earlier compile.
func (w *Workload) keeps(r *ir.Rule) bool {
	return slices.ContainsFunc(w.sources[r.List()], func(s *Site) bool { return slices.Contains(s.kept, r) })
}

// New reads the builds, and assigns the rules to sites.
func New(t *overlay.Tree, opts Options) *Plan {
	p := &Plan{
		Options: opts, tree: t, builds: make([][]*Workload, len(t.Builds)), byObject: map[*overlay.Object][]*Workload{},
		sites: map[siteKey]*Site{}, byDoc: map[*tree.Doc][]*Site{}, neighbors: map[string][]*Workload{},
	}
	p.findLinks()
	parallel.Each(len(t.Builds), func(i int) {
		for _, o := range t.Builds[i].Objects {
			p.builds[i] = append(p.builds[i], p.read(t.Builds[i], o)...)
		}
	})
	var sites []*Site
	for _, w := range slices.Concat(p.builds...) {
		p.byObject[w.object] = append(p.byObject[w.object], w)
		p.neighbors[w.Namespace] = append(p.neighbors[w.Namespace], w)
		sites = append(sites, p.addSites(w)...)
	}
	parallel.Each(len(sites), func(i int) { p.survey(sites[i]) })
	parallel.Each(len(sites), func(i int) { sites[i].assign() })
	return p
}

// loose reads the workloads of an object as they look by themselves.
func (p *Plan) loose(object tree.Node, links *manifest.Links) (all []*manifest.Template) {
	reader := p.Reader
	reader.Links = links
	for _, o := range reader.Objects(object, &edit.Patch{}) {
		all = append(all, o.Templates...)
	}
	return all
}

// templates reads the workloads of an object that is known to be no patch, with their fields.
func (p *Plan) templates(object tree.Node, links *manifest.Links, mark manifest.Mark) []*manifest.Template {
	all := p.loose(object, links)
	for _, t := range all {
		t.IsPatch = false
		t.ReadFields(mark)
	}
	return all
}

func (p *Plan) read(b *overlay.Build, o *overlay.Object) (workloads []*Workload) {
	var written []*manifest.Template
	if o.Resource != nil {
		written = p.templates(o.Resource.Node, p.Links(nil), "")
	}
	for _, t := range p.templates(o.Doc.Root(), p.Links(o), p.Mark) {
		w := &Workload{Template: t, build: b, object: o}
		t.Overlay = b.Name
		if i := slices.IndexFunc(written, func(source *manifest.Template) bool { return source.Part == t.Part }); i >= 0 {
			w.written = written[i]
			t.Aliases = p.aliases(w.written.Workload, t.Workload)
		}
		if w.Selected = p.Reader.Selects(t.Workload) && (o.Resource == nil || !o.Resource.File.Excluded); w.Selected {
			w.Matching = p.Program.Matching(t.Workload)
		}
		w.Rules = w.Matching
		workloads = append(workloads, w)
	}
	return workloads
}

// aliases returns the names that a workload has in its resource, where a build gives it others.
// A rule may call it by either, since a prefix or a canary's label does not make it another workload.
func (p *Plan) aliases(written, built *ir.Workload) selector.Labels {
	keys := []string{selector.NameField, p.Program.Spelling().NameKey}
	identity := built.Identity()
	return xslices.Filter(written.Identity(), func(l selector.Label) bool { return slices.Contains(keys, l.Key) && !slices.Contains(identity, l) })
}

// Workload returns the one that a part of a built object is, or nil.
func (p *Plan) Workload(o *overlay.Object, part string) *Workload {
	all := p.byObject[o]
	if i := slices.IndexFunc(all, func(w *Workload) bool { return w.Part == part }); i >= 0 {
		return all[i]
	}
	return nil
}

// Sites returns those in the patches of a document.
func (p *Plan) Sites(doc *tree.Doc) []*Site { return p.byDoc[doc] }

// Patches reports whether a document is a patch of some workload.
func (p *Plan) Patches(doc *tree.Doc) bool { _, some := p.byDoc[doc]; return some }

// Matched returns the rules that pick a workload of a build, or that some site keeps.
func (p *Plan) Matched() (rules []*ir.Rule) {
	for _, w := range slices.Concat(p.builds...) {
		rules = append(append(rules, w.Matching...), w.Rules...)
	}
	return rules
}

// Site returns that of a workload in a resource, or nil if no build has it.
func (p *Plan) Site(t *manifest.Template) *Site { return p.sites[siteKey{t.Object.Node, t.Part}] }

// addSites enters a workload in the sites that it is made from, and returns those that are new.
func (p *Plan) addSites(w *Workload) (added []*Site) {
	enter := func(key siteKey, fresh *Site) *Site {
		if p.sites[key] == nil {
			p.sites[key], added = fresh, append(added, fresh)
			if fresh.Place != nil {
				p.byDoc[fresh.Doc] = append(p.byDoc[fresh.Doc], fresh)
			}
		}
		s := p.sites[key]
		s.workloads = append(s.workloads, w)
		return s
	}
	var resource *Site
	if w.written != nil {
		resource = enter(siteKey{w.object.Resource.Node, w.Part}, &Site{Piece: w.object.Resource})
	}
	for _, patch := range w.object.Patches {
		p.byDoc[patch.Doc] = slices.Clip(p.byDoc[patch.Doc]) // known, even if it has no site
	}
	for list := range ir.Lists {
		w.places[list] = w.findPlaces(list)
		replaced, removed := false, false
		for _, place := range w.places[list] {
			if place.Effect == overlay.Replaces || place.Effect == overlay.Merges {
				s := enter(siteKey{place.Holder, strings.Join(place.Keys, "/")}, &Site{Piece: place.Piece, Place: &place, List: list})
				if !replaced && !removed {
					w.sources[list] = append(w.sources[list], s)
					replaced = place.Effect == overlay.Replaces
				}
			}
			removed = removed || place.Effect == overlay.Removes
		}
		if !replaced && resource != nil { // even if a patch removes the list: Verify then tells of the loss
			w.sources[list] = append(w.sources[list], resource)
		}
	}
	return added
}

// findPlaces returns where the patches of the workload set a list, the last applied first.
func (w *Workload) findPlaces(list ir.List) []overlay.Place {
	field, rest := w.ListPath(list)
	if field == nil || len(w.object.Patches) == 0 {
		return nil
	}
	spec := w.SpecPath(w.object.Doc.Root())
	path := slices.Concat(spec, tree.Keys(field...), tree.Keys(rest...))
	places := w.object.Places(path, list == ir.SpreadConstraints && !w.Kind.Custom)
	if w.written == nil && len(places) == 0 && w.Kind.Operator != nil {
		if first, found := w.object.FirstPlace(path, len(spec)-len(w.Layout.Placement.Keys)); found {
			return []overlay.Place{first}
		}
	}
	return places
}
