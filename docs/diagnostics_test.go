package docs_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sclc/sclc/docs"
	"github.com/sclc/sclc/internal/test/testenv"
)

// declaredCodes returns the value of each constant of type Code in internal/base/code, or beside a lint.
func declaredCodes(t *testing.T) (codes []string) {
	paths, err := filepath.Glob("../internal/base/code/*.go")
	must(t, err)
	lints, err := filepath.Glob("../sema/internal/lint/*.go")
	must(t, err)
	for _, path := range append(paths, lints...) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		must(t, err)
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.ValueSpec)
			if !ok || spec.Type == nil {
				continue
			}
			if name := types.ExprString(spec.Type); name == "Code" || name == "code.Code" {
				for _, value := range spec.Values {
					codes = append(codes, strings.Trim(value.(*ast.BasicLit).Value, `"`))
				}
			}
		}
	}
	return codes
}

func TestEachCodeHasOneSection(t *testing.T) {
	missing := declaredCodes(t)
	for _, section := range docs.Diagnostics() {
		if i := slices.Index(missing, section.Code); i >= 0 {
			missing = slices.Delete(missing, i, i+1)
		} else {
			t.Errorf("the section %s is repeated, or names no code", section.Code)
		}
		for line := range strings.SplitSeq(section.Text, "\n") {
			if len(line) > 80 {
				t.Errorf("%s: too wide for a terminal: %s", section.Code, line)
			}
		}
	}
	if len(missing) > 0 {
		t.Errorf("diagnostics.md has no section for %v", missing)
	}
}

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      `

// exampleFiles writes a section's "sclang" block as rules, its "yaml" block as a manifest, and its "yaml podspec"
// block into a Deployment. Other blocks are not whole inputs.
func exampleFiles(t *testing.T, section docs.Section) (paths []string) {
	dir := t.TempDir()
	for _, b := range blocks(section.Text) {
		name, text := "app.yaml", strings.Join(b.lines, "\n")
		switch strings.Join(b.info, " ") {
		case "sclang":
			name = "SCFile"
		case "yaml":
		case "yaml podspec":
			if !strings.HasPrefix(text, "containers:") {
				text = "containers: [{name: web, image: nginx}]\n" + text
			}
			text = deployment + strings.ReplaceAll(text, "\n", "\n      ")
		default:
			continue
		}
		path := filepath.Join(dir, name)
		must(t, os.WriteFile(path, []byte(text+"\n"), 0o600))
		paths = append(paths, path)
	}
	return paths
}

func TestExamplesGiveTheirCodes(t *testing.T) {
	sclc := testenv.Command(t, "sclc")
	for _, section := range docs.Diagnostics() {
		paths := exampleFiles(t, section)
		if len(paths) == 0 {
			continue
		}
		t.Run(section.Code, func(t *testing.T) {
			// A section opens with its severity.
			severity, _, _ := strings.Cut(strings.ToLower(section.Text), ".")
			out, err := exec.Command(sclc, append([]string{"check"}, paths...)...).CombinedOutput()
			if !slices.ContainsFunc(strings.Split(string(out), "\n"), func(line string) bool {
				return strings.Contains(line, ": "+severity+": ") && strings.HasSuffix(line, "["+section.Code+"]")
			}) {
				t.Errorf("want this code as %s; check said (%v):\n%s", severity, err, out)
			}
		})
	}
}
