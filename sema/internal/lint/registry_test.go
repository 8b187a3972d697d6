package lint_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sclc/sclc/sema/internal/lint"
)

var update = flag.Bool("update", false, "copy the checks' explanations into docs/diagnostics.md")

// registered returns the codes of all checks, in the registry's order.
func registered() (codes []string) {
	for _, check := range lint.Checks() {
		for _, c := range check.Codes {
			codes = append(codes, string(c))
		}
	}
	return codes
}

func fileName(code string) string { return strings.ReplaceAll(code, "-", "_") }

func TestEachCheckIsRegisteredOnce(t *testing.T) {
	for i, check := range lint.Checks() {
		if len(check.Codes) == 0 {
			t.Fatalf("check %d has no code", i)
		}
	}
	codes := registered()
	for i, code := range codes {
		if slices.Contains(codes[:i], code) {
			t.Errorf("two checks have the code %s", code)
		}
	}
}

func TestEachCodeIsWantedByItsArchives(t *testing.T) {
	for _, code := range registered() {
		want := regexp.MustCompile(`(?m)#.* want (error|warning|note) ` + code + `( |$)`)
		paths, _ := filepath.Glob(fileName(code) + ".*txtar")
		if !slices.ContainsFunc(paths, func(path string) bool { return want.Match(read(t, path)) }) {
			t.Errorf("no line of %s.txtar wants %s", fileName(code), code)
		}
	}
}

func TestNoFileIsOrphaned(t *testing.T) {
	explanations, _ := filepath.Glob("*.md")
	archives, _ := filepath.Glob("*.txtar")
	for _, path := range append(explanations, archives...) {
		name, _, _ := strings.Cut(path, ".")
		known := slices.ContainsFunc(registered(), func(code string) bool { return fileName(code) == name })
		if !known || filepath.Ext(path) == ".md" && path != name+".md" {
			t.Errorf("%s is named for no code in registry.go", path)
		}
	}
}

func TestManualHoldsEachExplanation(t *testing.T) {
	const manual = "../../../docs/diagnostics.md"
	parts, codes := splitAtHeadings(string(read(t, manual))), registered()
	indexOf := func(code string) int {
		return slices.IndexFunc(parts, func(part string) bool { return strings.HasPrefix(part, "## "+code+"\n") })
	}
	var stale []string
	for i, code := range codes {
		explanation := strings.TrimSpace(string(read(t, fileName(code)+".md")))
		if explanation == "" {
			t.Fatalf("%s.md is empty", fileName(code))
		}
		if indexOf(code) < 0 {
			if i == 0 {
				t.Fatalf("in registry.go, list %s after the check whose section it is to follow", code)
			}
			parts = slices.Insert(parts, indexOf(codes[i-1])+1, "## "+code+"\n")
		}
		if section := "## " + code + "\n\n" + explanation + "\n\n"; parts[indexOf(code)] != section {
			parts[indexOf(code)] = section
			stale = append(stale, code)
		}
	}
	if *update {
		if err := os.WriteFile(manual, []byte(strings.Join(parts, "")), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if len(stale) > 0 {
		t.Errorf("docs/diagnostics.md differs from the .md files for %v; edit those, and run: go test ./sema/internal/lint -run Manual -update", stale)
	}
}

// splitAtHeadings cuts a page before each chapter and section. A line in a fenced block is no heading.
func splitAtHeadings(page string) (parts []string) {
	fenced := false
	for line := range strings.Lines(page) {
		fenced = fenced != strings.HasPrefix(line, "```")
		if len(parts) == 0 || !fenced && (strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "## ")) {
			parts = append(parts, "")
		}
		parts[len(parts)-1] += line
	}
	return parts
}
