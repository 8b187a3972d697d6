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
	"github.com/sclc/sclc/internal/yaml/edit"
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

type Results struct {
	ir.Log
	Workloads []*ir.Workload
	Edits     []edit.Edit

	faults         tree.Faults // each keeps a document from being used
	unjudged       []diag.Span // the documents that have one
	warnings       diag.List   // of typos that hide a workload
	seemingPatches diag.List   // a note on each, to be folded into one
	once           []listFinding
	blocks         []ir.Block
	matched        []int // numbers of rules
	unparsed       int   // documents that are not YAML or JSON
	hasBlocks      bool
	isManifest     bool // some document is an object that kubectl could apply
}

func (r *Results) add(more *Results) {
	r.Merge(&more.Log)
	r.Workloads = append(r.Workloads, more.Workloads...)
	r.Edits = append(r.Edits, more.Edits...)
	r.faults = append(r.faults, more.faults...)
	r.unjudged = append(r.unjudged, more.unjudged...)
	r.warnings.Add(more.warnings...)
	r.seemingPatches.Add(more.seemingPatches...)
	for _, f := range more.once {
		r.addOnce(f)
	}
	r.blocks = append(r.blocks, more.blocks...)
	r.matched = append(r.matched, more.matched...)
	r.unparsed += more.unparsed
	r.hasBlocks = r.hasBlocks || more.hasBlocks
	r.isManifest = r.isManifest || more.isManifest
}

// listFinding is one about a whole List, which each of its items may come upon.
type listFinding struct {
	diag.Diagnostic
	list *tree.Doc
}

func (r *Results) addOnce(f listFinding) {
	if !slices.ContainsFunc(r.once, func(other listFinding) bool { return other.list == f.list && other.Code == f.Code }) {
		r.once = append(r.once, f)
	}
}

// AddOnce adds a finding of which a List gets only the first, even if it is read by item.
func (d *Document) AddOnce(found diag.Diagnostic) {
	if d.Tree.IsItem() {
		d.addOnce(listFinding{found, d.Tree.Whole()})
	} else {
		d.Found.Add(found)
	}
}

type loader struct {
	*Unit
	passes []Pass
	kinds  []*kube.Kind
	links  *manifest.Links // among the loose files
	merger lower.Merger
	trees  sync.Pool // of *tree.Doc, whose memory is used again

	images  Collector[*AppImage]
	parties Collector[*Party]

	overlays *overlays // nil if there is no kustomization
}

// batch is a run of documents, or of the items of a List, that one goroutine takes.
type batch struct {
	file      *File
	documents []tree.Part
	Results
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
	l.trees.New = func() any { return new(tree.Doc) }
	l.kinds, _ = manifest.ParseKinds(u.settings.TemplatePaths) // Validate has seen them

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
	l.links = findLinks(batches)
	parallel.Each(len(batches), func(i int) { l.run(ctx, &batches[i]) })
	for i := range batches {
		batches[i].file.add(&batches[i].Results)
		batches[i].Results = Results{}
	}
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
	doc, _ := l.trees.Get().(*tree.Doc)
	defer l.trees.Put(doc)
	for _, at := range b.documents {
		if ctx.Err() != nil {
			return
		}
		if slices.ContainsFunc(l.passes, Pass.keeps) {
			doc = new(tree.Doc)
		}
		faults, workloads := len(b.faults), len(b.Workloads)
		if fault := doc.ParsePart(at); fault != nil {
			b.faults = append(b.faults, *fault)
			b.unparsed++
		} else if b.file.member != nil || !slices.ContainsFunc(l.passes, func(p Pass) bool { return p.Takes != nil && p.Takes(b.file, doc) }) {
			l.compile(&Document{Results: &b.Results, File: b.file, Tree: doc})
		}
		if len(b.faults) > faults { // a workload that was read in part would be judged wrongly
			b.unjudged, b.Workloads = append(b.unjudged, at.Span), b.Workloads[:workloads]
		}
	}
}
