package driver

import (
	"iter"
	"path/filepath"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
)

// ChartFile makes a folder a Helm chart, which renders all that is in its TemplatesFolder.
const (
	ChartFile       = "Chart.yaml"
	TemplatesFolder = "templates"
)

type chart struct {
	file      *diag.Source // its Chart.yaml
	found     bool         // that was found in a folder, and is not excluded
	templates int          // that were passed over, with those of its subcharts
}

// charts are the Helm charts that the names of the inputs tell of, by folder.
type charts map[string]*chart

func findCharts(inputs []Input) charts {
	all := charts{}
	for _, in := range inputs {
		for _, name := range []string{in.Chart, in.Name} {
			if filepath.Base(name) == ChartFile {
				all[filepath.Dir(name)] = &chart{file: &diag.Source{Name: name}}
			}
		}
	}
	return all
}

// folders yields those that hold a file, from the innermost out, as far as its name tells.
func folders(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		dir := filepath.Dir(name)
		for yield(dir) && dir != filepath.Dir(dir) && filepath.Base(dir) != ".." {
			dir = filepath.Dir(dir)
		}
	}
}

func (all charts) hasTemplate(in Input) bool {
	if len(all) == 0 || in.Chart != "" {
		return in.Chart != ""
	}
	for dir := range folders(in.Name) {
		if filepath.Base(dir) == TemplatesFolder && all[filepath.Dir(dir)] != nil {
			return true
		}
	}
	return false
}

// outermost returns the chart that a file is rendered with, or nil. A subchart is rendered with its parent.
func (all charts) outermost(in Input) (found *chart) {
	if len(all) == 0 {
		return nil
	}
	if in.Chart != "" {
		return all[filepath.Dir(in.Chart)]
	}
	for dir := range folders(in.Name) {
		if c := all[dir]; c != nil && (found == nil || found == all[subchart(dir, in.Name)]) {
			found = c
		}
	}
	return found
}

// subchart returns the folder in a chart's charts/ that holds a file, or "".
func subchart(chart, name string) string {
	for dir := range folders(name) {
		if filepath.Dir(dir) == filepath.Join(chart, "charts") {
			return dir
		}
	}
	return ""
}

// record counts a file towards the note of its chart.
func (all charts) record(f *File, passedOver Reason) {
	switch c := all.outermost(f.Input); {
	case c == nil || !f.InFolder || passedOver == Excluded:
	case passedOver == Unrendered:
		c.templates++
	case f.Name == c.file.Name:
		c.file, c.found = f.Source, true
	}
}

func (all charts) notes() (notes diag.List) {
	for dir, c := range all {
		what := "what it deploys is not judged"
		switch {
		case c.templates == 1:
			what = "its template is passed over"
		case c.templates > 1:
			what = "its " + spell.Count(c.templates, "template") + " are passed over"
		case !c.found:
			continue
		}
		notes.Add(code.Unrendered.Note(c.file.Span(0, 0), "this is a Helm chart that has not been rendered, so %s", what).
			WithHelp("give sclc what it renders: helm template %s | sclc check -", dir))
	}
	return notes.Sorted()
}
