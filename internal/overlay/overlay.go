// Package overlay builds kustomizations in process, with kustomize's own library, and traces each built object back to
// the resource and the patches that it was made from. It never writes a file, reaches the network or runs a plugin.
package overlay

import (
	"context"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/parallel"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/selector"
)

// Role is what kustomizations make of a file. Of several, the last of these counts.
type Role uint8

const (
	Loose Role = iota // none names it
	Data              // a generator's input, or a transformer's config
	Patch
	Resource
	Kustomization
)

type Input struct {
	Source *diag.Source
	// Excluded says that it was left out. It is still read if a kustomization names it.
	Excluded bool
}

type Options struct {
	Disk  bool // what is not among the inputs is read from the disk
	Loose bool // nothing is built
	// Wanted picks the objects that builds keep. The text is that of the document which a resource is written in.
	Wanted func(apiVersion, kind, text string) bool
	// Omit has a Component count as empty.
	Omit func(*diag.Source) bool
}

// Tree is the kustomizations among some inputs, with all that they name.
type Tree struct {
	Builds []*Build // of the roots, in the order of their names
	Notes  diag.List
	Blind  bool // some kustomization cannot be read, so any file may be one of its resources or patches
	// UnjudgedLabels are those that the kustomizations which are not built would set.
	UnjudgedLabels selector.Labels

	opts           Options
	files          map[string]*File // by path
	excluded       map[string]bool  // by path
	folders        map[string]bool  // that hold the inputs, if there is no disk
	bySource       map[*diag.Source]*File
	kustomizations map[string]*kustomization // by folder; nil where there is none
	found          []*File                   // in the order in which they were first named
	resources      map[[2]string][]*Piece    // by kind and name
}

// IsKustomizationName reports whether kustomize takes a file of this name for a kustomization.
func IsKustomizationName(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(name))
}

func (in Input) isKustomization() bool { return !in.Excluded && IsKustomizationName(in.Source.Name) }

// Open reads the kustomizations, and builds the roots. It returns nil if there is no kustomization.
func Open(ctx context.Context, inputs []Input, opts Options) *Tree {
	var above []string
	if opts.Disk {
		above = kustomizationsAbove(inputs)
	}
	if len(above) == 0 && !slices.ContainsFunc(inputs, Input.isKustomization) {
		return nil
	}
	t := newTree(inputs, opts)
	var given []*kustomization
	for _, in := range inputs {
		if in.isKustomization() {
			if k := t.kustomization(filepath.Dir(in.Source.Name)); k != nil {
				given = append(given, k)
			}
		}
	}
	for _, folder := range above { // only to know their patches
		t.kustomization(folder)
	}
	if !opts.Loose {
		t.buildRoots(ctx, xslices.Unique(given))
	}
	t.findUnjudged()
	if t.Blind || slices.ContainsFunc(t.found, func(f *File) bool { return f.Given && !f.Built && f.Role == Patch }) {
		t.indexResources()
	}
	return t
}

// findUnjudged notes what the kustomizations that are in no build may do.
func (t *Tree) findUnjudged() {
	built := map[*kustomization]bool{}
	for _, b := range t.Builds {
		for _, k := range b.root.closure() {
			built[k] = true
		}
	}
	for _, k := range t.kustomizations {
		if k == nil || built[k] {
			continue
		}
		t.Blind = t.Blind || k.unreadable
		t.UnjudgedLabels = append(t.UnjudgedLabels, k.labels...)
		for _, f := range k.files() {
			f.Unjudged = true
		}
	}
	for _, f := range t.files {
		f.Unjudged = f.Unjudged || t.Blind
	}
}

// Resources returns those of a kind and name that some kustomization has, for a patch that is in no build.
func (t *Tree) Resources(kind, name string) []*Piece { return t.resources[[2]string{kind, name}] }

func (t *Tree) indexResources() {
	files := xslices.Filter(t.found, func(f *File) bool { return f.Role == Resource })
	t.trace(files)
	t.resources = map[[2]string][]*Piece{}
	for _, f := range files {
		for _, p := range f.pieces {
			key := [2]string{p.Node.Get("kind").Str(), p.Node.Get("metadata", "name").Str()}
			t.resources[key] = append(t.resources[key], p)
		}
	}
}

// File returns what is known of an input.
func (t *Tree) File(source *diag.Source) *File { return t.bySource[source] }

// Outside returns the files of the builds that are neither among the inputs nor excluded.
func (t *Tree) Outside() []*File {
	return xslices.Filter(t.found, func(f *File) bool { return f.Built && !f.Given && !f.Excluded })
}

// buildRoots builds each kustomization that no other includes. In place of one that cannot be built, it takes those
// that it includes, so that one remote resource does not hide a whole repository.
func (t *Tree) buildRoots(ctx context.Context, given []*kustomization) {
	for ctx.Err() == nil {
		roots := xslices.Filter(topmost(given), func(k *kustomization) bool { return k.build == nil })
		if len(roots) == 0 {
			break
		}
		t.trace(slices.Concat(xslices.Map(roots, (*kustomization).files)...))
		failures := t.run(ctx, roots, nil, func(i int, objects []*Object) { roots[i].build = newBuild(roots[i], objects) })
		for i, err := range failures {
			roots[i].failure = err
		}
	}
	var all []*kustomization
	for _, k := range given {
		all = append(all, k.closure()...)
		if k.build != nil {
			t.Builds = append(t.Builds, k.build)
		}
	}
	for _, k := range xslices.Unique(all) {
		t.Notes.Add(k.note()...)
	}
	for _, b := range t.Builds {
		for _, f := range b.Files {
			f.Built = true
		}
	}
}

// topmost returns those that may build and are no Components, unless another such includes them.
func topmost(given []*kustomization) []*kustomization {
	candidates := xslices.Filter(given, func(k *kustomization) bool {
		return !k.isComponent && k.failure == nil && !slices.ContainsFunc(k.closure(), func(k *kustomization) bool { return k.obstacle != nil })
	})
	included := map[*kustomization]bool{}
	for _, k := range candidates {
		for _, inner := range k.closure() {
			included[inner] = included[inner] || inner != k
		}
	}
	return xslices.Filter(candidates, func(k *kustomization) bool { return !included[k] })
}

// note says why a kustomization is not built, unless the cause lies in one that it includes.
func (k *kustomization) note() diag.List {
	const loose = ", so its files are read one by one, and what its patches and transformers do to them is not judged"
	failedWithin := slices.ContainsFunc(k.closure(), func(inner *kustomization) bool { return inner != k && inner.failure != nil })
	switch o := k.obstacle; {
	case o != nil && o.foreign:
		return diag.List{code.NotBuilt.Note(o.at, "this kustomization %s"+loose, o.what).
			WithHelp("sclc reaches no network and runs no plugin; to judge what is deployed: kustomize build %s | sclc check -", k.folder)}
	case o != nil:
		return diag.List{code.NotBuilt.Note(o.at, "this kustomization %s"+loose, o.what).WithHelp("mend it until this passes: kustomize build %s", k.folder)}
	case k.failure != nil && !failedWithin:
		return diag.List{code.NotBuilt.Note(k.file.Source.Span(0, 0), "this kustomization does not build"+loose).
			WithHelp("kustomize says: %s", k.failure)}
	}
	return nil
}

// trace readies some files for a build.
func (t *Tree) trace(files []*File) {
	files = xslices.Filter(xslices.Unique(files), func(f *File) bool { return f.traced == nil })
	parallel.Each(len(files), func(i int) { files[i].traced = files[i].trace(files[i].Source, t.opts) })
}
