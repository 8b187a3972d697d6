package overlay

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/parallel"
	"github.com/sclc/sclc/internal/base/textfile"
	"github.com/sclc/sclc/internal/base/xslices"
)

// File is an input, or a file that a kustomization names.
type File struct {
	Source   *diag.Source
	Role     Role
	Built    bool // some build reads it
	Unjudged bool // a kustomization that is not built may read it
	Given    bool // it is among the inputs
	Excluded bool
	*traced

	number int    // in Tree.found, counted from 1
	path   string // absolute, with no symlinks
}

func newTree(inputs []Input, opts Options) *Tree {
	t := &Tree{
		opts: opts, files: map[string]*File{}, excluded: map[string]bool{}, folders: map[string]bool{},
		bySource: map[*diag.Source]*File{}, kustomizations: map[string]*kustomization{},
	}
	paths := make([]string, len(inputs))
	parallel.Each(len(inputs), func(i int) { paths[i] = t.path(inputs[i].Source.Name) })
	for i, in := range inputs {
		if in.Excluded {
			t.excluded[paths[i]] = true
			continue
		}
		f := &File{Source: in.Source, Given: true, path: paths[i]}
		t.files[f.path], t.bySource[in.Source] = f, f
		for folder := filepath.Dir(f.path); !t.folders[folder]; folder = filepath.Dir(folder) {
			t.folders[folder] = true
		}
	}
	return t
}

// path returns the one name that a file or folder has in the tree.
func (t *Tree) path(name string) string {
	if abs, err := filepath.Abs(name); err == nil {
		name = abs
	}
	if t.opts.Disk {
		if resolved, err := filepath.EvalSymlinks(name); err == nil {
			return resolved
		}
	}
	return name
}

func (t *Tree) isFolder(path string) bool {
	if !t.opts.Disk {
		return t.folders[path]
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// use gives a file a role, and reads it if it is no input. It returns nil if there is no such file.
func (t *Tree) use(name string, role Role) *File {
	path := t.path(name)
	f := t.files[path]
	if f == nil && t.opts.Disk {
		f = readFile(name, path)
	}
	if f == nil {
		return nil
	}
	if f.number == 0 {
		t.found = append(t.found, f)
		t.files[path], f.number = f, len(t.found)
		f.Excluded = t.excluded[path]
	}
	f.Role = max(f.Role, role)
	return f
}

// readFile leaves out pipes and devices, which may never end.
func readFile(name, path string) *File {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > limit.ManifestBytes {
		return nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	source, _, faults := textfile.Decode(name, string(data), limit.ManifestBytes)
	if len(faults) > 0 { // a generator may take any bytes
		source.Text = string(data)
	}
	return &File{Source: source, path: path}
}

// kustomizationsAbove returns the nearest folder with a kustomization above each input, since that may make it a patch.
func kustomizationsAbove(inputs []Input) (found []string) {
	seen := map[string]bool{}
	inputs = xslices.Filter(inputs, func(in Input) bool { return !in.Excluded })
	for _, name := range xslices.Unique(xslices.Map(inputs, func(in Input) string { return filepath.Dir(in.Source.Name) })) {
		folder, _ := filepath.Abs(name) // without a working folder, nothing is found
		for ; !seen[folder]; folder = filepath.Dir(folder) {
			seen[folder] = true
			if hasKustomization(folder) {
				found = append(found, folder)
				break
			}
		}
	}
	return found
}

func hasKustomization(folder string) bool {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if _, err := os.Stat(filepath.Join(folder, name)); err == nil {
			return true
		}
	}
	return false
}

// view is all that kustomize sees: the files that the kustomizations were found to name, with tracers and pending edits.
type view struct {
	filesys.FileSystem // an empty one in memory, for the methods that a build has no use for
	tree               *Tree
	edited             map[*File]*traced
}

func (v view) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	switch path := v.tree.path(name); {
	case v.tree.files[path] != nil:
		return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
	case v.tree.isFolder(path):
		return filesys.ConfirmedDir(path), "", nil
	}
	return "", "", fmt.Errorf("%s: %w", name, fs.ErrNotExist)
}

func (v view) ReadFile(path string) ([]byte, error) {
	switch f := v.tree.files[path]; {
	case f == nil || f.traced == nil:
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	case v.version(f).fault != nil:
		return nil, v.version(f).fault
	default:
		return []byte(v.version(f).text), nil
	}
}

func (v view) version(f *File) *traced { return cmp.Or(v.edited[f], f.traced) }
