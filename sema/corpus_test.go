package sema_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/test/testenv"
	"github.com/sclc/sclc/sema"
)

func checkFile(t *testing.T, path string) diag.List {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return sema.Check(nil, []sema.Manifest{{Name: path, Data: data}}, sema.Options{})
}

// A checker that objects to manifests in everyday use gets switched off.
func TestCorpusIsMostlyQuiet(t *testing.T) {
	total, files := 0, map[diag.Severity][]string{}
	err := filepath.WalkDir(filepath.Join(testenv.Data(t), "corpus"), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path)) {
			return err
		}
		total++
		for _, d := range checkFile(t, path) {
			if !slices.Contains(files[d.Severity], path) {
				files[d.Severity] = append(files[d.Severity], path)
			}
		}
		return nil
	})
	if err != nil || total == 0 {
		t.Fatalf("read %d files: %v", total, err)
	}
	for severity, percent := range map[diag.Severity]int{diag.Error: 2, diag.Warning: 15} {
		t.Logf("%s: %d of %d files", severity, len(files[severity]), total)
		if len(files[severity])*100 > total*percent {
			t.Errorf("over %d%% of the files have a finding of severity %s:\n%s", percent, severity, strings.Join(files[severity], "\n"))
		}
	}
}

func TestFaultsAreFound(t *testing.T) {
	dir := filepath.Join(testenv.Data(t), "faults")
	index, err := os.ReadFile(filepath.Join(dir, "INDEX.tsv"))
	rows := strings.Split(strings.TrimSpace(string(index)), "\n")[1:]
	if len(rows) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, row := range rows {
		cells := strings.Split(strings.TrimSpace(row), "\t")
		name, expected := strings.TrimSuffix(cells[0], ".yaml"), cells[3]
		t.Run(name, func(t *testing.T) {
			for _, d := range checkFile(t, filepath.Join(dir, name+".fixed.yaml")) {
				t.Errorf("after the fix: %s", d)
			}
			if _, err := os.Stat(filepath.Join(dir, name+".nodes.yaml")); err == nil {
				return // the fault shows only on those nodes
			}
			found := checkFile(t, filepath.Join(dir, cells[0]))
			guilty := func(at diag.Span) bool { return strconv.Itoa(at.Line()) == cells[4] }
			if !slices.ContainsFunc(found, func(d diag.Diagnostic) bool {
				// A cycle may be reported at any of its edges.
				edge := d.Code == string(code.Conflict) && strings.Contains(expected, "cycle") &&
					slices.ContainsFunc(d.Related, func(r diag.Related) bool { return guilty(r.Span) })
				return strings.HasPrefix(expected, string(d.Severity)) && (guilty(d.Span) || edge)
			}) {
				t.Errorf("want on line %s: %s\ngot: %v", cells[4], expected, found)
			}
		})
	}
}
