package driver

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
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
}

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

func (l *loader) compile(d *Document) {
	if !slices.ContainsFunc(l.passes, Pass.keeps) {
		defer d.Patch.Release()
	}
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
	reader := l.reader(d.File)
	d.Objects = d.objects(&reader)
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
			t := &Template{Template: found}
			l.pick(d, t)
			l.readFields(d, t)
		}
	}
	if !d.IsOfBuild() {
		d.Found.Add(manifest.StrayMarks(d.Tree, d.Objects)...)
	}
}

func (l *loader) selects(w *ir.Workload) bool {
	return l.program != ir.NoRules && !w.Layout.NoPods && (len(l.selected) == 0 || slices.ContainsFunc(l.selected, w.IsNamed))
}

// pick finds the rules of a workload.
func (l *loader) pick(d *Document, t *Template) {
	if d.IsBuilt() || d.IsOfBuild() {
		l.pickInOverlay(d, t)
		return
	}
	if t.Selected = l.selects(t.Workload); t.Selected {
		t.Rules = l.program.Matching(t.Workload)
	}
	if d.File.isLoosePatch() && !t.IsDeclared || t.IsPatch && l.overlays != nil && l.overlays.Blind {
		l.pickForPatch(d, t)
	} else {
		l.noteSeemingPatch(d, t)
	}
	if t.Selected && d.File.member != nil && d.File.member.Unjudged {
		t.Rules = l.overlays.WithKept(t.Template, t.Rules, &d.Found)
	}
	for _, r := range t.Rules {
		d.matched = append(d.matched, r.Number)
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

// bind gives a workload the constraints of its rules, and lowers them into the document's patch.
func (l *loader) bind(d *Document, t *Template) {
	if len(t.Rules) > 0 { // a duplicate key is reported later, and only if it lies on the way to a change
		d.reject(t, slices.DeleteFunc(t.faults, func(f tree.Fault) bool { return f.Cause == tree.DuplicateKey }))
	}
	log := &d.Log
	if d.IsBuilt() { // advice comes from the builds, which know the labels
		log = &ir.Log{}
		defer func() {
			d.Found.Add(xslices.Filter(log.Found, func(f diag.Diagnostic) bool { return f.Severity == diag.Error })...)
		}()
	}
	b := binder{Template: t.Template, nameKey: l.program.Spelling().NameKey, log: log}
	b.adaptHandWritten()
	b.warnOfLostTerms()
	defer b.adaptToPlatform()
	if !t.Selected || t.rejected {
		return
	}
	t.Recreated = len(t.Rules) > 0 && t.IsLivePod()
	if t.Kind.Operator != nil {
		l.bindOperated(d, t, b)
	} else {
		t.Outcome = l.merger.Merge(t.Template, b.bindAll(t.Rules), log)
	}
}

func (b binder) bindAll(rules []*ir.Rule) []lower.Bound {
	bound := make([]lower.Bound, 0, len(rules))
	b.Constraints = slices.Grow(b.Constraints, len(rules))
	for _, r := range rules {
		if c := b.bind(r); c != nil {
			bound = lower.AppendBound(bound, r, c, b.Workload)
			b.Constraints = append(b.Constraints, c)
		}
		if b.Kind.OnePerNode && excludesNodes(r) && isSweeping(r) {
			b.log.Found.Add(code.ConfinedDaemonSet.Warning(r.PrimaryAt, "this rule also confines %s, which is meant to run on every node", b.Workload).
				WithRelated(b.At, "defined here").WithHelp(`write "not kind(%s)" in the primary, or name the %[1]s if this is meant`, b.Kind.Name))
		}
	}
	return bound
}

func excludesNodes(r *ir.Rule) bool {
	return r.Requires(relation.PodAffinity) || r.Requires(relation.Spread) || r.Requires(relation.NodeAffinity) && !r.Selector.IsAll()
}

// isSweeping reports whether a rule applies to a workload that has none of the labels in its primary.
func isSweeping(r *ir.Rule) bool { return r.Primary.Matches(nil) }
