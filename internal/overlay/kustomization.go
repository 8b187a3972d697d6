package overlay

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/selector"
)

type kustomization struct {
	folder      string // as messages call it
	path        string
	file        *File
	reading     bool // it, or one that it includes, is being read
	isComponent bool
	ownSchema   bool // it has an "openapi" field
	unreadable  bool // so what it names is not known

	includes            []*kustomization
	visits              int // that a build pays to those and all that they include
	named               []*File
	patches             []patchEntry    // in the order in which they are applied
	patchesBeforeLabels int             // how many of them
	labels              selector.Labels // that it adds to selectors

	obstacle *obstacle
	failure  error // of its build
	build    *Build
	all      []*kustomization // see closure
}

// obstacle is why a kustomization is not even tried.
type obstacle struct {
	at      diag.Span
	what    string // it completes "this kustomization"
	foreign bool   // kustomize itself may well build it
}

// patchEntry names a patch: a whole file, or a string in a list of the kustomization.
type patchEntry struct {
	file  *File
	field string
	index int
}

// The fields that list patches.
const (
	mergePatchesField = "patchesStrategicMerge"
	patchesField      = "patches"
	jsonPatchesField  = "patchesJson6902"
)

// kustomization reads that of a folder, and all that it includes. It returns nil if there is none.
func (t *Tree) kustomization(folder string) *kustomization {
	path := t.path(folder)
	if k, known := t.kustomizations[path]; known {
		return k
	}
	var k *kustomization
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		f := t.use(filepath.Join(folder, name), Kustomization)
		if f != nil && k != nil {
			k.named = append(k.named, f) // for kustomize to refuse
		} else if f != nil {
			k = &kustomization{folder: folder, path: path, file: f}
		}
	}
	t.kustomizations[path] = k
	if k != nil {
		k.reading = true
		reader{t, k}.read()
		k.reading = false
	}
	return k
}

// closure returns k and all that it includes, each after what it includes, which is the order of their patches.
func (k *kustomization) closure() []*kustomization {
	if k.all == nil {
		seen := map[*kustomization]bool{}
		var visit func(*kustomization)
		visit = func(inner *kustomization) {
			if !seen[inner] {
				seen[inner] = true
				for _, included := range inner.includes {
					visit(included)
				}
				k.all = append(k.all, inner)
			}
		}
		visit(k)
	}
	return k.all
}

// files returns all that a build of k reads.
func (k *kustomization) files() (files []*File) {
	for _, inner := range k.closure() {
		files = append(append(files, inner.file), inner.named...)
	}
	return xslices.Unique(files)
}

// reader follows every path in a kustomization. kustomize would fetch any of them that is a URL, whatever its file
// system, so a kustomization is built only once this has seen them all.
type reader struct {
	tree *Tree
	*kustomization
}

func (r reader) read() {
	var k types.Kustomization
	if err := k.Unmarshal([]byte(r.file.Source.Text)); err != nil {
		r.unreadable = true
		r.obstacle = &obstacle{at: r.file.Source.Span(0, 0), what: "cannot be read (" + strings.TrimPrefix(err.Error(), "invalid Kustomization: ") + ")"}
		return
	}
	k.FixKustomization()
	r.isComponent, r.ownSchema = k.Kind == types.ComponentKind, len(k.OpenAPI) > 0
	if len(k.HelmCharts) > 0 {
		r.block(true, "helmChart", "renders a Helm chart")
	}
	for _, name := range slices.Concat(k.Resources, k.Components) {
		r.readResource(name)
	}
	r.readPatches(&k)
	r.readLabels(&k)
	for _, entry := range slices.Concat(k.Generators, k.Transformers, k.Validators) {
		r.readPlugins(entry)
	}
	r.nameData(slices.Concat(k.Crds, k.Configurations, []string{k.OpenAPI["path"]})...)
	r.readReplacements(k.Replacements)
	for _, g := range k.ConfigMapGenerator {
		r.readSources(g.KvPairSources)
	}
	for _, g := range k.SecretGenerator {
		r.readSources(g.KvPairSources)
	}
}

// block notes the first obstacle, at the first place where a text stands.
func (r reader) block(foreign bool, text, format string, args ...any) {
	if r.obstacle != nil {
		return
	}
	at := r.file.Source.Span(0, 0)
	if i := strings.Index(r.file.Source.Text, text); i >= 0 {
		at = r.file.Source.Span(i, i+len(text))
	}
	r.obstacle = &obstacle{at, fmt.Sprintf(format, args...), foreign}
}

// remote matches all that kustomize would download or clone.
var remote = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(https?:|ssh://|file://|git::|github\.com[/:]|[a-z][a-z0-9-]*@.*[/:])`)
})

// locate returns the name of what a path refers to, or "" if that is remote.
func (r reader) locate(path string) string {
	switch {
	case remote().MatchString(path):
		r.block(true, path, "has a remote resource")
		return ""
	case filepath.IsAbs(path):
		return path
	}
	if name := filepath.Join(r.folder, path); r.tree.path(name) == r.tree.path(filepath.Join(r.path, path)) {
		return name
	}
	return filepath.Join(r.path, path) // the folder is reached through a symlink, so ".." leads elsewhere
}

