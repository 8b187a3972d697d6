package files

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"

	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/textfile"
)

const (
	ignoreFile = ".sclcignore"
	globSyntax = `write it as in .gitignore, such as vendor/, *.gen.yaml or k8s/**/test-[0-9].yaml; "\[" is a plain bracket`
)

// ValidateGlobs reports a value of --exclude that is malformed.
func ValidateGlobs(globs []string) error {
	for _, glob := range globs {
		var m gitignore.Matcher
		m.AddPatterns(asLine(glob), "")
		switch {
		case strings.TrimSpace(glob) == "" || strings.Contains(glob, "\n"):
			return fmt.Errorf("--exclude takes one glob, not %q\n%s", glob, globSyntax)
		case len(m.Errors()) > 0:
			return fmt.Errorf("--exclude %q is malformed: %s\n%s", glob, m.Errors()[0].Message, globSyntax)
		}
	}
	return nil
}

// asLine writes a glob from the command line as an ignore file would, where "#" starts a comment and "./" matches nothing.
func asLine(glob string) []byte {
	if strings.HasPrefix(glob, "#") {
		return []byte(`\` + glob)
	}
	if rest, ok := strings.CutPrefix(glob, "./"); ok {
		return []byte("/" + rest)
	}
	return []byte(glob)
}

// ignorer knows what to leave out of one folder. Its paths have slashes, and start at the top, which is "".
type ignorer struct {
	start        string // the folder
	files, flags gitignore.Matcher
}

// newIgnorer reads the ignore files above a folder. A glob holds both in that folder and in the working directory.
func newIgnorer(folder string, globs []string) (*ignorer, error) {
	dirs, wd := upToTop(Resolve(folder)), Resolve(".")
	slices.Reverse(dirs)
	ig := &ignorer{}
	for i, dir := range dirs {
		if i > 0 {
			if err := ig.read(nameLike(folder, filepath.Join(dirs[i-1], ignoreFile)), ig.start); err != nil {
				return nil, err
			}
			ig.start = path.Join(ig.start, filepath.Base(dir))
		}
		for _, glob := range globs {
			if dir == wd {
				ig.flags.AddPatterns(asLine(glob), ig.start)
			}
		}
	}
	for _, glob := range globs {
		if rest, ok := strings.CutPrefix(glob, filepath.ToSlash(filepath.Clean(folder))+"/"); ok && !filepath.IsLocal(folder) {
			glob = "/" + rest // it is written as the files are named, which is not from the working directory down
		}
		ig.flags.AddPatterns(asLine(glob), ig.start)
	}
	return ig, nil
}

// upToTop returns a folder and those above it whose ignore files hold in it. The top is the repository's, or the working
// directory if that is further up, so that a folder gives the same files by itself as it does as a part of ".".
func upToTop(folder string) []string {
	dirs := upFrom(folder)
	repository := slices.IndexFunc(dirs, func(dir string) bool {
		_, err := os.Lstat(filepath.Join(dir, ".git"))
		return err == nil
	})
	return dirs[:max(repository, slices.Index(dirs, Resolve(".")), 0)+1]
}

// read takes in the ignore file of a folder, if it has one.
func (ig *ignorer) read(name, folder string) error {
	if !IsRegular(name) {
		return nil
	}
	data, err := Read(name, nil, limit.RulesBytes)
	if err != nil {
		return err
	}
	source, _, faults := textfile.Decode(name, string(data), limit.RulesBytes)
	if len(faults) > 0 {
		return fmt.Errorf("cannot read %s: %s\n%s", name, faults[0].Message, faults[0].Help)
	}
	ig.files.AddPatternsWithSource([]byte(source.Text), folder, name)
	var malformed []error
	for _, e := range ig.files.Errors() {
		malformed = append(malformed, fmt.Errorf("%s:%d: the glob %q is malformed: %s", e.Source, e.Line, e.Pattern, e.Message))
	}
	if len(malformed) > 0 {
		return fmt.Errorf("%w\n%s", errors.Join(malformed...), globSyntax)
	}
	return nil
}

func (ig *ignorer) excludes(path string, isFolder bool) bool {
	return path != "" && (ig.flags.MatchPath(path, isFolder) || ig.files.MatchPath(path, isFolder))
}
