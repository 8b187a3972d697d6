package sema

import (
	"context"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/sema/internal/lint"
)

// Manifest is a file of Kubernetes objects, in YAML or JSON.
type Manifest struct {
	Name     string
	Data     []byte // not copied, and so not to be changed while a result is in use
	InFolder bool   // it was found, not named, and is passed over if it is plainly no manifest
	// Unread says why whoever found the file did not read it all, if so: it is [Excluded], or [TooLarge] and Data is its start.
	Unread Reason
	// Chart names the Chart.yaml that has the file among its templates. It is needed only if that is no Manifest too.
	Chart string
}

// Options say how to read manifests and what to report. The zero value is the default.
type Options struct {
	Namespace     string   // of objects that name none; unknown if empty
	Owner         string   // whose generated items the rules replace
	TemplatePaths []string // further kinds of workload, each as KIND=spec.x.template
	Ignore        []string // codes of findings to leave out
	Strict        bool     // warnings are errors
	KubeVersion   string   // of the cluster, as in 1.30 or v1.30.4-eks-1234; it wins over "target kubernetes"
	Admission     []string // the cluster's admission plugins, besides those of "target admission"
	Loose         bool     // no kustomization is built: its files are read one by one
	// ReadDisk lets a kustomization read from the disk what it names and is no Manifest. The Manifests must bear their paths as names.
	ReadDisk bool
}

// Validate reports an option that is malformed.
func (o Options) Validate() error { return driver.Settings(o).Validate() }

// Project is rules together with the manifests that they apply to. It is not safe for concurrent use.
type Project driver.Unit

// NewProject returns a project, whose manifests are read when it is checked. With a nil program they are judged
// as they stand, and without manifests the rules are judged alone.
func NewProject(p *Program, manifests []Manifest, opts Options) *Project {
	inputs := xslices.Map(manifests, func(m Manifest) driver.Input { return driver.Input(m) })
	return (*Project)(driver.NewUnit((*ir.Program)(p), inputs, driver.Settings(opts)))
}

// Report is the result of a check.
type Report struct {
	Diagnostics diag.List  // sorted, and without those that the options or the files ignore
	Conflicts   []Conflict // in the order in which they stand among the diagnostics
	Seen        Seen
}

// Conflict is a proof that some constraints leave a pod Pending on every cluster.
type Conflict struct {
	Diagnostic  diag.Diagnostic
	Constraints []diag.Span // the rules and hand-written items that cannot all hold
}

// Check proves the rules free of conflicts, and judges the manifests as they would be after a compile.
// It takes them for a whole deployment. It fails only if the context ends.
func (p *Project) Check(ctx context.Context) (*Report, error) {
	return p.checkWith(ctx, lint.ForCheck())
}

// CheckWithoutOffers is Check for a caller that has no use for the fixes that are not Safe. It may leave those out,
// and is the quicker for it where there are many findings.
func (p *Project) CheckWithoutOffers(ctx context.Context) (*Report, error) {
	return p.checkWith(ctx, lint.ForCheck().WithoutOffers())
}

func (p *Project) checkWith(ctx context.Context, linter *lint.Linter) (*Report, error) {
	loaded, err := (*driver.Unit)(p).Load(ctx, driver.RejectFaultyFields, driver.Pass{AfterBind: linter.Document},
		driver.Pass{AfterBind: linter.Blocks, Edits: true}, driver.DryRun)
	if err != nil {
		return nil, err
	}
	return check(ctx, loaded, linter, func(diag.Diagnostic) bool { return true })
}

// CheckRules is the check that a compile makes. It reports only what a rule has a part in, and allows for manifests
// that are one file of many. It fails only if the context ends.
func (p *Project) CheckRules(ctx context.Context) (*Report, error) {
	linter := lint.ForCompile((*driver.Unit)(p).HasRule)
	loaded, err := (*driver.Unit)(p).Load(ctx, driver.Pass{AfterBind: linter.Document})
	if err != nil {
		return nil, err
	}
	return check(ctx, loaded, linter, loaded.Program.Involves)
}

// Check returns the diagnostics of Project.Check.
func Check(p *Program, manifests []Manifest, opts Options) diag.List {
	report, _ := NewProject(p, manifests, opts).Check(context.Background()) // that context never ends
	return report.Diagnostics
}
