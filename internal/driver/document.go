package driver

import (
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/lower"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/overlay"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Document is one document, with the changes that the rules ask of it. A pass adds to its Results.
type Document struct {
	*Results
	File      *File
	Tree      *tree.Doc
	Objects   []*manifest.Object
	Templates []*Template      // of all the objects
	Blocks    []manifest.Block // of a document as it is written
	Patch     edit.Patch       // not yet settled

	embedded *manifest.Embedded // that it is the text of, if any
	memory   *memory
}

// IsBuilt reports whether the document is judged through a build. Text within it is not, since no patch reaches into that.
func (d *Document) IsBuilt() bool { return d.File.IsBuilt() && d.embedded == nil }

// IsOfBuild reports whether the document is an object that a build has made, and so is written in no file.
func (d *Document) IsOfBuild() bool { return d.File.object != nil }

type Template struct {
	*manifest.Template
	Selected bool       // the rules are for it, and so its generated items are replaced
	Rules    []*ir.Rule // that apply to it
	Outcome  lower.Outcome

	faults   tree.Faults // of its placement fields
	rejected bool        // they have been reported, so it gets no rules
}

// RejectFaultyFields is a pass for whoever judges the hand-written fields, and so needs them all to be readable.
// Without it, a fault is reported only where a compile must write beside it.
var RejectFaultyFields = Pass{BeforeBind: func(d *Document) {
	for _, t := range d.Templates {
		d.reject(t, t.faults)
	}
}}

// DryRun is a pass for whoever judges what a compile would do, and runs no back end.
var DryRun = Pass{Edits: true, AfterBind: func(d *Document) {
	faults := d.Patch.Resolve(d.Tree.Root())
	d.Found.Add(faults...)
	if d.IsBuilt() && len(faults) == 0 && !d.Patch.IsEmpty() { // the builds are made again with the edits
		d.Edits = append(d.Edits, d.Patch.Splice(d.Tree).Edits...)
	}
}}

func (d *Document) reject(t *Template, faults tree.Faults) {
	if len(faults) > 0 && !t.rejected {
		d.faults = append(d.faults, faults...)
		t.rejected = true
	}
}

// compile takes a document through its phases: read, bind and lower, with the passes between them.
func (l *loader) compile(d *Document) {
	faultsBefore := len(d.faults)
	var objects []*manifest.Object
	if d.IsBuilt() && d.File.member.Role != overlay.Resource {
		objects = l.readPatch(d)
	} else {
		l.read(d)
		objects = d.Objects
	}
	if !d.IsOfBuild() {
		declarations := l.readValues(d, objects)
		if d.embedded == nil {
			defer l.compileEmbedded(d, objects, declarations, len(d.Edits))
		}
	}
	for _, pass := range l.passes {
		if pass.BeforeBind != nil && pass.sees(d) {
			pass.BeforeBind(d)
		}
	}
	for _, t := range d.Templates {
		l.bind(d, t)
	}
	if len(d.faults) > faultsBefore {
		return
	}
	l.collectKuscia(d)
	for _, pass := range l.passes {
		if pass.AfterBind != nil && pass.sees(d) {
			pass.AfterBind(d)
		}
	}
}

func (p Pass) sees(d *Document) bool {
	return p.Edits && !d.IsOfBuild() || !p.Edits && !d.IsBuilt()
}

func (l *loader) read(d *Document) {
	reader := &d.memory.reader
	*reader = l.reader(d.File)
	reader.ObjectsIn, reader.TemplatesIn = &d.memory.objects, &d.memory.found
	d.Objects = d.objects(reader)
	d.faults = append(d.faults, reader.Faults...)
	d.warnings.Add(reader.Warnings...)
	for _, w := range reader.UnknownKinds {
		if len(l.selected) == 0 && len(l.program.Matching(w)) > 0 {
			d.Found.Add(code.UnknownKind.Note(w.At, "a rule matches the pods of %s, but sclc does not know this kind and leaves it alone", w).
				WithHelp("add it: --template-path %s=spec.template", w.Kind.Name))
		}
	}
	for _, o := range d.Objects {
		d.isManifest = d.isManifest || len(o.Templates) > 0 || o.APIVersion != "" && o.Group() != "kustomize.config.k8s.io"
		for _, found := range o.Templates {
			found.Target = l.target
			t := d.memory.templates.New()
			t.Template = found
			l.pick(d, t)
			l.readFields(d, t)
		}
	}
	if !d.IsOfBuild() {
		d.Found.Add(manifest.StrayMarks(d.Tree, d.Objects)...)
	}
}

func (l *loader) readFields(d *Document, t *Template) {
	var mark manifest.Mark
	if t.Selected {
		mark = l.merger.Mark
	}
	t.faults = t.ReadFields(mark)
	d.Templates = append(d.Templates, t)
	if t.HasPods() && !d.IsBuilt() {
		d.Workloads = append(d.Workloads, t.Workload)
	}
}

// objects returns those of a document.
func (d *Document) objects(reader *manifest.Reader) []*manifest.Object {
	if d.embedded != nil {
		return reader.EmbeddedObjects(*d.embedded, d.Tree, &d.Patch)
	}
	root := d.Tree.Root()
	if d.File.isData() && root.Get("apiVersion").Exists() { // kustomize does not deploy it, and it is no Helm values
		return []*manifest.Object{{Node: root, Patch: &d.Patch, IsKnown: true}}
	}
	return reader.Objects(root, &d.Patch)
}

func (f *File) isData() bool {
	return f.member != nil && f.member.Built && f.member.Role == overlay.Data
}
