package driver

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// intake decides which files a project takes in, and says why it passes over the others.
// A file that was named is always taken in.
type intake struct {
	project   *Project
	charts    charts
	goal      Goal
	templates diag.List // the first placeholder of each template that is in no chart
	patches   diag.List // a note on each workload that is taken for a patch
}

func newIntake(p *Project, inputs []Input, goal Goal) *intake {
	return &intake{project: p, charts: findCharts(inputs), goal: goal}
}

// wants reports whether a file is worth parsing.
func (in *intake) wants(f *File) bool { return f.Unread == "" && !in.isChartTemplate(f) }

// isChartTemplate goes by a file's place alone: even one that is valid YAML is Helm's to render.
func (in *intake) isChartTemplate(f *File) bool {
	return f.InFolder && in.charts.hasTemplate(f.Input)
}

// take goes through the files once their documents have been read.
func (in *intake) take(files []*File) {
	for _, f := range files {
		in.project.Blocks = append(in.project.Blocks, f.blocks...)
		reason := in.passOver(f)
		if reason == "" {
			in.add(f)
			reason = f.flaw()
		}
		if reason != "" {
			in.project.Skipped = append(in.project.Skipped, Skipped{f.Name, reason})
		}
		in.charts.record(f, reason)
	}
	in.project.Found.Add(in.charts.notes()...)
	in.fold(in.templates, "other template")
	in.fold(in.patches, "other")
}

// passOver returns the reason to leave a file out of the project, if there is one.
func (in *intake) passOver(f *File) Reason {
	switch placeholder, isTemplate := f.placeholder(); {
	case f.Unread == Excluded:
		return Excluded
	case in.goal == Judge && f.hasBlocks && len(f.faults) == 0:
		return ""
	case f.isData() && !manifest.MayDeclare(f.Source.Text):
		return KustomizeInput
	case !f.InFolder || f.IsBuilt():
		return ""
	case in.isChartTemplate(f):
		return Unrendered
	case f.Unread != "" && !f.mentionsKind():
		return f.Unread
	case isTemplate:
		if in.charts.outermost(f.Input) == nil {
			placeholder.Severity = diag.Note
			placeholder.Message += ", so the file is passed over"
			in.templates.Add(placeholder)
		}
		return Unrendered
	case f.Unread == "" && !f.isManifest && (len(f.faults) == 0 || !f.mentionsKind()):
		in.project.Found.Add(f.warnings...)
		return NoManifest
	}
	return ""
}

func (in *intake) add(f *File) {
	p := in.project
	p.Files = append(p.Files, f)
	if f.Unread != "" {
		f.faults = nil // of decoding its start
		f.faults.Add(code.Limit.Error(f.Source.Span(0, 0), "the file is larger than %d MiB", limit.ManifestBytes>>20).
			WithHelp("name the file itself, and not its folder; or split it into smaller files"))
	}
	p.Broken = p.Broken || len(f.faults) > 0
	if placeholder, ok := f.placeholder(); ok { // all else follows from it
		p.Found.Add(placeholder)
		p.Gaps = append(p.Gaps, ir.NewGap(placeholder.Span, nil))
		return
	}
	if len(f.faults) > 0 {
		p.Gaps = append(p.Gaps, ir.NewGap(f.faults[0].Span, f.unjudged))
		if f.InFolder && f.flaw() != "" {
			f.faults[0].Help += "; or leave the file out, with --exclude or a .sclcignore"
		}
	}
	p.Found.Add(f.warnings...)
	p.Found.Add(f.faults.Diagnostics()...)
	p.Merge(&f.Log)
	in.patches.Add(f.seemingPatches...)
	p.Workloads = append(p.Workloads, f.Workloads...)
	for _, rule := range f.matched {
		p.Matched[rule] = true
	}
}

// fold makes one note of many that say the same of different files.
func (in *intake) fold(notes diag.List, other string) {
	notes = slices.DeleteFunc(notes, in.project.Settings.Policy().Silences)
	if len(notes) == 0 {
		return
	}
	note := notes[0]
	if others := xslices.Map(notes[1:], func(d diag.Diagnostic) string { return d.Span.File() }); len(others) > 0 {
		note.Message += ", like " + spell.Count(len(others), other) + ": " + spell.List(xslices.Unique(others), "and")
	}
	in.project.Found.Add(note)
}

// flaw says why a file that was taken in could not be read to its end, if so.
func (f *File) flaw() Reason {
	switch _, isTemplate := f.placeholder(); {
	case f.Unread != "":
		return f.Unread
	case isTemplate:
		return Unrendered
	case len(f.Data) > limit.DumpBytes:
		return TooLarge
	case f.unparsed > 0:
		return Unparsable
	}
	return ""
}

func (f *File) placeholder() (diag.Diagnostic, bool) {
	i := slices.IndexFunc(f.faults, func(fault tree.Fault) bool { return fault.Cause == tree.Placeholder })
	if i < 0 {
		return diag.Diagnostic{}, false
	}
	return f.faults[i].Diagnostic, true
}

// mentionsKind tells a broken manifest, or values that declare pods, from a file that never was one, such as JSON with comments.
func (f *File) mentionsKind() bool {
	text := f.Source.Text
	if text == "" { // it could not be decoded
		text = strings.ReplaceAll(string(f.Data[:min(len(f.Data), 1<<16)]), "\x00", "") // as UTF-16 and UTF-32 pad ASCII
	}
	// Of a large List there is only the start, and its kind may come last.
	return manifest.MayDeclare(text) || strings.Contains(text, "apiVersion") && (f.Unread != "" || strings.Contains(text, "kind"))
}
