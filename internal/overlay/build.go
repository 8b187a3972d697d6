package overlay

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/parallel"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Build is what a root deploys.
type Build struct {
	Name          string // the root's folder
	Kustomization *File
	Objects       []*Object // those that are wanted
	Files         []*File

	root *kustomization
}

// Object is one object of a build. The nodes of its document have the spans of what they were made from.
type Object struct {
	Doc      *tree.Doc
	Resource *Piece   // nil if a patch replaced it whole
	Patches  []*Piece // in the order in which they were applied

	all []fragment
}

func newBuild(root *kustomization, objects []*Object) *Build {
	return &Build{Name: filepath.ToSlash(root.folder), Kustomization: root.file, Objects: objects, Files: root.files(), root: root}
}

// LabelsAfter returns the labels that the build may add to selectors once it has taken in a piece.
func (b *Build) LabelsAfter(p *Piece) (labels selector.Labels) {
	taken := false
	for _, k := range b.root.closure() {
		if i := slices.Index(k.patches, p.entry); i < k.patchesBeforeLabels && (taken || i >= 0 || slices.Contains(k.named, p.File)) {
			labels = append(labels, k.labels...)
		}
		taken = taken || slices.Contains(k.patches, p.entry) || slices.Contains(k.named, p.File)
	}
	return labels
}

// RelabelsTerms reports whether the label transformer rewrites matchLabels in the affinity and the spread constraints of a kind.
func RelabelsTerms(group, kind string) bool {
	return group == "apps" && (kind == "Deployment" || kind == "StatefulSet")
}

// Rebuild builds the roots again with new texts for some files. For each of t.Builds it returns the objects, in which
// the spans are those of the new texts, or why there are none. A build that reads none of the files is not made again.
func (t *Tree) Rebuild(ctx context.Context, texts map[*File]string) ([][]*Object, []error) {
	edited := map[*File]*traced{}
	for f, text := range texts {
		edited[f] = f.trace(&diag.Source{Name: f.Source.Name, Text: text}, t.opts)
	}
	objects, failures := make([][]*Object, len(t.Builds)), make([]error, len(t.Builds))
	var stale []int
	for i, b := range t.Builds {
		objects[i] = b.Objects
		if slices.ContainsFunc(b.Files, func(f *File) bool { return edited[f] != nil }) {
			stale = append(stale, i)
		}
	}
	roots := xslices.Map(stale, func(i int) *kustomization { return t.Builds[i].root })
	for i, err := range t.run(ctx, roots, edited, func(i int, built []*Object) { objects[stale[i]] = built }) {
		failures[stale[i]] = err
	}
	return objects, failures
}

// schemaMutex guards kustomize's OpenAPI schema, of which a process has one.
var schemaMutex sync.Mutex

// run builds some roots, side by side where that is safe, and returns the error of each.
func (t *Tree) run(ctx context.Context, roots []*kustomization, edited map[*File]*traced, done func(int, []*Object)) []error {
	failures := make([]error, len(roots))
	build := func(i int) {
		failures[i] = guard(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			objects, err := view{filesys.MakeFsInMemory(), t, edited}.build(roots[i])
			if err == nil {
				done(i, objects)
			}
			return err
		})
	}
	schemaMutex.Lock()
	defer schemaMutex.Unlock()
	var shared []int
	patched := false
	for i, root := range roots {
		patched = patched || slices.ContainsFunc(root.closure(), func(k *kustomization) bool { return len(k.patches) > 0 })
		if !slices.ContainsFunc(root.closure(), func(k *kustomization) bool { return k.ownSchema }) {
			shared = append(shared, i)
			continue
		}
		openapi.ResetOpenAPI()
		build(i)
		openapi.ResetOpenAPI()
	}
	// The schema is parsed on first use, as by a patch, and no other build may run meanwhile. That takes as long as a few small builds.
	const fewRoots = 8
	if len(shared) > 1 && patched || len(shared) > fewRoots {
		openapi.Schema()
		parallel.Each(len(shared), func(i int) { build(shared[i]) })
		return failures
	}
	for _, i := range shared {
		build(i)
	}
	return failures
}

// guard makes an error of a panic, to which some malformed input drives kustomize.
func guard(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return do()
}

func (v view) build(root *kustomization) (objects []*Object, err error) {
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(v, root.path)
	if err != nil {
		return nil, shorten(err)
	}
	pieces, order := map[string]*Piece{}, map[patchEntry]int{}
	for _, f := range root.files() {
		for _, piece := range v.version(f).pieces {
			pieces[piece.tracer] = piece
		}
	}
	turn := 0
	for _, k := range root.closure() {
		for _, entry := range k.patches {
			turn++
			order[entry] = turn
		}
	}
	for _, r := range built.Resources() {
		if !v.tree.opts.Wanted(r.GetApiVersion(), r.GetKind(), "") && !hasResource(r, pieces) {
			continue
		}
		o, err := newObject(r, pieces, root)
		if err != nil {
			return nil, err
		}
		slices.SortStableFunc(o.Patches, func(a, b *Piece) int { return order[a.entry] - order[b.entry] })
		if o.all = o.fragments(); len(o.all) > 0 {
			o.Doc.DeriveFrom(o.locate)
		}
		objects = append(objects, o)
	}
	return objects, nil
}

// hasResource reports whether a built object is made from a resource that is traced.
func hasResource(r *resource.Resource, pieces map[string]*Piece) bool {
	keys, _ := r.Fields() // newObject reports the error
	return slices.ContainsFunc(keys, func(key string) bool { return pieces[key] != nil && pieces[key].File.Role == Resource })
}

// newObject takes the tracers out of a built resource, and reads the rest.
func newObject(r *resource.Resource, pieces map[string]*Piece, root *kustomization) (*Object, error) {
	o := &Object{Doc: new(tree.Doc)}
	keys, err := r.Fields()
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		piece := pieces[key]
		switch {
		case piece == nil:
			continue
		case piece.File.Role == Resource && o.Resource == nil:
			o.Resource = piece
		default:
			o.Patches = append(o.Patches, piece)
		}
		if err := r.PipeE(kyaml.Clear(key)); err != nil {
			return nil, err
		}
	}
	text, err := r.MarshalJSON()
	if err != nil {
		return nil, err
	}
	source := &diag.Source{Name: "kustomize build " + filepath.ToSlash(root.folder), Text: string(text)}
	if fault := o.Doc.Parse(source.Span(0, len(text))); fault != nil {
		return nil, errors.New(fault.Message)
	}
	return o, nil
}

// shorten leaves the cause of an error, without the chain of includes that kustomize puts before it.
func shorten(err error) error {
	text := err.Error()
	for _, link := range []string{"recursed accumulation of path ", "recursed merging from path "} {
		if i := strings.LastIndex(text, link); i >= 0 {
			text = "in " + text[i+len(link):]
		}
	}
	if wd, err := os.Getwd(); err == nil && wd != filepath.Dir(wd) {
		text = strings.ReplaceAll(text, wd+string(filepath.Separator), "")
	}
	const most = 300 // it may quote a whole patch
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) > most {
		line = append(line[:most], '…')
	}
	return errors.New(string(line))
}
