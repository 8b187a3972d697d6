// Package codegen compiles rules into manifests. Each back end, in a package beneath this one, writes down
// the same changes in its own way.
package codegen

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/codegen/internal/jsonpatch"
	"github.com/sclc/sclc/codegen/internal/kuscia"
	"github.com/sclc/sclc/codegen/internal/kustomize"
	"github.com/sclc/sclc/codegen/internal/splice"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/sema"
	"github.com/sclc/sclc/sema/check"
)

// Emit names a back end.
type Emit string

// The back ends.
const (
	YAML      Emit = "yaml"      // the manifests themselves, patched; JSON stays JSON
	JSONPatch Emit = "jsonpatch" // an RFC 6902 patch for one workload
	Kustomize Emit = "kustomize" // a kustomize Component
	Kuscia    Emit = "kuscia"    // a list of Kuscia deploy templates
)

// Options say what to compile and how. The zero value patches every workload.
type Options struct {
	sema.Options
	Select []string // only these workloads, each as KIND/NAME
	Emit   Emit
	Role   string // of the templates that the Kuscia back end converts
	// InPlace says that the output is to replace the inputs. Even a routine edit is then parsed again and
	// compared with what was meant, and output that cannot be marked gets a warning.
	InPlace bool
}

// backEnd sees each document, and then makes one text of what it emitted. The YAML back end has no finish.
type backEnd struct {
	visit  func(*driver.Document)
	finish func([]driver.Emitted, *diag.List) string
}

func (o Options) backEnd() (backEnd, bool) {
	switch o.Emit {
	case "", YAML:
		return backEnd{visit: splice.BackEnd{InPlace: o.InPlace}.Visit}, true
	case JSONPatch:
		return backEnd{jsonpatch.Visit, jsonpatch.Finish}, true
	case Kustomize:
		return backEnd{kustomize.Visit, kustomize.Finish}, true
	case Kuscia:
		return backEnd{kuscia.BackEnd{Role: o.Role}.Visit, kuscia.Finish}, true
	}
	return backEnd{}, false
}

// Validate reports an option that is malformed, or that does not go with another.
func (o Options) Validate() error {
	back, known := o.backEnd()
	if !known {
		return fmt.Errorf("there is no back end %q: choose yaml, jsonpatch, kustomize or kuscia", o.Emit)
	}
	if o.InPlace && back.finish != nil {
		return fmt.Errorf("%s output cannot replace the manifests: write it to a file of its own", o.Emit)
	}
	if o.Role != "" && o.Emit != Kuscia {
		return errors.New("a role is for Kuscia's templates, and goes only with the kuscia back end")
	}
	for _, name := range o.Select {
		if kind, name, _ := strings.Cut(name, "/"); kind == "" || name == "" {
			return fmt.Errorf("%q does not name a workload: write KIND/NAME, as in Deployment/web", kind+name)
		}
	}
	return o.Options.Validate()
}

// Compile checks the rules against the manifests and writes them in. The output is nil if there is an error.
// A fault that lies wholly in hand-written constraints is left for sema.Check to report.
func Compile(p *sema.Program, manifests []sema.Manifest, opts Options) (*Output, diag.List) {
	if err := opts.Validate(); err != nil {
		return nil, diag.List{code.InvalidOption.Error(diag.Span{}, "%s", err)}
	}
	back, _ := opts.backEnd()
	settings := driver.Settings(opts.Options)
	project := driver.Load(driver.Inputs(manifests), driver.Options{
		Settings: settings, Program: (*ir.Program)(p), Select: opts.Select, Lenient: true,
		AsKuscia: opts.Emit == Kuscia, Visit: back.visit,
	})
	found := check.OfRules(project, opts.Select)
	if !project.Broken {
		if absent := missing(opts.Select, project.Workloads); len(absent) > 0 { // of course no rule applies to them
			found = append(slices.DeleteFunc(found, func(d diag.Diagnostic) bool { return d.Code == string(code.UnmatchedRule) }), absent...)
		}
	}

	out := &Output{}
	var emitted []driver.Emitted
	for _, f := range project.Files {
		emitted = append(emitted, f.Emitted...)
		if f.Removed > 0 {
			found.Add(code.Removed.Note(f.Source.Span(0, 0), "removing %s that no rule asks for any more", spell.Count(f.Removed, "generated item")).
				WithHelp("if another rules file wrote them, give each file its own --owner"))
		}
		if back.finish == nil {
			out.Files = append(out.Files, File{Name: f.Name, loaded: f})
		}
	}
	if back.finish != nil {
		out.text = back.finish(emitted, &found)
	}
	if found = settings.Policy().Apply(found); found.HasErrors() {
		return nil, slices.DeleteFunc(found, func(d diag.Diagnostic) bool { return d.Code == string(code.Removed) })
	}
	return out, found
}

// missing reports each selected workload that is not among the inputs.
func missing(selected []string, workloads []*ir.Workload) (found diag.List) {
	for _, name := range selected {
		if slices.ContainsFunc(workloads, func(w *ir.Workload) bool { return driver.Selects(name, w) }) {
			continue
		}
		names := make([]string, len(workloads))
		for i, w := range workloads {
			names[i] = w.Kind.Name + "/" + w.Name
		}
		fault := code.NoSuchWorkload.Error(diag.Span{}, "%s is selected, but is not among the inputs", name)
		if meant, ok := spell.Nearest(name, names...); ok {
			fault = fault.WithHelp("did you mean %s?", meant)
		} else if len(names) > 0 {
			fault = fault.WithHelp("they hold %s", spell.List(slices.Compact(names), "and"))
		}
		found.Add(fault)
	}
	return found
}
