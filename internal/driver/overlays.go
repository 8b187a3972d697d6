package driver

import (
	"context"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/parallel"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/overlay"
	"github.com/sclc/sclc/internal/overlay/route"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// The files of a kustomization take two ways through the driver. Its resources and patches, as they are written, get
// the rules and are edited. The objects of its builds are what is judged.

// Goal says what the edits to a kustomization are for.
type Goal uint8

const (
	Judge   Goal = iota // they are never written, so they may reach the files outside the inputs too
	Rewrite             // they replace the inputs
	Export              // there are none: each build gets all of its rules, for a back end to write down
)

// overlays is the kustomizations of a unit.
type overlays struct {
	*overlay.Tree
	*route.Plan
	written []*File // that the builds read, and that can be edited
}

// openOverlays builds the kustomizations among the files, if there are any.
func (l *loader) openOverlays(ctx context.Context, files []*File, in *intake) {
	var inputs []overlay.Input
	for _, f := range files {
		if f.Unread == Excluded || in.wants(f) && f.unparsed == 0 {
			inputs = append(inputs, overlay.Input{Source: f.Source, Excluded: f.Unread == Excluded})
		}
	}
	reader := l.reader(nil)
	wanted := func(apiVersion, kind, text string) bool {
		return reader.Concerns(apiVersion, kind) || manifest.MayDeclare(text) || slices.ContainsFunc(l.passes, Pass.keeps)
	}
	built := overlay.Open(ctx, inputs, overlay.Options{Disk: l.settings.ReadDisk, Loose: l.settings.Loose, Wanted: wanted, Omit: l.omit})
	if built == nil {
		return
	}
	l.overlays = &overlays{Tree: built, Plan: route.New(built, route.Options{Program: l.program, Mark: l.merger.Mark, Reader: reader})}
	for _, f := range files {
		if f.member = built.File(f.Source); f.IsBuilt() {
			l.overlays.written = append(l.overlays.written, f)
		}
	}
	if l.goal == Judge {
		for _, outside := range built.Outside() {
			l.overlays.written = append(l.overlays.written, &File{Input: Input{Name: outside.Source.Name}, Source: outside.Source, member: outside})
		}
	}
	l.project.Found.Add(built.Notes...)
	l.project.Overlays = newOverlays(built)
}

// IsBuilt reports whether a build reads the file, which is then not judged by itself.
func (f *File) IsBuilt() bool { return f.member != nil && f.member.Built && !f.isData() }

// IsManifest reports whether the file is more than an instruction to kustomize, or than something to lint.
func (f *File) IsManifest() bool { return f.isManifest || !f.IsBuilt() && !f.InFolder }

// loadOverlays edits the files of the builds, verifies the edits, and then takes each build through the passes.
func (l *loader) loadOverlays(ctx context.Context) {
	o := l.overlays
	parallel.Each(len(o.written), func(i int) {
		f := o.written[i]
		for _, doc := range f.member.Docs {
			l.compile(newDocument(&f.Results, f, doc))
		}
	})
	faulty := func(f *File) bool { return len(f.faults) > 0 || f.Found.HasErrors() }
	if l.program != ir.NoRules && l.goal != Export && !slices.ContainsFunc(o.written, faulty) {
		texts := map[*overlay.File]string{}
		for _, f := range xslices.Filter(o.written, func(f *File) bool { return len(f.Edits) > 0 }) {
			texts[f.member] = edit.Edited(f.Source.Span(0, len(f.Source.Text)), f.Edits)
		}
		for i, found := range o.Verify(ctx, texts) {
			l.project.Found.Add(l.project.Overlays.Admit(o.Builds[i].Name, found...)...)
		}
	}
	for _, b := range o.Builds {
		for _, object := range b.Objects {
			l.project.Built = append(l.project.Built, &File{Input: Input{Name: b.Name}, object: object})
		}
	}
	parallel.Each(len(l.project.Built), func(i int) {
		if f := l.project.Built[i]; ctx.Err() == nil {
			l.compile(newDocument(&f.Results, f, f.object.Doc))
		}
	})
}

// addBuilt takes in the objects of the builds, and the faults of the files that only the builds have named.
func (l *loader) addBuilt() {
	p := l.project
	for _, f := range l.overlays.written {
		if !f.member.Given {
			p.Found.Add(slices.Concat(f.warnings, f.faults.Diagnostics(), f.Found)...)
			p.Workloads, p.Blocks = append(p.Workloads, f.Workloads...), append(p.Blocks, f.blocks...)
		}
	}
	for _, f := range p.Built {
		if len(f.faults) > 0 {
			f.Workloads, p.Broken = nil, true
			p.Gaps = append(p.Gaps, ir.NewGap(f.faults[0].Span, []diag.Span{f.object.Doc.Span(0, len(f.object.Doc.Text))}))
		}
		f.Found = p.Overlays.Admit(f.Name, slices.Concat(f.warnings, f.faults.Diagnostics(), f.Found)...)
		p.Merge(&f.Log)
		p.Workloads = append(p.Workloads, f.Workloads...)
	}
	for _, r := range l.overlays.Matched() {
		p.Matched[r.Number] = true
	}
}

// readPatch takes each list that a patch sets for a workload of its own. It returns the patch as an object, which
// is known unless it is for a kind that may hold Helm values.
func (l *loader) readPatch(d *Document) []*manifest.Object {
	root := d.Tree.Root()
	d.isManifest = d.isManifest || d.File.member.Role == overlay.Patch && root.Get("kind").Exists()
	whole := &manifest.Object{Node: root}
	for _, site := range l.overlays.Sites(d.Tree) {
		t := &Template{Template: site.Template(&d.Patch), Selected: site.Selected, Rules: site.Rules}
		site.Adapt(t.Template)
		l.readFields(d, t)
		whole.Templates = append(whole.Templates, t.Template)
	}
	if len(whole.Templates) == 0 && l.overlays.Patches(d.Tree) {
		whole.Templates = append(whole.Templates, &manifest.Template{}) // so that any mark in it is a stray one
	}
	d.Found.Add(manifest.StrayMarks(d.Tree, []*manifest.Object{whole})...)
	whole.APIVersion, whole.Kind, whole.Name = root.Get("apiVersion").Str(), root.Get("kind").Str(), root.Get("metadata", "name").Str()
	reader := l.reader(nil)
	whole.IsKnown = root.Kind() != tree.Map || reader.Concerns(whole.APIVersion, whole.Kind)
	return []*manifest.Object{whole}
}

// pickInOverlay gives a workload of a resource or of a build the rules that were routed to it.
func (l *loader) pickInOverlay(d *Document, t *Template) {
	t.IsPatch = false
	if d.IsOfBuild() {
		if w := l.overlays.Workload(d.File.object, t.Part); w != nil {
			t.Overlay, t.Aliases, t.Selected, t.Rules = w.Overlay, w.Aliases, w.Selected, w.Rules
		}
	} else if site := l.overlays.Site(t.Template); site != nil {
		t.Selected, t.Rules = site.Selected, site.Rules
		site.Adapt(t.Template)
	}
}
