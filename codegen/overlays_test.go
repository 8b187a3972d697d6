package codegen_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

const tolerantPod = `apiVersion: v1
kind: Pod
metadata: {name: mail, labels: {app: mail}}
spec:
  tolerations:
  - key: KEY
    operator: Exists
`

func compileSpot(t *testing.T, opts sema.Options, manifests ...sema.Manifest) (map[string]string, string) {
	t.Helper()
	file, _ := parser.Parse("SCFile", []byte("required: mail tolerates spot\n"))
	program, _ := sema.Analyze(file)
	out, found := codegen.Compile(program, manifests, codegen.Options{Options: opts})
	var codes []string
	for _, d := range found {
		codes = append(codes, d.Code)
	}
	files := map[string]string{}
	if out != nil {
		for _, f := range out.Files {
			files[f.Name] = string(f.Bytes())
		}
	}
	return files, strings.Join(codes, " ")
}

func TestAKustomizationInMemoryIsBuilt(t *testing.T) {
	patch := "- op: add\n  path: /spec/tolerations\n  value:\n  - key: prod\n    operator: Exists\n"
	files, codes := compileSpot(t, sema.Options{},
		sema.Manifest{Name: "base/kustomization.yaml", Data: []byte("resources: [mail.yaml]")},
		sema.Manifest{Name: "base/mail.yaml", Data: []byte(tolerantPod)},
		sema.Manifest{Name: "prod/kustomization.yaml", Data: []byte("resources: [../base]\npatches: [{path: ops.yaml, target: {name: mail}}]")},
		sema.Manifest{Name: "prod/ops.yaml", Data: []byte(patch)},
	)
	if want := patch + "  - key: spot # sclc:generated\n    operator: Exists\n"; files["prod/ops.yaml"] != want || codes != "" {
		t.Errorf("got %q and the patch\n%s", codes, files["prod/ops.yaml"])
	}
}

func TestOnlyReadDiskLetsABuildReadTheDisk(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "mail.yaml"), []byte(tolerantPod), 0o600); err != nil {
		t.Fatal(err)
	}
	kustomization := sema.Manifest{Name: filepath.Join(dir, "kustomization.yaml"), Data: []byte("resources: [mail.yaml]")}
	for readDisk, want := range map[bool]string{false: "not-built", true: "lost-in-overlay"} {
		if _, codes := compileSpot(t, sema.Options{ReadDisk: readDisk}, kustomization); !strings.Contains(codes, want) {
			t.Errorf("ReadDisk %t: got %q, want %s", readDisk, codes, want)
		}
	}
}
