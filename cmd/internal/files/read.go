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
)

// Stdin is the path that stands for standard input, and StdinName what messages call it.
const (
	Stdin     = "-"
	StdinName = "<stdin>"
)

// TooLarge is the error for an input beyond its limit.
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
	data, err := read(path, stdin, most)
	if _, large := errors.AsType[*TooLarge](err); err != nil && !large {
		return nil, failure("read", Name(path), err)
	}
	return data, err
}

func read(path string, from io.Reader, most int) ([]byte, error) {
	if path != Stdin {
		f, err := os.Open(path)
		if err != nil {
			return nil, err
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
	if size > int64(most) {
		return nil, &TooLarge{Name(path), most}
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	// No encoding of text has four NULs in a row. The decoder refuses them, and needs no more than the start to say so.
	const start = 4096
	if n, err := data.ReadFrom(io.LimitReader(from, start)); err != nil || n < start || bytes.Contains(data.Bytes(), make([]byte, 4)) {
		return data.Bytes(), err
	}
	var all []byte
	var err error
	if rest := io.LimitReader(from, int64(most)+1-start); size == 0 { // a pipe: ReadAll wastes less than a Buffer that doubles
		all, err = io.ReadAll(io.MultiReader(data, rest))
	} else {
		_, err = data.ReadFrom(rest)
		all = data.Bytes()
	}
	if len(all) > most {
		return nil, &TooLarge{Name(path), most}
	}
	return all, err
}

// Same reports whether two paths lead to one file.
func Same(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// IsFolder reports whether the path leads to a folder.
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
		if path = target; !filepath.IsAbs(target) {
			path = dir + string(filepath.Separator) + target
		}
	}
	return path
}

// failure words an error with the name that the user gave, not that of a system call or a temporary file.
func failure(verb, name string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	} else if inner, ok := errors.AsType[*os.LinkError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot %s %s: %w", verb, name, err)
}
