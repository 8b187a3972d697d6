package parser_test

import (
	goast "go/ast"
	goparser "go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/ast/printer"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/parser"
)

// Every row of the table, with each of its clauses, parses, prints in canonical form and parses again.
func TestEveryRelationParsesAndPrints(t *testing.T) {
	type example struct {
		text                  string
		count, target, taints bool
	}
	examples := map[relation.Operand][]example{
		relation.Pods:          {{text: " db, tier:cache", target: true}},
		relation.Nodes:         {{text: " cores > 7", target: true}},
		relation.Count:         {{text: " 2", count: true}, {text: " 2 of db", count: true, target: true}},
		relation.OptionalCount: {{}, {text: " 3", count: true}, {text: " of db", target: true}},
		relation.Taints:        {{text: " gpu=yes:NoExecute for 5, *", taints: true}},
	}
	clauses := map[string]string{"per": " per zone", "in": " in prod", "same": " same team", "other": " other team", "with tainted": " with tainted"}
	for _, row := range relation.All() {
		if len(examples[row.Operand]) == 0 {
			t.Errorf("the operand of %s has no example", row.Keyword)
		}
		for _, e := range examples[row.Operand] {
			rest := e.text
			for _, keyword := range row.Clauses {
				rest += clauses[keyword]
			}
			want := "required: web " + row.Keyword + rest + "\n"
			text := "required :  web  " + strings.ToUpper(row.Keyword) + strings.ReplaceAll(rest, " ", "  ")
			for range 2 {
				file, found := parser.Parse("SCFile", []byte(text))
				if len(found) > 0 {
					t.Fatalf("%s: %v", text, found)
				}
				rule := file.Lines[0].Stmt.(*ast.Rule)
				var kinds []string
				for _, c := range rule.Clauses {
					kinds = append(kinds, string(c.Kind))
				}
				got := example{e.text, rule.Count != nil, rule.Target != nil, len(rule.Taints) > 0}
				if string(rule.Op) != row.Keyword || !strings.EqualFold(rule.OpSpan.Text(), row.Keyword) || got != e || !slices.Equal(kinds, row.Clauses) {
					t.Errorf("%s parses as %+v", text, rule)
				}
				if text = string(printer.Format(file)); text != want {
					t.Errorf("got %q, want %q", text, want)
				}
			}
		}
	}
}

func TestSyntaxErrorsKnowEveryRelation(t *testing.T) {
	says := func(line, want string) {
		t.Helper()
		if _, found := parser.Parse("SCFile", []byte(line)); len(found) != 1 || !strings.Contains(found[0].Message+found[0].Help, want) {
			t.Errorf("%s gives %#v, want %s", line, found, want)
		}
	}
	missing := map[relation.Operand]string{
		relation.Pods: "a selector", relation.Nodes: "a selector", relation.Count: "a whole number", relation.Taints: "a taint",
	}
	for _, row := range relation.All() {
		says("required: web", " "+row.Keyword)
		if want, ok := missing[row.Operand]; ok {
			says("required: web "+row.Keyword, "expected "+want+" after "+strconv.Quote(row.Keyword))
		}
		if len(row.Keyword) > 1 {
			says("required: web "+row.Keyword+"q db", "did you mean "+strconv.Quote(row.Keyword))
		}
	}
}

// The constants are read from the source, so that a new one cannot be overlooked.
func TestEveryConstantHasItsRow(t *testing.T) {
	inTable := map[string][]string{}
	for _, row := range relation.All() {
		inTable["Op"] = append(inTable["Op"], row.Keyword)
		inTable["ClauseKind"] = append(inTable["ClauseKind"], row.Clauses...)
	}
	source, err := goparser.ParseFile(token.NewFileSet(), "../ast/ast.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]int{}
	for node := range goast.Preorder(source) {
		spec, ok := node.(*goast.ValueSpec)
		if !ok {
			continue
		}
		if kind, ok := spec.Type.(*goast.Ident); ok && inTable[kind.Name] != nil {
			seen[kind.Name]++
			if keyword, _ := strconv.Unquote(spec.Values[0].(*goast.BasicLit).Value); !slices.Contains(inTable[kind.Name], keyword) {
				t.Errorf("ast.%s is in no row of the table", spec.Names[0])
			}
		}
	}
	if seen["Op"] < 6 || seen["ClauseKind"] < 5 {
		t.Errorf("too few constants were found: %v", seen)
	}
}
