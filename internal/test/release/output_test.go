package release_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/sclc/sclc/internal/test/testenv"
)

// Each folder in testdata is an example as the released program compiled it. Never write them anew.
func TestReleasedOutputCompilesToNoChange(t *testing.T) {
	manifests, err := filepath.Glob("testdata/*/*.yaml")
	if err != nil || len(manifests) == 0 {
		t.Fatalf("found no manifests: %v", err)
	}
	for _, manifest := range manifests {
		rules := filepath.Join(filepath.Dir(manifest), "SCFile")
		if out, err := exec.Command(testenv.Command(t, "sclc"), "compile", "--diff", rules, manifest).CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", manifest, err, out)
		}
	}
}

// everyRelation puts several items in each list, since their order is part of the pod template.
const everyRelation = `required: app:* ^ self same revision
required: * ^ probe:a, probe-tier:b per zone in probe, not team:x
required: * & probe:near and not probe-tier:c per region
preferred:9 * ^ probe:a, probe-tier:b other tenant
preferred:7 * & probe:near per zone
required: * @ probe:a, probe-cores > 7
preferred:5 * @ probe:b, other-probe:c
required: * tolerates probe-taint, probe=x:NoExecute for 30
preferred: * spread of probe:spread per rack
required: * max 2 of probe:spread per rack
required: * spread 3 of probe:spread per row with tainted
`

func TestCorpusCompilesAsInTheRelease(t *testing.T) {
	repositories, err := filepath.Glob(filepath.Join(testenv.Data(t), "corpus", "*"))
	must(t, err)
	source := checkOutRelease(t)
	released, rules := filepath.Join(source, "sclc.exe"), filepath.Join(source, "SCFile")
	build := exec.Command("go", "build", "-buildvcs=false", "-o", released, "./cmd/sclc")
	build.Dir = source
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	must(t, os.WriteFile(rules, []byte(everyRelation), 0o600))

	marks := 0
	for _, repository := range repositories {
		compile := func(program string) string {
			out, err := exec.Command(program, "compile", "--ignore", "conflict", rules, repository).Output()
			return fmt.Sprintf("%s\nerror: %v\n", out, err)
		}
		want, got := compile(released), compile(testenv.Command(t, "sclc"))
		if diff := udiff.Unified("released", "current", want, got); diff != "" {
			t.Errorf("%s:\n%s", repository, diff)
		}
		marks += strings.Count(want, "sclc:generated")
	}
	t.Logf("compared %d generated items", marks)
	if marks < 1000 {
		t.Errorf("the release wrote only %d items, too few to compare", marks)
	}
}
