package codegen_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/sclc/sclc/codegen"
)

// TestGolden compiles each NAME.yaml of an archive with the archive's SCFile, and compares the findings and the
// output with NAME.want. NAME.jsonpatch and NAME.kustomize ask for those back ends. UPDATE_GOLDEN=1 rewrites them all.
func TestGolden(t *testing.T) {
	paths, _ := filepath.Glob("testdata/golden/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		text := func(name string) string {
			return string(archive.Files[slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == name })].Data)
		}
		for i, f := range archive.Files {
			name, ending, _ := strings.Cut(f.Name, ".")
			emit, ok := map[string]codegen.Emit{"want": codegen.YAML, "jsonpatch": codegen.JSONPatch, "kustomize": codegen.Kustomize}[ending]
			if !ok {
				continue
			}
			t.Run(filepath.Base(path)+"/"+f.Name, func(t *testing.T) {
				got := transcript(t, text("SCFile"), text(name+".yaml"), emit)
				if archive.Files[i].Data = []byte(got); os.Getenv("UPDATE_GOLDEN") == "" {
					sameText(t, "the output differs", got, string(f.Data))
				} else if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
					t.Fatal(err)
				}
			})
		}
	}
}

func transcript(t *testing.T, rules, in string, emit codegen.Emit) string {
	out, found := tryCompile(rules, in, codegen.Options{Emit: emit})
	if emit == codegen.YAML && !found.HasErrors() {
		sameText(t, "not idempotent", compiled(t, rules, out), out)
	}
	var text strings.Builder
	for _, d := range found {
		text.WriteString("! " + d.String() + "\n")
	}
	return text.String() + out
}
