package route

import (
	"context"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/parallel"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/lower"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/overlay"
)

// Verify builds the roots with new texts for some files. For each build it reports what would be missing from it,
// and it leaves each workload with the rules that it would have.
func (p *Plan) Verify(ctx context.Context, texts map[*overlay.File]string) []diag.List {
	objects, failures := p.tree.Rebuild(ctx, texts)
	found := make([]diag.List, len(p.builds))
	parallel.Each(len(p.builds), func(i int) {
		b := p.tree.Builds[i]
		if failures[i] != nil || len(objects[i]) != len(b.Objects) {
			found[i].Add(brokenBuild(b, failures[i]))
			return
		}
		links := linksAmong(objects[i])
		for n, o := range objects[i] {
			before := p.byObject[b.Objects[n]]
			for _, after := range p.templates(o.Doc.Root(), links, "") {
				if at := slices.IndexFunc(before, func(w *Workload) bool { return w.Part == after.Part }); at >= 0 {
					v := verifier{p, before[at], after, p.builds[i], &found[i]}
					v.checkHandWritten()
					v.checkRules()
					v.checkRestated()
					v.checkHiddenItems()
				}
			}
		}
	})
	return found
}

func brokenBuild(b *overlay.Build, failure error) diag.Diagnostic {
	at := b.Kustomization.Source.Span(0, 0)
	if failure == nil {
		return code.LostInOverlay.Error(at, "after the compile this kustomization would build other objects").WithHelp("compile its build instead: %s", pipeline(b))
	}
	return code.LostInOverlay.Error(at, "after the compile this kustomization would no longer build").
		WithHelp("a patch relies on an item that would go or move; kustomize says: %s", failure)
}

func pipeline(b *overlay.Build) string { return "kustomize build " + b.Name + " | sclc compile -" }

// verifier compares a workload before and after the compile.
type verifier struct {
	plan *Plan
	*Workload
	after *manifest.Template
	peers []*Workload // of its build
	found *diag.List
}

func (v verifier) checkHandWritten() {
	for _, c := range v.Constraints {
		if lower.Implies(v.after.Constraints, c) || slices.ContainsFunc(v.Matching, func(r *ir.Rule) bool { return manifest.ReplacesDefault(&r.Constraint, c) }) {
			continue
		}
		what := "this hand-written constraint"
		if c.Operator != "" {
			what = "a constraint that " + c.Operator + " adds"
		}
		d := code.LostInOverlay.Error(c.At, "after the compile %s would be missing from the build of %s", what, v.Template.Workload)
		if slices.ContainsFunc(v.Defaults, func(inherited manifest.Default) bool { return inherited.Constraint == c }) {
			v.found.Add(v.withInheritance(d))
		} else {
			v.found.Add(v.withCause(d, c.List()))
		}
	}
}

// checkRestated reports a copy of what the resource inherits as it is written, but not in this build.
func (v verifier) checkRestated() {
	if v.Kind.Operator == nil {
		return
	}
	meant := slices.Concat(v.Constraints, bindAll(v.Rules, v.Template.Workload))
	for _, c := range v.after.Constraints {
		if v.KeepsDefaults[c.List()] && !lower.Implies(meant, c) && !v.found.HasErrors() {
			v.found.Add(v.withInheritance(code.LostInOverlay.Error(v.At, "after the compile %s would have a constraint that a patch has taken out of what it inherits", v.Template.Workload)))
		}
	}
}

func (v verifier) withInheritance(d diag.Diagnostic) diag.Diagnostic {
	return d.WithHelp("the rules add a field that replaces what the workload inherits, and sclc can restate only what its resource inherits as it is written; "+
		"write that field by hand, in the resource and in a patch, or compile the build: %s", pipeline(v.build))
}

