package parser_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/parser"
)

// numbered makes up the file of each number.
type numbered func(n int) string

func (numbered) Find(_, path string) (string, error) { return path, nil }

func (text numbered) Read(name string) ([]byte, error) {
	var n int
	_, err := fmt.Sscan(name, &n)
	return []byte(text(n)), err
}

func readAll(files numbered) diag.List {
	file, syntax := parser.Parse("0", []byte(files(0)))
	return append(syntax, parser.ReadIncludes(file, files)...)
}

func TestIncludeLimits(t *testing.T) {
	chain := func(last, copies int, end string) numbered {
		return func(n int) string {
			if n == last {
				return end
			}
			return strings.Repeat(fmt.Sprintf("include \"%d\"\n", n+1), copies)
		}
	}
	halves := func(extra int) numbered {
		return func(n int) string {
			return []string{"include \"1\"\ninclude \"2\"", strings.Repeat("#", 63) + "\n", strings.Repeat(strings.Repeat("#", 63)+"\n", limit.IncludedBytes/64-1) + strings.Repeat("#", extra)}[n]
		}
	}
	for name, c := range map[string]struct {
		files numbered
		want  string
	}{
		"deepest":          {chain(limit.IncludeNesting, 1, ""), ""},
		"each file twice":  {chain(limit.IncludeNesting, 2, ""), ""},
		"without end":      {chain(-1, 2, ""), "32:1:9: error: includes nest more than 32 deep [limit]"},
		"most includes":    {chain(1, limit.Includes, ""), ""},
		"one more include": {chain(1, limit.Includes+5, ""), "0:1001:9: error: the rules have more than 1000 includes [limit]"},
		"largest":          {halves(0), ""},
		"one more byte":    {halves(1), "0:2:9: error: with this one, the included files hold more than 1 MiB [limit]"},
	} {
		if found := readAll(c.files); strings.Trim(fmt.Sprint(found), "[]") != strings.TrimSuffix(c.want, "]") {
			t.Errorf("%s: got %v", name, found)
		}
	}
	found := readAll(func(n int) string { return strings.Repeat("?\n", 200*n) + fmt.Sprintf("include \"%d\"", n+1) })
	if len(found) != limit.BadLines+1 || found[limit.BadLines].Code != "limit" {
		t.Errorf("files of bad lines give %d findings", len(found))
	}
}

func TestDiskKnowsAHardLink(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("a", []byte("let $x = y"), 0o600); err != nil {
		t.Fatal(err)
	}
	absolute, _ := filepath.Abs("b")
	if err := os.Link("a", absolute); err != nil {
		t.Fatal(err)
	}
	file, _ := parser.Parse("not-on-disk", []byte(`include "a"`+"\n"+`include "`+filepath.ToSlash(absolute)+`"`))
	if found := parser.ReadIncludes(file, new(parser.Disk)); len(found) > 0 || len(file.Files()) != 2 {
		t.Errorf("got %d files, and %v", len(file.Files()), found)
	}
}
