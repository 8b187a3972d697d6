package sema

import (
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/sema/check"
)

// Manifest is a file of Kubernetes objects, in YAML or JSON.
type Manifest struct {
	Name     string
	Data     []byte // not copied, and so not to be changed while a result is in use
	InFolder bool   // it was found, not named, and is passed over if it is plainly no manifest
}

// Options say how to read manifests and what to report. The zero value is the default.
type Options struct {
	Namespace     string   // of objects that name none; unknown if empty
	Owner         string   // whose generated items the rules replace
	TemplatePaths []string // further kinds of workload, each as KIND=spec.x.template
	Ignore        []string // codes of findings to leave out
	Strict        bool     // warnings are errors
}

// Validate reports an option that is malformed.
func (o Options) Validate() error { return driver.Settings(o).Validate() }

// Check proves the rules free of conflicts, and judges the manifests as they would be after a compile.
// With a nil program it judges them as they stand.
func Check(p *Program, manifests []Manifest, opts Options) diag.List {
	settings := driver.Settings(opts)
	project := driver.Load(driver.Inputs(manifests), driver.Options{Settings: settings, Program: (*ir.Program)(p), Visit: check.Document})
	return settings.Policy().Apply(check.All(project))
}