func (v verifier) checkRules() {
	v.Rules = nil
	candidates := slices.Clone(v.Matching)
	if v.Selected {
		for _, s := range xslices.Unique(slices.Concat(v.sources[:]...)) {
			candidates = append(candidates, s.Rules...)
		}
	}
	candidates = xslices.Unique(candidates)
	slices.SortFunc(candidates, byNumber)
	for _, r := range candidates {
		site := v.siteOf(r)
		picked, holds := slices.Contains(v.Matching, r), v.holds(r, site)
		written := site != nil && slices.Contains(site.Rules, r)
		switch {
		case holds && picked:
			v.Rules = append(v.Rules, r)
		case holds && written && site.File.Unjudged:
			v.Rules = append(v.Rules, r)
			if w := v.Template.Workload; addsTo(bindAll(v.Matching, w), r, w) {
				v.found.Add(keptUnjudged(r, w))
			}
		case holds && written:
			v.Rules = append(v.Rules, r)
			v.found.Add(v.partial(r, site, "it stays in %s, where an earlier compile wrote it, and so holds for all of them"))
		case !picked:
		case site != nil && !written && slices.ContainsFunc(site.passedBy(r), v.isTwin):
			v.found.Add(v.partial(r, site, "it is not written into %s, which they share"))
		default:
			d := code.LostInOverlay.Error(r.At, "this rule would be missing from the build of %s", v.Template.Workload)
			v.found.Add(v.withRuleCause(d.WithRelated(v.At, "applied to %s", v.Template.Workload), r, site))
		}
	}
}

// siteOf returns the site that gives the workload a rule, or else the one that would have to.
func (v verifier) siteOf(r *ir.Rule) *Site {
	sources := v.sources[r.List()]
	if i := slices.IndexFunc(sources, func(s *Site) bool { return slices.Contains(s.Rules, r) }); i >= 0 {
		return sources[i]
	}
	return v.site(r.List())
}

// holds reports whether the workload has a rule after the compile. One that cannot be bound counts, for binding to report.
func (v verifier) holds(r *ir.Rule, site *Site) bool {
	if len(v.mistakenForSelf(r, site)) > 0 {
		return false
	}
	w := *v.Template.Workload
	says := func() bool {
		c := r.Bind(&w, &ir.Log{})
		return c == nil || w.Platform != nil || lower.Implies(v.after.Constraints, c)
	}
	_, isRefused := v.Obstacle(r)
	if said := says() || isRefused; said || r.Self == nil || site == nil || !picksAlike(site.self, v.Workload, v.peers) {
		return said
	}
	w.Self = site.self
	return says()
}

// mistakenForSelf returns the other workloads that get a rule from the same patch, if its one selector is not this one's own.
func (v verifier) mistakenForSelf(r *ir.Rule, site *Site) []*Workload {
	if r.Self == nil || site == nil || site.Place == nil || !slices.Contains(site.Rules, r) || picksAlike(site.self, v.Workload, v.peers) {
		return nil
	}
	return xslices.Filter(site.workloads, func(w *Workload) bool { return !v.isTwin(w) })
}

// isTwin reports whether another workload is made from the same resource.
func (v verifier) isTwin(w *Workload) bool { return w.object.Resource == v.object.Resource }

// partial warns of a rule that picks only some of the workloads that share a site.
func (v verifier) partial(r *ir.Rule, site *Site, outcome string) diag.Diagnostic {
	picked := xslices.Filter(site.workloads, func(w *Workload) bool { return slices.Contains(w.Matching, r) })
	if len(picked) == 0 && v.written != nil {
		return code.PartialRule.Warning(r.PrimaryAt, "this rule picks %s as it is written, but as no overlay builds it; "+outcome, v.written.Workload, site.File.Source.Name).
			WithRelated(v.At, "defined here").WithHelp("pick it by the labels and the namespace that the overlays give it, or delete the rule")
	}
	return code.PartialRule.Warning(r.PrimaryAt, "this rule picks %s but not %s; "+outcome, describe(picked), describe(site.passedBy(r)), site.File.Source.Name).
		WithRelated(v.At, "defined here").
		WithHelp(`apply it to that build alone, with "%s" or with --emit kustomize; or give that overlay a patch that sets %s, and sclc writes it there`,
			pipeline(picked[0].build), listName(r.List(), v.Template))
}

// describe names workloads by their overlays.
func describe(workloads []*Workload) string {
	return spell.List(xslices.Map(xslices.GroupBy(workloads, (*Workload).String), func(same []*Workload) string {
		return same[0].String() + " in " + spell.List(xslices.Unique(xslices.Map(same, func(w *Workload) string { return w.Overlay })), "and")
	}), "and")
}

