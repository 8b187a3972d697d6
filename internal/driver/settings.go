package driver

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/manifest"
)

// Input is sema.Manifest, which documents it.
type Input struct {
	Name     string
	Data     []byte
	InFolder bool
}

// Inputs converts the public type, which this package cannot name.
func Inputs[M ~struct {
	Name     string
	Data     []byte
	InFolder bool
}](manifests []M) []Input {
	inputs := make([]Input, len(manifests))
	for i, m := range manifests {
		inputs[i] = Input(m)
	}
	return inputs
}

// Settings is sema.Options, which documents it.
type Settings struct {
	Namespace     string
	Owner         string
	TemplatePaths []string
	Ignore        []string
	Strict        bool
}

// Validate reports a setting that is malformed.
func (s Settings) Validate() error {
	if s.Namespace != "" && len(validation.IsDNS1123Label(s.Namespace)) > 0 {
		return fmt.Errorf(`no namespace can be named %q: a name is lower-case letters, digits and "-"`, s.Namespace)
	}
	if len(validation.IsValidLabelValue(s.Owner)) > 0 {
		return fmt.Errorf(`the owner %q would not fit in a mark: use at most 63 letters, digits and "-_."`, s.Owner)
	}
	_, err := manifest.ParseKinds(s.TemplatePaths)
	return err
}

// Policy returns the settings that bear on findings.
func (s Settings) Policy() code.Policy { return code.Policy{Ignore: s.Ignore, Strict: s.Strict} }

// Options say what to do with the documents.
type Options struct {
	Settings
	Program *ir.Program // nil to take the manifests as they stand
	Select  []string    // KIND/NAME of the only workloads that the rules apply to

	// Lenient leaves out the faults of hand-written fields that no rule touches.
	Lenient bool
	// AsKuscia treats every workload as a Kuscia template.
	AsKuscia bool
	// Running keeps a pod from a cluster on its node, where a compile would free it.
	Running bool

	// Visit sees each sound document while its tree is alive. It is called from several goroutines.
	Visit func(*Document)
}

// Selects reports whether KIND/NAME names the workload.
func Selects(name string, w *ir.Workload) bool {
	kind, name, _ := strings.Cut(name, "/")
	return name == w.Name && strings.EqualFold(kind, w.Kind.Name)
}
