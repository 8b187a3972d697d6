// Package driver takes manifests through the compiler in one pass: each document is parsed, its workloads get their
// rules, a visitor sees it, and its tree is dropped. What stays is a summary of each workload.
package driver

import (
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/parallel"
	"github.com/sclc/sclc/internal/base/textfile"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/lower"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Project is all that is known once the manifests have been read.
type Project struct {
	Program   *ir.Program
	Files     []*File // without those that were passed over
	Workloads []*ir.Workload
	Found     diag.List
	Matched   []bool // for each rule: it applies to some workload
	Alone     bool   // no manifests were given
	Broken    bool   // some document could not be read, so the workloads are not all there
}

// File is one input, and what its documents gave.
type File struct {
	Input
	Source   *diag.Source
	Encoding textfile.Encoding
	Results
}

// Results are gathered from documents, in their order.
type Results struct {
	Found     diag.List
	Workloads []*ir.Workload
	Edits     []edit.Edit
	Emitted   []Emitted
	Outlines  []kuscia.Outline
	Removed   int // generated items that no rule asks for any more

	matched  []int // numbers of rules
	manifest bool  // some document is an object that kubectl could apply
	broken   bool
}

// Emitted is what a visitor made of one object.
type Emitted struct {
	Workload *ir.Workload
	Value    tree.Value
}

func (r *Results) add(more *Results) {
	r.Found, r.Workloads = append(r.Found, more.Found...), append(r.Workloads, more.Workloads...)
	r.Edits, r.Emitted = append(r.Edits, more.Edits...), append(r.Emitted, more.Emitted...)
	r.Outlines = append(r.Outlines, more.Outlines...)
	r.Removed, r.matched = r.Removed+more.Removed, append(r.matched, more.matched...)
	r.manifest, r.broken = r.manifest || more.manifest, r.broken || more.broken
}

type loader struct {
	Options
	kinds  manifest.Kinds
	merger lower.Merger
	trees  sync.Pool // of *tree.Doc, whose memory is used again
}

// batch is a run of documents that one goroutine takes.
type batch struct {
	file      *File
	documents []diag.Span
	Results
}

// Load reads the inputs on every core.
func Load(inputs []Input, opts Options) *Project {
	project := &Project{Program: opts.Program, Alone: len(inputs) == 0, Matched: make([]bool, len(opts.Program.Rules()))}
	if err := opts.Validate(); err != nil {
		project.Found, project.Broken = diag.List{code.InvalidOption.Error(diag.Span{}, "%s", err)}, true
		return project
	}
	l := &loader{Options: opts, merger: lower.Merger{Mark: manifest.MarkOf(opts.Owner)}}
	l.kinds, _ = manifest.ParseKinds(opts.TemplatePaths) // Validate has seen them

	files, documents := make([]*File, len(inputs)), make([][]diag.Span, len(inputs))
	parallel.Each(len(inputs), func(i int) {
		f := &File{Input: inputs[i]}
		f.Source, f.Encoding, f.Found = textfile.Decode(f.Name, unsafe.String(unsafe.SliceData(f.Data), len(f.Data)), limit.ManifestBytes)
		files[i], documents[i], f.broken = f, tree.Split(f.Source), len(f.Found) > 0
	})
	var batches []batch
	for i, f := range files {
		for run := range slices.Chunk(documents[i], 64) {
			batches = append(batches, batch{file: f, documents: run})
		}
	}
	parallel.Each(len(batches), func(i int) { l.run(&batches[i]) })
	for i := range batches {
		batches[i].file.add(&batches[i].Results)
		batches[i].Results = Results{}
	}
	for _, f := range files {
		project.add(f)
	}
	project.reviewKuscia()
	return project
}

func (l *loader) run(b *batch) {
	doc, ok := l.trees.Get().(*tree.Doc)
	if !ok {
		doc = &tree.Doc{}
	}
	defer l.trees.Put(doc)
	const worthTelling = 8 // of a batch's documents; a file with more that do not parse is no manifest
	faults := 0
	for _, at := range b.documents {
		if fault := doc.Parse(at); fault != nil {
			b.Found, b.broken = append(b.Found, fault.Diagnostic), true
			if faults++; faults == worthTelling {
				return
			}
		} else {
			l.document(&Document{Results: &b.Results, File: b.file, Tree: doc})
		}
	}
}

func (p *Project) add(f *File) {
	unrendered := slices.IndexFunc(f.Found, func(d diag.Diagnostic) bool { return d.Code == string(code.Unrendered) })
	switch {
	case unrendered >= 0 && f.InFolder:
		note := f.Found[unrendered]
		note.Severity, note.Message = diag.Note, note.Message+", so the file is passed over"
		p.Found.Add(note)
		return
	case unrendered >= 0:
		f.Found = f.Found[unrendered : unrendered+1] // the rest follows from it
	case f.InFolder && !f.manifest && (!f.broken || !mentionsKind(f)):
		p.Found.Add(slices.DeleteFunc(f.Found, func(d diag.Diagnostic) bool { return d.Code != string(code.SuspectWorkload) })...)
		return
	}
	p.Files, p.Workloads, p.Broken = append(p.Files, f), append(p.Workloads, f.Workloads...), p.Broken || f.broken
	p.Found.Add(f.Found...)
	for _, rule := range f.matched {
		p.Matched[rule] = true
	}
}

// mentionsKind tells a broken manifest from a file that never was one, such as JSON with comments.
func mentionsKind(f *File) bool {
	text := f.Source.Text
	if text == "" { // it could not be decoded
		text = strings.ReplaceAll(string(f.Data[:min(len(f.Data), 1<<16)]), "\x00", "") // as UTF-16 and UTF-32 pad ASCII
	}
	return strings.Contains(text, "apiVersion") && strings.Contains(text, "kind")
}
