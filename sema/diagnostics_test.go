package sema_test

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

// TestDiagnostics checks each archive in testdata and its folders, and those beside the lints. An archive holds an
// SCFile, manifests, or both, and any NAME.SCFile to include. A line of its heading may say "namespace: NAME".
// A guilty line ends in
//
//	# want SEVERITY CODE "part of the message or help" related 1 pod.yaml:7
//
// where the text and the related lines are optional, and a further "want" may follow. Any other finding is a failure.
func TestDiagnostics(t *testing.T) {
	for _, path := range archives(t) {
		_, name, _ := strings.Cut(filepath.ToSlash(path), "/")
		t.Run(strings.TrimSuffix(name, ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			found := findings(archive)
			for _, w := range wants(archive) {
				if i := slices.IndexFunc(found, w.matches); i >= 0 {
					found = slices.Delete(found, i, i+1)
				} else {
					t.Errorf("missing: %+v", w)
				}
			}
			for _, d := range found {
				t.Errorf("surplus: %s\n\thelp: %s\n\trelated: %v", d, d.Help, relatedPlaces(d))
			}
		})
	}
}

// archives leaves out those of TestFixes.
func archives(t *testing.T) (paths []string) {
	for _, pattern := range []string{"testdata/*.txtar", "testdata/*/*.txtar", "internal/lint/*.txtar"} {
		more, _ := filepath.Glob(pattern)
		if len(more) == 0 {
			t.Fatalf("no archive is %s", pattern)
		}
		paths = append(paths, more...)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return filepath.Base(filepath.Dir(path)) == "fixes" })
}

func findings(archive *txtar.Archive) diag.List { return findingsBy((*sema.Project).Check, archive) }

func findingsBy(check func(*sema.Project, context.Context) (*sema.Report, error), archive *txtar.Archive) (found diag.List) {
	var program *sema.Program
	var manifests []sema.Manifest
	for _, f := range archive.Files {
		if strings.HasSuffix(f.Name, ".SCFile") {
			continue
		}
		if f.Name != "SCFile" {
			manifests = append(manifests, sema.Manifest{Name: f.Name, Data: f.Data})
			continue
		}
		file, syntax := parser.Parse(f.Name, f.Data)
		syntax.Add(parser.ReadIncludes(file, archived(archive.Files))...)
		program, found = sema.Analyze(file)
		found.Add(syntax...)
	}
	var opts sema.Options
	if m := regexp.MustCompile(`(?m)^namespace: (\S+)$`).FindSubmatch(archive.Comment); m != nil {
		opts.Namespace = string(m[1])
	}
	if !found.HasErrors() {
		report, _ := check(sema.NewProject(program, manifests, opts), context.Background())
		found.Add(report.Diagnostics...)
	}
	return found.Sorted()
}

// archived gives includes the files of an archive.
type archived []txtar.File

func (archived) Find(from, name string) (string, error) { return path.Join(path.Dir(from), name), nil }

func (a archived) Read(name string) ([]byte, error) {
	if i := slices.IndexFunc(a, func(f txtar.File) bool { return f.Name == name }); i >= 0 {
		return a[i].Data, nil
	}
	return nil, fs.ErrNotExist
}

type want struct {
	place, severity, code, text string
	related                     []string
}

func wants(archive *txtar.Archive) (all []want) {
	pattern := regexp.MustCompile(`want (error|warning|note) ([\w-]+)(?: ("(?:[^"\\]|\\.)*"))?(?: related((?: (?:\S+:)?\d+)+))?`)
	for _, f := range archive.Files {
		for i, line := range strings.Split(string(f.Data), "\n") {
			for _, m := range pattern.FindAllStringSubmatch(line, -1) {
				w := want{place: fmt.Sprintf("%s:%d", f.Name, i+1), severity: m[1], code: m[2]}
				w.text, _ = strconv.Unquote(m[3])
				for place := range strings.FieldsSeq(m[4]) {
					if !strings.Contains(place, ":") {
						place = f.Name + ":" + place
					}
					w.related = append(w.related, place)
				}
				slices.Sort(w.related)
				all = append(all, w)
			}
		}
	}
	return all
}

func (w want) matches(d diag.Diagnostic) bool {
	return w.place == placeOf(d.Span) && w.severity == string(d.Severity) && w.code == d.Code &&
		strings.Contains(d.Message+"\n"+d.Help, w.text) && (w.related == nil || slices.Equal(w.related, relatedPlaces(d)))
}

func placeOf(at diag.Span) string { return fmt.Sprintf("%s:%d", at.File(), at.Line()) }

func relatedPlaces(d diag.Diagnostic) (places []string) {
	for _, r := range d.Related {
		places = append(places, placeOf(r.Span))
	}
	slices.Sort(places)
	return slices.Compact(places)
}
