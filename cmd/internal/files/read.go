// Package files finds and reads the inputs, and replaces files without ever leaving one half written.
package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/parallel"
	"github.com/sclc/sclc/sema"
)

// Stdin is the path that stands for standard input, and StdinName what messages call it.
const (
	Stdin     = "-"
	StdinName = "<stdin>"
)

type TooLarge struct {
	Name string
	Most int
}

func (e *TooLarge) Error() string {
	return fmt.Sprintf("%s is larger than %d MiB", e.Name, e.Most>>20)
}

// Name returns what messages call a path.
func Name(path string) string {
	if path == Stdin {
		return StdinName
	}
	return path
}

// Read returns the content of a file, or of stdin for the path "-", if it has at most the given number of bytes.
func Read(path string, stdin io.Reader, most int) ([]byte, error) {
	from := stdin
	if path != Stdin {
		f, err := os.Open(path)
		if err != nil {
			return nil, Failure("read", path, err)
		}
		defer func() { _ = f.Close() }() // it was only read
		from = f
	}
	size := int64(0)
	if f, ok := from.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			size = info.Size()
		}
	}
	if size <= int64(most) {
		if data, err := readText(io.LimitReader(from, int64(most)+1), size); len(data) <= most {
			return data, Failure("read", Name(path), err)
		}
	}
	return nil, &TooLarge{Name(path), most}
}

// readText reads to the end, or only the start of what cannot be text. The size is 0 if it is not known.
func readText(from io.Reader, size int64) ([]byte, error) {
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	// No encoding of text has four NULs in a row. The decoder refuses them, and needs no more than the start to say so.
	const start = 4096
	if n, err := data.ReadFrom(io.LimitReader(from, start)); err != nil || n < start || bytes.Contains(data.Bytes(), make([]byte, 4)) {
		return data.Bytes(), err
	}
	if size == 0 { // a pipe: ReadAll wastes less than a Buffer that doubles
		return io.ReadAll(io.MultiReader(data, from))
	}
	_, err := data.ReadFrom(from)
	return data.Bytes(), err
}

func Same(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Resolve returns the absolute path that is left when every symlink has been followed. The file need not exist.
func Resolve(path string) string {
	if wd, err := os.Getwd(); err == nil && !filepath.IsAbs(path) && filepath.Separator == '/' {
		path = wd + "/" + path // not cleaned, since ".." after a symlink is the parent of its target
	} else if abs, err := filepath.Abs(path); err == nil && !filepath.IsAbs(path) {
		path = abs
	}
	for range 40 { // a loop of links ends here, and fails when it is opened
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
		dir, base := filepath.Split(path)
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			dir, path = resolved, filepath.Join(resolved, base)
		}
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		path = target
		if !filepath.IsAbs(target) {
			path = dir + string(filepath.Separator) + target
		}
	}
	return path
}

// Failure describes an error, if there is one, with the name that the user gave, not that of a system call or a temporary file.
func Failure(verb, name string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	} else if inner, ok := errors.AsType[*os.LinkError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot %s %s: %w", verb, name, err)
}

func HasManifestEnding(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// Manifests reads the files that the paths stand for, each once. A folder's files do not include the output,
// which the next run would otherwise take in again.
func Manifests(paths []string, stdin io.Reader, output string) ([]sema.Manifest, error) {
	var inputs []sema.Manifest
	for _, path := range paths {
		if path == Stdin || !IsFolder(path) {
			inputs = append(inputs, sema.Manifest{Name: path})
			continue
		}
		names, err := walk(path)
		if err != nil {
			return nil, err
		}
		slices.SortFunc(names, func(a, b string) int { return strings.Compare(filepath.ToSlash(a), filepath.ToSlash(b)) })
		for _, name := range names {
			if output == "" || !Same(name, output) {
				inputs = append(inputs, sema.Manifest{Name: name, InFolder: true})
			}
		}
	}
	return ReadAll(inputs, stdin, limit.ManifestBytes)
}

// ReadAll fills in the data of the inputs, on every core. A file that goes by several names keeps the first.
func ReadAll(inputs []sema.Manifest, stdin io.Reader, most int) ([]sema.Manifest, error) {
	inputs = distinct(inputs)
	faults := make([]error, len(inputs))
	parallel.Each(len(inputs), func(i int) {
		in := &inputs[i]
		in.Data, faults[i] = Read(in.Name, stdin, most)
		if _, large := errors.AsType[*TooLarge](faults[i]); large && in.InFolder && !startsLikeManifest(in.Name) {
			faults[i] = nil // with no data, it is skipped
		}
		in.Name = Name(in.Name)
	})
	return inputs, errors.Join(faults...)
}

func walk(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, Failure("read", folder, err)
	}
	if !os.IsPathSeparator(folder[len(folder)-1]) {
		folder += string(filepath.Separator) // filepath.Join would misread ".." after a symlink
	}
	folder = strings.TrimPrefix(folder, "."+string(filepath.Separator))
	var names []string
	for _, entry := range entries {
		name := folder + entry.Name()
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			more, err := walk(name)
			if err != nil {
				return nil, err
			}
			names = append(names, more...)
		} else if HasManifestEnding(name) && isFile(name, entry) {
			names = append(names, name)
		}
	}
	return names, nil
}

// isFile leaves out pipes, which would block, and dangling links, which editors use as locks.
func isFile(name string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.Type().IsRegular()
	}
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

func distinct(inputs []sema.Manifest) []sema.Manifest {
	keys := make([]string, len(inputs))
	parallel.Each(len(inputs), func(i int) {
		if inputs[i].Name != Stdin {
			keys[i] = Resolve(inputs[i].Name)
		}
	})
	var kept []sema.Manifest
	seen := make(map[string]int, len(inputs))
	for i, in := range inputs {
		if at, again := seen[keys[i]]; again {
			kept[at].InFolder = kept[at].InFolder && in.InFolder
			continue
		}
		seen[keys[i]] = len(kept)
		kept = append(kept, in)
	}
	return kept
}

func startsLikeManifest(name string) bool {
	f, err := os.Open(name)
	if err != nil {
		return true
	}
	defer func() { _ = f.Close() }() // it was only read
	start, err := io.ReadAll(io.LimitReader(f, 1<<16))
	return err != nil || bytes.Contains(start, []byte("apiVersion"))
}