func listName(list ir.List, t *manifest.Template) string {
	field, _ := t.ListPath(list)
	return field[len(field)-1]
}

func (v verifier) withRuleCause(d diag.Diagnostic, r *ir.Rule, site *Site) diag.Diagnostic {
	switch {
	case site == nil:
		return d.WithHelp("no resource or patch has a place for it; compile the build instead: %s", pipeline(v.build))
	case !site.File.Given:
		return d.WithHelp("it belongs in %s, which is not among the inputs: name the folder that holds the base and all of its overlays, or compile the build: %s",
			site.File.Source.Name, pipeline(v.build))
	case !slices.Contains(site.Rules, r) && site.Place != nil:
		return d.WithRelated(site.Place.Nearest.Span(), "this patch replaces the list").
			WithHelp("the patch also applies to %s, which the rule does not pick: give this workload a patch of its own", describe(site.passedBy(r)))
	case len(v.mistakenForSelf(r, site)) > 0:
		return d.WithRelated(site.Place.Nearest.Span(), "this patch replaces the list").
			WithHelp("the patch also applies to %s, and cannot say self for each: take the list out of it, or give each workload a patch of its own",
				describe(v.mistakenForSelf(r, site)))
	case r.Self != nil && !slices.ContainsFunc(v.places[r.List()], func(p overlay.Place) bool { return p.Effect != overlay.Replaces }) &&
		slices.ContainsFunc(site.workloads, func(w *Workload) bool { return w.Self.ID() != site.self.ID() }):
		return d.WithHelp("its builds give it different selectors, and kustomize would not carry them into this term; "+
			"aim the rule at a label that they share, or compile the build: %s", pipeline(v.build))
	}
	return v.withCause(d, r.List())
}

// withCause points at the last patch that does something to a list which sclc cannot follow.
func (v verifier) withCause(d diag.Diagnostic, list ir.List) diag.Diagnostic {
	for _, place := range v.places[list] {
		switch at := place.Nearest.Span(); place.Effect {
		case overlay.Removes:
			return d.WithRelated(at, "this patch removes the list").
				WithHelp("have the patch set the list instead, to [] if need be, or leave the workload out of the rule")
		case overlay.Merges:
			return d.WithRelated(at, "kustomize merges these with the others by topologyKey").
				WithHelp("keep one spread constraint to a topologyKey: delete the patch's, or the rule")
		case overlay.Amends:
			return d.WithRelated(at, "this patch changes single items of the list").WithHelp("have the patch set the whole list, and sclc writes the rules into it")
		case overlay.Replaces:
		}
	}
	return d.WithHelp(`a transformer, or a patch that is neither a file nor a block after "|", overrides it; move that patch to a file, or compile the build: %s`, pipeline(v.build))
}

// checkHiddenItems warns of a list that is in a patch only because a compile took the patch for a workload.
func (v verifier) checkHiddenItems() {
	for list := range ir.Lists {
		site := v.site(list)
		if site == nil || site.Place == nil || v.written == nil {
			continue
		}
		if shared := v.plan.Site(v.written).Rules; slices.ContainsFunc(site.Rules, func(r *ir.Rule) bool { return !slices.Contains(shared, r) }) {
			continue
		}
		inList := func(c *ir.Constraint) bool { return c.List() == list && !c.FromNodeSelector && c.Operator == "" }
		if len(v.Items[list]) == 0 || slices.ContainsFunc(v.Constraints, inList) {
			continue
		}
		resource, patch := v.plan.templates(v.object.Resource.Node, nil, v.plan.Mark), v.plan.loose(site.Node, nil)
		picked := slices.ContainsFunc(patch, func(t *manifest.Template) bool { return len(v.plan.Program.Matching(t.Workload)) > 0 })
		for _, t := range resource {
			if hidden := xslices.Filter(t.Constraints, inList); picked && t.Part == v.Part && len(hidden) > 0 {
				v.found.Add(code.LostInOverlay.Warning(site.Place.Nearest.Span(), "this list has only generated items, and replaces the hand-written ones of %s", v.written.Workload).
					WithRelated(hidden[0].At, "missing from the build").WithHelp("unless that is meant, delete the list from the patch: the rules are in the resource too"))
			}
		}
	}
}
