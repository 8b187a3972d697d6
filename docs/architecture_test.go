package docs_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

type layer struct {
	name  string
	depth int // from the top
}

// layers reads the table under "## Packages" in architecture.md.
func layers(t *testing.T) map[string]layer {
	page, err := os.ReadFile("architecture.md")
	must(t, err)
	_, section, _ := strings.Cut(string(page), "\n## Packages")
	section, _, _ = strings.Cut(section, "\n## ")
	of, current := map[string]layer{}, layer{}
	for _, row := range regexp.MustCompile("(?m)^\\|([^|]*)\\| `([^`]+)` \\|").FindAllStringSubmatch(section, -1) {
		if name := strings.TrimSpace(row[1]); name != "" {
			current = layer{name, current.depth + 1}
		}
		if _, twice := of[row[2]]; twice {
			t.Errorf("architecture.md lists %s twice", row[2])
		}
		of[row[2]] = current
	}
	return of
}

func TestImportsPointDownTheTable(t *testing.T) {
	table, all := layers(t), packages(t)
	testOnly := layer{name: "tests"} // above every layer, so that no product code imports them
	table["internal/test/testenv"], table["internal/test/testcluster"], table["internal/test/testdump"] = testOnly, testOnly, testOnly
	for name := range table {
		if all[name] == nil {
			t.Errorf("architecture.md lists %s, which is no package", name)
		}
	}
	for name, files := range all {
		own, listed := table[name]
		if !listed {
			t.Errorf("add %s to the table of packages in architecture.md", name)
			continue
		}
		for _, file := range files {
			for _, spec := range file.Imports {
				imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
				if other, listed := table[imported]; ours && listed && other.depth < own.depth {
					t.Errorf("%s, in the layer %q, imports %s from the higher layer %q", name, own.name, imported, other.name)
				}
			}
		}
	}
}
