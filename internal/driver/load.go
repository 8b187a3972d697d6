// Package driver takes manifests through the compiler in one pass. For each document it parses the text, reads the
// workloads, binds and lowers their rules, runs the caller's passes, and drops the tree.
package driver

import (
	"context"
	"slices"
	"sync"
	"unsafe"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/parallel"
	"github.com/sclc/sclc/internal/base/textfile"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/lower"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/overlay"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Project is all that is known once the manifests have been read.
type Project struct {
	ir.Log
	Program   *ir.Program
	Settings  Settings
	Target    kube.Target // as the rules and the settings give it
	Selected  []string    // KIND/NAME of the only workloads that the rules were applied to, if any
	Files     []*File     // without those that were passed over
	Skipped   []Skipped
	Built     []*File // one for each object of a build
	Overlays  *Overlays
	Workloads []*ir.Workload
	Blocks    []ir.Block
	AppImages []*AppImage // these two only if the goal is to Judge
	Parties   []*Party
	Matched   []bool  // for each rule: it applies to some workload
	RulesOnly bool    // no manifests were given
	Broken    bool    // some document could not be read, so the workloads are not all there
	Gaps      ir.Gaps // those documents

	Conflicts []ir.Conflict // those to report, in order, once the project has been checked; they are not in Found
}

func (p *Project) MissingSelected() []string {
	return slices.DeleteFunc(slices.Clone(p.Selected), func(name string) bool {
		return slices.ContainsFunc(p.Workloads, func(w *ir.Workload) bool { return w.IsNamed(name) })
	})
}

// File is one input or one object of a build, and what its documents gave.
type File struct {
	Input
	Source   *diag.Source
	Encoding textfile.Encoding
	Results

	member *overlay.File // what the kustomizations make of an input, if there are any
	object *overlay.Object
}

type loader struct {
	*Unit
	passes      []Pass
	looseReader manifest.Reader // as it starts on a document that is in no build
	merger      lower.Merger
	spare       sync.Pool // of *memory

	images  Collector[*AppImage]
	parties Collector[*Party]

	overlays *overlays // nil if there is no kustomization
}

// Load reads the inputs on every core, with the given passes ahead of the unit's own. It fails only if the context ends.
func (u *Unit) Load(ctx context.Context, first ...Pass) (*Project, error) {
	u.project = &Project{
		Program: u.program, Settings: u.settings, Target: u.target, Selected: u.selected,
		RulesOnly: len(u.inputs) == 0, Matched: make([]bool, len(u.program.Rules())),
	}
	if err := u.settings.Validate(); err != nil {
		u.project.Found.Add(code.InvalidOption.Error(diag.Span{}, "%s", err))
		u.project.Broken = true
		return u.project, nil
	}
	l := &loader{Unit: u, passes: slices.Concat(first, u.passes), merger: lower.Merger{Mark: manifest.MarkOf(u.settings.Owner)}}
	l.spare.New = func() any { return new(memory) }
	kinds, _ := manifest.ParseKinds(u.settings.TemplatePaths) // Validate has seen them
	l.looseReader = manifest.Reader{Kinds: kinds, Namespace: u.settings.Namespace, Selects: l.selects, NameKey: u.program.Spelling().NameKey}

	in := newIntake(u.project, u.inputs, u.goal)
	files, documents := make([]*File, len(u.inputs)), make([][]tree.Part, len(u.inputs))
	parallel.Each(len(files), func(i int) {
		files[i] = decode(u.inputs[i])
		if in.wants(files[i]) {
			documents[i] = tree.Parts(files[i].Source)
		}
	})
	l.openOverlays(ctx, files, in)
	var batches []batch
	for i, f := range files {
		if f.IsBuilt() {
			continue
		}
		for run := range slices.Chunk(documents[i], 64) {
			batches = append(batches, batch{file: f, documents: run})
		}
	}
	l.looseReader.Links = findLinks(batches)
	parallel.Each(len(batches), func(i int) { l.run(ctx, &batches[i]) })
	gather(batches)
	for _, f := range files {
		for _, found := range f.once {
			f.Found.Add(found.Diagnostic)
		}
	}
	if l.overlays != nil {
		l.loadOverlays(ctx)
	}
	in.take(files)
	if l.overlays != nil {
		l.addBuilt()
	}
	u.project.AppImages, u.project.Parties = l.images.All(u.project), l.parties.All(u.project)
	return u.project, ctx.Err()
}

func decode(in Input) *File {
	source, encoding, found := textfile.Decode(in.Name, unsafe.String(unsafe.SliceData(in.Data), len(in.Data)), limit.DumpBytes)
	f := &File{Input: in, Source: source, Encoding: encoding}
	f.unparsed = len(found)
	f.faults.Add(found...)
	return f
}

func (l *loader) run(ctx context.Context, b *batch) {
	m, _ := l.spare.Get().(*memory)
	defer l.spare.Put(m)
	for _, at := range b.documents {
		if ctx.Err() != nil {
			return
		}
		if slices.ContainsFunc(l.passes, Pass.keeps) {
			m = new(memory)
		}
		doc, faults, workloads := &m.tree, len(b.faults), len(b.Workloads)
		if fault := doc.ParsePart(at); fault != nil {
			b.faults = append(b.faults, *fault)
			b.unparsed++
		} else if b.file.member != nil || !slices.ContainsFunc(l.passes, func(p Pass) bool { return p.Takes != nil && p.Takes(b.file, doc) }) {
			l.compile(m.next(&b.Results, b.file, doc))
		}
		if len(b.faults) > faults { // a workload that was read in part would be judged wrongly
			b.unjudged, b.Workloads = append(b.unjudged, at.Span), b.Workloads[:workloads]
		}
	}
}
