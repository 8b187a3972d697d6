package docs_test

import (
	"flag"
	"go/ast"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

var update = flag.Bool("update", false, "rewrite testdata/api.txt")

func TestPublicAPI(t *testing.T) {
	var names []string
	for dir, files := range packages(t) {
		if slices.Contains(strings.Split(dir, "/"), "internal") {
			continue
		}
		for _, file := range files {
			for _, name := range declared(file) {
				if !slices.ContainsFunc(strings.Split(name, "."), func(part string) bool { return !ast.IsExported(part) }) {
					names = append(names, dir+"."+name+"\n")
				}
			}
		}
	}
	slices.Sort(names)
	const pinned = "testdata/api.txt"
	got := strings.Join(names, "")
	if *update {
		must(t, os.WriteFile(pinned, []byte(got), 0o600))
	}
	want, err := os.ReadFile(pinned)
	must(t, err)
	if diff := udiff.Unified(pinned, "the source", strings.ReplaceAll(string(want), "\r", ""), got); diff != "" {
		t.Errorf("the public API has changed. If that is meant, run: go test ./docs -run PublicAPI -update\n%s", diff)
	}
}

// declared returns a file's top-level names, and its fields and methods as Type.Name.
func declared(file *ast.File) (names []string) {
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.FuncDecl:
			if n.Recv == nil {
				names = append(names, n.Name.Name)
			} else {
				names = append(names, typeName(n.Recv.List[0].Type)+"."+n.Name.Name)
			}
		case *ast.ValueSpec:
			for _, name := range n.Names {
				names = append(names, name.Name)
			}
		case *ast.TypeSpec:
			names = append(names, n.Name.Name)
			for _, member := range members(n.Type) {
				names = append(names, n.Name.Name+"."+member)
			}
		}
		return false
	})
	return names
}

func members(of ast.Expr) (names []string) {
	var fields []*ast.Field
	switch of := of.(type) {
	case *ast.StructType:
		fields = of.Fields.List
	case *ast.InterfaceType:
		fields = of.Methods.List
	}
	for _, field := range fields {
		if field.Names == nil {
			names = append(names, typeName(field.Type))
		}
		for _, name := range field.Names {
			names = append(names, name.Name)
		}
	}
	return names
}

// typeName returns the T of *T, pkg.T or T[X].
func typeName(of ast.Expr) string {
	switch of := of.(type) {
	case *ast.StarExpr:
		return typeName(of.X)
	case *ast.IndexExpr:
		return typeName(of.X)
	case *ast.IndexListExpr:
		return typeName(of.X)
	case *ast.SelectorExpr:
		return of.Sel.Name
	case *ast.Ident:
		return of.Name
	}
	return ""
}
