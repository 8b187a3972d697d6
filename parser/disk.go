package parser

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sclc/sclc/internal/base/limit"
)

// Disk finds included files in the file system. A path starts at the folder in which the including file really lies,
// past any symbolic link, or at the working directory if that file is a pipe.
// The zero Disk is ready for one call of ReadIncludes.
type Disk struct {
	known []namedFile
}

type namedFile struct {
	name string
	info fs.FileInfo
}

// Find gives a file the name by which it was first found.
func (d *Disk) Find(from, path string) (string, error) {
	if path = filepath.FromSlash(path); !filepath.IsAbs(path) {
		path = folderOf(from) + path // not cleaned, since ".." after a symlink is the parent of its target
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case info.IsDir():
		return "", errors.New("it is a folder")
	case !info.Mode().IsRegular(): // a pipe or a device might never end
		return "", errors.New("it is not a regular file")
	}
	for _, f := range d.known {
		if os.SameFile(f.info, info) {
			return f.name, nil
		}
	}
	name, err := filepath.EvalSymlinks(path)
	if err == nil {
		d.known = append(d.known, namedFile{name, info})
	}
	return name, err
}

// folderOf returns a folder with its last separator, or "" for the working directory.
func folderOf(name string) string {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return ""
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		name = resolved
	}
	folder, _ := filepath.Split(name)
	return folder
}

// Read reads no further than it takes to tell that a file is too large to include.
func (*Disk) Read(name string) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // it was only read
	return io.ReadAll(io.LimitReader(f, limit.IncludedBytes+1))
}
