package driver

import (
	"slices"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/overlay"
	"github.com/sclc/sclc/internal/yaml/edit"
)

// isLoosePatch reports whether the file is a patch of a kustomization that is not built.
func (f *File) isLoosePatch() bool {
	return f.member != nil && !f.member.Built && f.member.Role == overlay.Patch
}

// pickForPatch finds the rules of a patch that is read without its build. A list in it replaces that of its resource.
// So it gets those rules of the resource that go into a list that it has. It gets a new list only from a rule that
// names it, where that hides nothing and the resource does not get the rule itself.
func (l *loader) pickForPatch(d *Document, t *Template) {
	t.IsPatch = true
	if !t.Selected {
		return
	}
	var resources []*manifest.Template
	isGiven := false
	for _, piece := range l.overlays.Resources(t.Object.Kind, t.Object.Name) {
		reader := l.reader(nil)
		for _, o := range reader.Objects(piece.Node, &edit.Patch{}) {
			resources = append(resources, xslices.Filter(o.Templates, func(r *manifest.Template) bool { return r.Part == t.Part })...)
		}
		isGiven = isGiven || piece.File.Given
	}
	if len(resources) == 1 {
		for _, label := range resources[0].Labels {
			if _, own := t.Labels.Get(label.Key); !own {
				t.Labels = t.Labels.With(label.Key, label.Value)
			}
		}
		t.Self = resources[0].Self
	}
	whole := *t.Workload
	whole.IsPatch = len(t.Labels) == 0
	byName := l.program.Matching(t.Workload)
	t.Rules = xslices.Filter(l.program.Matching(&whole), func(r *ir.Rule) bool {
		hides := slices.ContainsFunc(resources, func(resource *manifest.Template) bool { return resource.HasList(r.List()) })
		replaces := t.HasList(r.List()) && (r.List() != ir.SpreadConstraints || !isGiven) // spread constraints are merged
		return replaces || slices.Contains(byName, r) && !isGiven && !hides
	})
	t.Selected = len(t.Rules) > 0 || len(t.Labels) > 0 // or there is no telling which rules its marks are from
	if len(l.program.Rules()) > 0 && (len(t.Labels) == 0 && t.SetsPlacement() || !isGiven && len(t.Rules) < len(l.program.Matching(&whole))) {
		d.Found.Add(code.KustomizePatch.Note(t.At, "this patch of %s is read without its resource, so it may not get the rules that are meant for that", t.Workload).
			WithHelp(`compile the folder that holds the base and its overlays, or what "kustomize build" prints`))
	}
}

// noteSeemingPatch tells of a workload that no kustomization names, and that only a patch could be.
func (l *loader) noteSeemingPatch(d *Document, t *Template) {
	if t.Selected && t.IsPatch && len(l.program.Rules()) > 0 {
		d.seemingPatches.Add(code.KustomizePatch.Note(t.At, "%s has neither a selector nor pod labels, so only a rule that names it applies: it is taken for a kustomize patch", t.Workload).
			WithHelp(`pick it with name(%s), or compile what "kustomize build" prints`, t.Name))
	}
}
