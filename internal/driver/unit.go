package driver

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Input is sema.Manifest, which documents it.
type Input struct {
	Name     string
	Data     []byte
	InFolder bool
	Unread   Reason
	Chart    string
}

// Settings is sema.Options, which documents it.
type Settings struct {
	Namespace     string
	Owner         string
	TemplatePaths []string
	Ignore        []string
	Strict        bool
	KubeVersion   string
	Admission     []string
	Loose         bool
	ReadDisk      bool
}

func (s Settings) Validate() error {
	if s.Namespace != "" && len(validation.IsDNS1123Label(s.Namespace)) > 0 {
		return fmt.Errorf(`no namespace can be named %q: a name is lower-case letters, digits and "-"`, s.Namespace)
	}
	if len(validation.IsValidLabelValue(s.Owner)) > 0 {
		return fmt.Errorf(`the owner %q would not fit in a mark: use at most 63 letters, digits and "-_."`, s.Owner)
	}
	if _, err := (kube.Target{}).With(s.KubeVersion, s.Admission); err != nil {
		return err
	}
	_, err := manifest.ParseKinds(s.TemplatePaths)
	return err
}

func (s Settings) Policy() code.Policy { return code.Policy{Ignore: s.Ignore, Strict: s.Strict} }

// Unit is a compilation unit: rules, the manifests that they apply to, and the passes to run over each document.
// It is sema.Project too, so it exports no field.
type Unit struct {
	program  *ir.Program
	inputs   []Input
	settings Settings
	target   kube.Target
	selected []string
	goal     Goal
	omit     func(*diag.Source) bool
	passes   []Pass
	project  *Project
}

// Pass sees each document while its tree is alive. Its functions are optional, and are called from several goroutines.
type Pass struct {
	// Takes may deal with a document that is in no kustomization by itself, and then nothing else reads that.
	Takes      func(*File, *tree.Doc) bool
	BeforeBind func(*Document) // once the workloads are read
	AfterBind  func(*Document) // once the rules are bound and lowered, unless the document is broken
	// Edits says that of a kustomization it sees the resources and patches, and not the builds.
	Edits bool
	// Keeps says that it sees objects of every kind, in builds too, and that they and their nodes stay valid after the load.
	Keeps bool
}

func (p Pass) keeps() bool { return p.Keeps }

// NewUnit reads nothing yet. With a nil program, the manifests are taken as they stand.
func NewUnit(program *ir.Program, inputs []Input, settings Settings) *Unit {
	program = cmp.Or(program, ir.NoRules)
	target, _ := program.Target().With(settings.KubeVersion, settings.Admission) // Load reports a bad option
	return &Unit{program: program.For(target.Version), inputs: inputs, settings: settings, target: target}
}

// Select has the rules apply only to some workloads, each named as KIND/NAME.
func (u *Unit) Select(names []string) { u.selected = names }

// Aim sets the goal. The Components that omit picks count as empty.
func (u *Unit) Aim(goal Goal, omit func(*diag.Source) bool) { u.goal, u.omit = goal, omit }

func (u *Unit) Use(pass Pass) { u.passes = append(u.passes, pass) }

// HasRule reports whether any rule is of the relation.
func (u *Unit) HasRule(r relation.Kind) bool {
	return slices.ContainsFunc(u.program.Rules(), func(rule *ir.Rule) bool { return rule.Relation == r })
}

func (u *Unit) Project() *Project { return u.project }

// Collector keeps what a pass makes of the documents. The zero Collector is empty, and it is safe for concurrent use.
type Collector[T any] struct {
	mutex  sync.Mutex
	byFile map[*File][]collected[T]
}

type collected[T any] struct {
	offset int // of the document
	value  T
}

func (c *Collector[T]) Add(d *Document, values ...T) { c.AddTaken(d.File, d.Tree, values...) }

// AddTaken is Add for a document that a pass Takes.
func (c *Collector[T]) AddTaken(f *File, doc *tree.Doc, values ...T) {
	if len(values) == 0 {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.byFile == nil {
		c.byFile = map[*File][]collected[T]{}
	}
	for _, value := range values {
		c.byFile[f] = append(c.byFile[f], collected[T]{doc.Span(0, 0).Start, value})
	}
}

// All returns the values in the order of the documents, without those of the files that were passed over.
func (c *Collector[T]) All(p *Project) (all []T) {
	if len(c.byFile) == 0 {
		return nil
	}
	for _, f := range slices.Concat(p.Files, p.Built) {
		slices.SortStableFunc(c.byFile[f], func(a, b collected[T]) int { return a.offset - b.offset })
		all = slices.Grow(all, len(c.byFile[f]))
		for _, item := range c.byFile[f] {
			all = append(all, item.value)
		}
	}
	return all
}
