// Package sema gives an SCFile its meaning. Analyze resolves names and brings selectors to normal form;
// Check proves that the rules can work, alone or with manifests.
package sema

import (
	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/rules"
)

// Program is the rules of one SCFile, ready to be checked and compiled. It is safe for concurrent use.
type Program rules.Program

// Analyze resolves a parsed file, and reports what is wrong with each rule on its own.
// The program leaves out the rules that have errors.
func Analyze(file *ast.File) (*Program, diag.List) {
	a := newAnalyzer(file)
	var all []*rules.Rule
	for _, line := range file.Lines {
		if rule, ok := line.Stmt.(*ast.Rule); ok {
			all = append(all, a.rule(rule)...)
		}
	}
	a.reportUnused()
	return (*Program)(rules.NewProgram(file.Source, a.label, all)), a.found.Sorted()
}
