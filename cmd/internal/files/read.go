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
	file, _ := from.(*os.File)
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		size = info.Size()
	}
	if size > int64(most) {
		return nil, &TooLarge{Name(path), most}
	}
	data, err := readText(from, int(size), most)
	if large, ok := errors.AsType[*TooLarge](err); ok {
		return nil, &TooLarge{Name(path), large.Most}
	} else if len(data) > most {
		return nil, &TooLarge{Name(path), most}
	}
	return data, Failure("read", Name(path), err)
}

// readText reads to the end, or only the start of what cannot be text. The size is 0 if it is not known.
func readText(from io.Reader, size, most int) ([]byte, error) {
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	// No encoding of text has four NULs in a row. The decoder refuses them, and needs no more than the start to say so.
	const start = 4096
	if n, err := data.ReadFrom(io.LimitReader(from, start)); err != nil || n < start || bytes.Contains(data.Bytes(), make([]byte, 4)) {
		return data.Bytes(), err
	}
	if file, ok := from.(*os.File); ok && size > start && readNext(data.Bytes()[start:size], file) {
		return readRest(data.Bytes()[:size], from, most)
	}
	if size == 0 && !bytes.Contains(data.Bytes(), []byte("items")) { // a pipe may have no end, and only a dump is worth waiting for
		most = min(most, limit.ManifestBytes)
	}
	return readRest(data.Bytes(), from, most)
}

// readRest copies what it reads only once, and not at all if that is too much. io.ReadAll would do so first.
func readRest(start []byte, from io.Reader, most int) ([]byte, error) {
	pieces, size := [][]byte{start}, len(start)
	for next := bytes.MinRead; size <= most; next = min(2*next, 1<<20) {
		piece := make([]byte, next)
		n, err := io.ReadFull(from, piece)
		pieces, size = append(pieces, piece[:n]), size+n
		switch {
		case err == nil || size > most:
		case !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
			return nil, err
		case size == len(start):
			return start, nil
		default:
			return bytes.Join(pieces, nil), nil
		}
	}
	return nil, &TooLarge{Most: most}
}

// readNext reads the next bytes of a file on every core. If it cannot have them all, the file stays where it was.
func readNext(data []byte, file *os.File) bool {
	offset, err := file.Seek(0, io.SeekCurrent)
	if err != nil || errors.Join(parallel.Chunks(len(data), func(from, to int) error {
		_, err := file.ReadAt(data[from:to], offset+int64(from))
		return err
	})...) != nil {
		return false
	}
	_, err = file.Seek(int64(len(data)), io.SeekCurrent)
	return err == nil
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

// IsWithin reports whether a path is a folder or lies under it, going by their names alone.
func IsWithin(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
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

// ReadAll fills in the data of the inputs, on every core. A file that goes by several names keeps the first
// that is not excluded.
func ReadAll(inputs []sema.Manifest, stdin io.Reader, most int) ([]sema.Manifest, error) {
	inputs = distinct(inputs)
	faults := make([]error, len(inputs))
	parallel.Each(len(inputs), func(i int) {
		in := &inputs[i]
		if in.Unread == sema.Excluded {
			return
		}
		most := most
		if in.InFolder { // a folder may hold any data
			most = min(most, limit.ManifestBytes)
		}
		in.Data, faults[i] = Read(in.Name, stdin, most)
		if _, large := errors.AsType[*TooLarge](faults[i]); large && in.InFolder {
			in.Unread = sema.TooLarge
			in.Data, faults[i] = readStart(in.Name)
		}
		in.Name = Name(in.Name)
	})
	return inputs, errors.Join(faults...)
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
			if kept[at].Unread == sema.Excluded && in.Unread == "" {
				kept[at] = in
			}
			kept[at].InFolder = kept[at].InFolder && in.InFolder
			continue
		}
		seen[keys[i]] = len(kept)
		kept = append(kept, in)
	}
	return kept
}

// readStart returns enough of a file to tell whether it is a manifest.
func readStart(name string) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, Failure("read", name, err)
	}
	defer func() { _ = f.Close() }() // it was only read
	start, err := io.ReadAll(io.LimitReader(f, 1<<16))
	return start, Failure("read", name, err)
}
