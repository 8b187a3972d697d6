package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/overlay"
	"github.com/sclc/sclc/sema"
)

func HasManifestEnding(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// Omit says which files to leave out of folders, beside those that a .sclcignore names.
type Omit struct {
	Output string   // which the next run would otherwise take in again
	Globs  []string // that ValidateGlobs has passed
}

// Manifests reads the files that the paths stand for, each once. An excluded file is among them, unread.
func Manifests(paths []string, stdin io.Reader, omit Omit) ([]sema.Manifest, error) {
	var inputs []sema.Manifest
	for _, path := range paths {
		if path == Stdin || !IsFolder(path) {
			inputs = append(inputs, sema.Manifest{Name: path})
			continue
		}
		found, err := find(path, omit.Globs, nil)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, slices.DeleteFunc(found, func(m sema.Manifest) bool { return omit.Output != "" && Same(m.Name, omit.Output) })...)
	}
	return ReadAll(inputs, stdin, limit.DumpBytes)
}

// find returns the files in a folder, sorted and not yet read.
func find(folder string, globs []string, left bound) ([]sema.Manifest, error) {
	ignore, err := newIgnorer(folder, globs)
	if err != nil {
		return nil, err
	}
	w := walker{ignorer: ignore, chart: chartAbove(folder), left: left}
	err = w.walk(folder, ignore.start)
	slices.SortFunc(w.found, func(a, b sema.Manifest) int {
		return strings.Compare(filepath.ToSlash(a.Name), filepath.ToSlash(b.Name))
	})
	return w.found, err
}

type walker struct {
	*ignorer
	chart string
	left  bound
	found []sema.Manifest
}

// walk takes a folder by the name that messages give it, and by its path from the ignorer's top.
// It enters an excluded folder too, to say which files are left out.
func (w *walker) walk(folder, fromTop string) error {
	excluded := w.excludes(fromTop, true)
	entries, err := w.left.readDir(folder, excluded)
	if err != nil && excluded {
		w.add(folder, true)
		return nil
	} else if errors.Is(err, ErrTooMany) {
		return err
	} else if err != nil {
		return Failure("read", folder, err)
	}
	if !os.IsPathSeparator(folder[len(folder)-1]) {
		folder += string(filepath.Separator) // filepath.Join would misread ".." after a symlink
	}
	folder = strings.TrimPrefix(folder, "."+string(filepath.Separator))
	if !excluded && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ignoreFile }) {
		if err := w.read(folder+ignoreFile, fromTop); err != nil {
			return err
		}
	}
	for _, entry := range entries {
		name := folder + entry.Name()
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			if err := w.walk(name, path.Join(fromTop, entry.Name())); err != nil {
				return err
			}
		} else if IsManifestName(name) && isFile(name, entry) {
			w.add(name, excluded || w.excludes(path.Join(fromTop, entry.Name()), false))
		}
	}
	return nil
}

// IsManifestName reports whether the search of a folder takes a file of this name.
func IsManifestName(name string) bool {
	return HasManifestEnding(name) || overlay.IsKustomizationName(name)
}

func (w *walker) add(name string, excluded bool) {
	m := sema.Manifest{Name: name, InFolder: true, Chart: w.chart}
	if excluded {
		m.Unread = sema.Excluded
	}
	w.found = append(w.found, m)
}

// isFile leaves out pipes, which would block, and dangling links, which editors use as locks.
func isFile(name string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.Type().IsRegular()
	}
	return IsRegular(name)
}

func IsRegular(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// chartAbove returns the Chart.yaml that has a whole folder among its templates, or "". No walk would come by it.
func chartAbove(folder string) string {
	for _, dir := range upFrom(Resolve(folder)) {
		if chart := filepath.Join(filepath.Dir(dir), driver.ChartFile); filepath.Base(dir) == driver.TemplatesFolder && IsRegular(chart) {
			return nameLike(folder, chart)
		}
	}
	return ""
}

// upFrom returns a resolved folder and those above it, the root last.
func upFrom(dir string) []string {
	if dir == filepath.Dir(dir) {
		return []string{dir}
	}
	return append([]string{dir}, upFrom(filepath.Dir(dir))...)
}

// nameLike names a resolved path from the working directory, unless the path that the user gave is absolute too.
func nameLike(given, resolved string) string {
	if relative, err := filepath.Rel(Resolve("."), resolved); err == nil && !filepath.IsAbs(given) {
		return relative
	}
	return resolved
}
