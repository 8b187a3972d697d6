package limit_test

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestManualStatesEveryLimit(t *testing.T) {
	page, err := os.ReadFile("../../../docs/limits.md")
	if err != nil {
		t.Fatal(err)
	}
	stated := map[string]int64{}
	for _, row := range regexp.MustCompile("\\| ([\\d,]+)( KiB| MiB|) \\| `(\\w+)` \\|").FindAllStringSubmatch(string(page), -1) {
		n, _ := strconv.ParseInt(strings.ReplaceAll(row[1], ",", ""), 10, 64)
		stated[row[3]] = n << map[string]int{" KiB": 10, " MiB": 20}[row[2]]
	}

	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "limit.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := new(types.Config).Check("limit", positions, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range pkg.Scope().Names() {
		value, _ := constant.Int64Val(pkg.Scope().Lookup(name).(*types.Const).Val())
		if stated[name] != value {
			t.Errorf("%s is %d, and docs/limits.md says %d", name, value, stated[name])
		}
		delete(stated, name)
	}
	for name := range stated {
		t.Errorf("docs/limits.md states %s, which is no limit", name)
	}
}