// name returns the file at a path, or nil.
func (r reader) name(role Role, path string) *File {
	name := r.locate(path)
	if name == "" {
		return nil
	}
	f := r.tree.use(name, role)
	if f == nil {
		r.block(false, path, "names %s, which cannot be read", spell.Quote(path))
	} else {
		r.named = append(r.named, f)
	}
	return f
}

func (r reader) nameData(paths ...string) {
	for _, path := range paths {
		if path != "" {
			r.name(Data, path)
		}
	}
}

func (r reader) isFolder(path string) bool {
	name := r.locate(path)
	return name != "" && r.tree.isFolder(r.tree.path(name))
}

func (r reader) readResource(path string) {
	if !r.isFolder(path) {
		r.name(Resource, path)
		return
	}
	switch inner := r.tree.kustomization(r.locate(path)); {
	case inner == nil:
		r.block(false, path, "names the folder %s, which has no kustomization", spell.Quote(path))
	case inner.reading:
		r.block(false, path, "includes itself through %s", spell.Quote(path))
	default:
		r.includes = append(r.includes, inner)
		r.visits = min(r.visits+inner.visits+1, limit.Kustomizations+1)
		if r.visits > limit.Kustomizations && inner.visits <= limit.Kustomizations {
			r.block(true, path, "includes others more than %d times over", limit.Kustomizations)
		}
	}
}

//nolint:staticcheck // the fields are deprecated, but kustomize still builds them
func (r reader) readPatches(k *types.Kustomization) {
	for i, entry := range k.PatchesStrategicMerge {
		if _, inline := objectsOf(string(entry)); inline {
			r.patches = append(r.patches, patchEntry{r.file, mergePatchesField, i})
		} else {
			r.namePatch(string(entry))
		}
	}
	r.readPatchList(patchesField, k.Patches)
	r.patchesBeforeLabels = len(r.patches)
	r.readPatchList(jsonPatchesField, k.PatchesJson6902)
}

func (r reader) readPatchList(field string, patches []types.Patch) {
	for i, p := range patches {
		r.patches = append(r.patches, patchEntry{r.file, field, i})
		r.namePatch(p.Path)
	}
}

func (r reader) namePatch(path string) {
	if path == "" {
		return
	}
	if f := r.name(Patch, path); f != nil {
		r.patches = append(r.patches, patchEntry{file: f})
	}
}

func (r reader) readLabels(k *types.Kustomization) {
	r.addLabels(k.CommonLabels) //nolint:staticcheck // as in readPatches
	for _, l := range k.Labels {
		if l.IncludeSelectors || len(l.FieldSpecs) > 0 {
			r.addLabels(l.Pairs)
		}
	}
}

func (r reader) addLabels(pairs map[string]string) {
	for key, value := range pairs {
		r.labels = append(r.labels, selector.Label{Key: key, Value: value})
	}
}

func (r reader) readReplacements(all []types.ReplacementField) {
	r.nameData(xslices.Map(all, func(f types.ReplacementField) string { return f.Path })...)
}

func (r reader) readSources(s types.KvPairSources) {
	r.nameData(append(s.EnvSources, s.EnvSource)...)
	for _, source := range s.FileSources {
		if _, path, hasKey := strings.Cut(source, "="); hasKey {
			source = path
		}
		r.nameData(source)
	}
}

// builtinConfig is every field in which one of kustomize's own plugins takes a path, and the labels of its label transformer.
type builtinConfig struct {
	Path           string
	Paths          []string
	TargetFilePath string
	Replacements   []types.ReplacementField
	Labels         map[string]string
	types.KvPairSources
}

// readPlugins reads an entry of generators, transformers or validators: configs, or the path of some.
func (r reader) readPlugins(entry string) {
	configs, inline := objectsOf(entry)
	if !inline && r.isFolder(entry) { // what its configs name is known only once it is built
		r.block(true, entry, "takes its plugins from a folder")
		return
	}
	if !inline {
		if f := r.name(Data, entry); f != nil {
			configs, _ = objectsOf(f.Source.Text) // kustomize reports a broken one
		}
	}
	for _, object := range configs {
		var config builtinConfig
		text, err := object.MarshalJSON()
		if err == nil {
			err = json.Unmarshal(text, &config)
		}
		if err != nil || object.GetApiVersion() != konfig.BuiltinPluginApiVersion || strings.HasPrefix(object.GetKind(), "Helm") {
			r.block(true, entry, "runs the plugin %s", spell.Quote(object.GetKind()))
			continue
		}
		for _, path := range append(config.Paths, config.Path) {
			if _, inline := objectsOf(path); !inline {
				r.namePatch(path)
			}
		}
		r.nameData(config.TargetFilePath)
		r.readReplacements(config.Replacements)
		r.readSources(config.KvPairSources)
		r.addLabels(config.Labels)
	}
}

// objectsOf tells objects from a path as kustomize does: by whether they parse.
func objectsOf(text string) (objects []*resource.Resource, ok bool) {
	err := guard(func() (err error) {
		objects, err = provider.NewDefaultDepProvider().GetResourceFactory().SliceFromBytes([]byte(text))
		return err
	})
	return objects, err == nil
}
