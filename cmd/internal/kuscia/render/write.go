package render

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/cmd/internal/files"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
)

// Changes places each file at dir/subPath, and reports those that would land elsewhere, on each other or on one
// of the inputs.
func Changes(dir string, rendered []File, inputs []string) (changes []files.Change, found diag.List) {
	if files.IsFolder(dir) && filepath.Clean(dir) != dir { // ".." after a symlink is not what Join makes of it
		dir = files.Resolve(dir)
	}
	taken := map[string]File{}
	for _, f := range rendered {
		name := filepath.Join(dir, filepath.FromSlash(f.SubPath))
		key := path.Clean(f.SubPath)
		fault := code.CannotRender.Error
		first, again := taken[key]
		switch {
		case !staysInside(f.SubPath):
			found.Add(fault(f.At, "the subPath %s is not the name of a file inside the output folder", spell.Quote(f.SubPath)).
				WithHelp(`use a plain name such as app.conf, with no "..", backslash, colon or leading slash`))
		case !isRegularPath(dir, key):
			found.Add(fault(f.At, "%s leads through a symbolic link or a special file", name).WithHelp("remove that, or choose another output folder"))
		case slices.ContainsFunc(inputs, func(input string) bool { return files.Same(input, name) }):
			found.Add(fault(f.At, "%s would replace an input", name).WithHelp("choose another output folder"))
		case again && first.Text != f.Text:
			found.Add(fault(f.At, "%s would get two different texts", name).WithRelated(first.At, "the other is mounted here").
				WithHelp("leave out -o, to print both"))
		case !again:
			taken[key] = f
			changes = append(changes, files.Change{Name: name, New: []byte(f.Text)})
		}
	}
	return changes, found
}

// staysInside gives the same answer on every system, apart from the device names of Windows.
func staysInside(subPath string) bool {
	return filepath.IsLocal(subPath) && path.Clean(subPath) != "." && !strings.HasSuffix(subPath, "/") &&
		!strings.ContainsAny(subPath, `\:`) && !strings.ContainsFunc(subPath, unicode.IsControl) &&
		!slices.Contains(strings.Split(subPath, "/"), "..")
}

// isRegularPath reports whether all that exists of the path below dir is ordinary folders and files.
func isRegularPath(dir, subPath string) bool {
	for part := range strings.SplitSeq(subPath, "/") {
		dir = filepath.Join(dir, part)
		if info, err := os.Lstat(dir); err == nil && info.Mode().Type()&^fs.ModeDir != 0 {
			return false
		}
	}
	return true
}

// Write makes the changes and their folders. If it fails, no new folder stays.
func Write(warn func(line string), changes []files.Change) (err error) {
	for _, c := range changes {
		var missing []string
		for dir := filepath.Dir(c.Name); !files.IsFolder(dir) && filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
			missing = append(missing, dir)
		}
		for _, dir := range slices.Backward(missing) {
			if err := os.Mkdir(dir, 0o777); err != nil {
				return fmt.Errorf("%w\nno file was changed", files.Failure("make the folder", dir, err))
			}
			defer func() {
				if err != nil {
					_ = os.Remove(dir) // the first failure is the one to report
				}
			}()
		}
	}
	return files.Write(warn, changes...)
}
