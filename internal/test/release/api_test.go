package release_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"

	"github.com/sclc/sclc/internal/test/testenv"
)

// publicAPI type-checks the packages in a folder that another module can import.
func publicAPI(t *testing.T, dir string) *apidiff.Module {
	t.Helper()
	loaded, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedTypes | packages.NeedModule}, "./...")
	must(t, err)
	if packages.PrintErrors(loaded) > 0 {
		t.Fatalf("the packages in %s do not compile", dir)
	}
	module := &apidiff.Module{}
	for _, p := range loaded {
		if p.Name != "main" && p.Types.Scope().Len() > 0 && !slices.Contains(strings.Split(p.PkgPath, "/"), "internal") {
			module.Path, module.Packages = p.Module.Path, append(module.Packages, p.Types)
		}
	}
	if len(module.Packages) == 0 {
		t.Fatalf("found no public package in %s", dir)
	}
	return module
}

func TestProgramsWrittenAgainstTheReleaseCompile(t *testing.T) {
	released, current := publicAPI(t, checkOutRelease(t)), publicAPI(t, testenv.Root(t))
	for _, change := range apidiff.ModuleChanges(released, current).Changes {
		if change.Compatible {
			t.Logf("new since the release: %s", change.Message)
		} else {
			t.Errorf("breaks programs written against the release: %s", change.Message)
		}
	}
}
