package sema_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/sema"
)

var update = flag.Bool("update", false, "write the section of fixes anew in each archive of testdata/fixes")

// TestFixes applies, each by itself, every fix of the findings of each archive in testdata/fixes. The last section of
// an archive, "fixes", shows each finding, and each byte that its fixes change. The finding must go, and no error may come.
func TestFixes(t *testing.T) {
	paths, _ := filepath.Glob("testdata/fixes/*.txtar")
	if len(paths) == 0 {
		t.Fatal("there is no archive")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			var want []byte
			if last := len(archive.Files) - 1; archive.Files[last].Name == "fixes" {
				want, archive.Files = archive.Files[last].Data, archive.Files[:last]
			}
			got := tryFixes(t, archive, true)
			if withCRLF := tryFixes(t, edited(archive, func(_, text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }), true); withCRLF != got {
				t.Errorf("with CRLF the fixes differ:\n%s", udiff.Unified("LF", "CRLF", got, withCRLF))
			}
			if *update {
				archive.Files = append(archive.Files, txtar.File{Name: "fixes", Data: []byte(got)})
				if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			} else if got != string(want) {
				t.Errorf("run with -update if this is right:\n%s", udiff.Unified("want", "got", string(want), got))
			}
		})
	}
}

// The other archives were not written for their fixes, so there one error may hide the next.
func TestFixesOfAllArchives(t *testing.T) {
	for _, path := range archives(t) {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(path), func(t *testing.T) { tryFixes(t, archive, false) })
	}
}

func TestWithoutOffersOnlyOffersAreMissing(t *testing.T) {
	withFixes, _ := filepath.Glob("testdata/fixes/*.txtar")
	spared := 0
	for _, path := range slices.Concat(withFixes, archives(t)) {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		describe := func(found diag.List) (text string, offers int) {
			for _, d := range found {
				text += fmt.Sprintln(d, d.Help)
				for _, fix := range d.Fixes {
					if fix.Safe {
						text += fix.Title + "\n"
					} else {
						offers++
					}
				}
			}
			return text, offers
		}
		want, all := describe(findings(archive))
		got, left := describe(findingsBy((*sema.Project).CheckWithoutOffers, archive))
		if spared += all - left; got != want {
			t.Errorf("%s:\n%s", path, udiff.Unified("with", "without", want, got))
		}
	}
	if spared == 0 {
		t.Error("no offer is left out")
	}
}

func edited(archive *txtar.Archive, edit func(name, text string) string) *txtar.Archive {
	changed := &txtar.Archive{Comment: archive.Comment}
	for _, f := range archive.Files {
		changed.Files = append(changed.Files, txtar.File{Name: f.Name, Data: []byte(edit(f.Name, string(f.Data)))})
	}
	return changed
}

// tryFixes returns what the fixes do, with LF for each line end.
func tryFixes(t *testing.T, archive *txtar.Archive, strict bool) string {
	var out bytes.Buffer
	before := findings(archive)
	for _, d := range before {
		fmt.Fprintf(&out, "%s:%d: %s %s\n", d.Span.File(), d.Span.Line(), d.Severity, d.Code)
		for i, fix := range d.Fixes {
			if fix.Safe && len(d.Fixes) > 1 && i > 0 {
				t.Errorf("%s: the safe fix %q is not the first", d, fix.Title)
			}
			fmt.Fprintf(&out, "  %s: %s\n", map[bool]string{true: "safe", false: "offered"}[fix.Safe], fix.Title)
			texts, _ := diag.Apply([]diag.Fix{fix})
			after := findings(edited(archive, func(name, old string) string {
				for src, text := range texts {
					if src.Name == name {
						if strings.Contains(old, "\r\n") && strings.Count(text, "\n") != strings.Count(text, "\r\n") {
							t.Errorf("%s: %q mixes line ends", d, fix.Title)
						}
						out.WriteString(changedLines(name, old, text))
						return text
					}
				}
				return old
			}))
			if count(after, d) >= count(before, d) {
				t.Errorf("%s: it stays after %q", d, fix.Title)
			}
			for _, e := range after {
				mayBeHidden := !strict && d.Severity == diag.Error && !slices.Contains([]code.Code{code.InvalidYAML, code.DuplicateKey}, code.Code(e.Code))
				if e.Severity == diag.Error && count(after, e) > count(before, e) && !mayBeHidden {
					t.Errorf("%s: after %q comes %s", d, fix.Title, e)
				}
			}
		}
	}
	return out.String()
}

// count goes by the words, since a fix may move the lines.
func count(found diag.List, d diag.Diagnostic) int {
	return len(slices.DeleteFunc(slices.Clone(found), func(e diag.Diagnostic) bool { return e.Code != d.Code || e.Message != d.Message }))
}

func changedLines(name, before, after string) (text string) {
	before, after = strings.ReplaceAll(before, "\r\n", "\n"), strings.ReplaceAll(after, "\r\n", "\n")
	diff, _ := udiff.ToUnified("", "", before, udiff.Lines(before, after), 0)
	for line := range strings.Lines(diff) {
		if rest, isHunk := strings.CutPrefix(line, "@@ -"); isHunk {
			text += "    " + name + ":" + rest[:strings.IndexAny(rest, ", ")] + "\n"
		} else if text != "" {
			text += "    " + line
		}
	}
	return text
}
