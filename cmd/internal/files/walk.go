package files

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/parallel"
)

// Input is a file that has been read. It converts to sema.Manifest.
type Input struct {
	Name     string
	Data     []byte
	InFolder bool // it was found, not named
}

// HasManifestEnding reports whether the name ends in .yaml, .yml or .json.
func HasManifestEnding(name string) bool {
	ending := strings.ToLower(filepath.Ext(name))
	return ending == ".yaml" || ending == ".yml" || ending == ".json"
}

// Manifests reads the files that the paths stand for, each once. A folder's files do not include the output,
// which the next run would otherwise take in again.
func Manifests(paths []string, stdin io.Reader, output string) ([]Input, error) {
	var inputs []Input
	for _, path := range paths {
		if path == Stdin || !IsFolder(path) {
			inputs = append(inputs, Input{Name: path})
			continue
		}
		names, err := walk(path)
		if err != nil {
			return nil, err
		}
		slices.SortFunc(names, func(a, b string) int { return strings.Compare(filepath.ToSlash(a), filepath.ToSlash(b)) })
		for _, name := range names {
			if output == "" || !Same(name, output) {
				inputs = append(inputs, Input{Name: name, InFolder: true})
			}
		}
	}
	return ReadAll(inputs, stdin, limit.ManifestBytes)
}

// ReadAll fills in the data of the inputs, on every core. A file that goes by several names keeps the first.
func ReadAll(inputs []Input, stdin io.Reader, most int) ([]Input, error) {
	inputs = distinct(inputs)
	faults := make([]error, len(inputs))
	parallel.Each(len(inputs), func(i int) {
		in := &inputs[i]
		in.Data, faults[i] = Read(in.Name, stdin, most)
		if _, large := errors.AsType[*TooLarge](faults[i]); large && in.InFolder && !startsLikeManifest(in.Name) {
			faults[i] = nil // and without data it is passed over
		}
		in.Name = Name(in.Name)
	})
	return inputs, errors.Join(faults...)
}

func walk(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, failure("read", folder, err)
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

func distinct(inputs []Input) []Input {
	if len(inputs) == 1 {
		return inputs
	}
	keys := make([]string, len(inputs))
	parallel.Each(len(inputs), func(i int) {
		if inputs[i].Name != Stdin {
			keys[i] = Resolve(inputs[i].Name)
		}
	})
	var kept []Input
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
