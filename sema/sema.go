// Package sema is the semantic pass, in two stages.
//
// [Analyze] gives a syntax tree its meaning. It resolves defaults and variables (scope.go), validates labels and
// numbers (validate.go), brings each selector to the normal form, an "or" of "and"s (normalize.go), and makes a
// constraint of each rule (rule.go).
//
// [Project.Check] judges the rules, alone or with manifests. It proves conflicts (internal/conflict) and runs the
// lints (internal/lint).
package sema

import (
	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/ir"
)

// Program is the rules of an SCFile and of those that it includes, ready to be checked and compiled. It is safe for concurrent use.
type Program ir.Program

// Analyze resolves a parsed file, and reports what is wrong with each rule on its own.
// The program leaves out the rules that have errors. An include is an error unless parser.ReadIncludes has read it.
func Analyze(file *ast.File) (*Program, diag.List) {
	a := newAnalyzer(file)
	var all []*ir.Rule
	for stmt := range file.Statements() {
		if rule, ok := stmt.(*ast.Rule); ok {
			all = append(all, a.rule(rule)...)
		}
	}
	a.reportUnused()
	return (*Program)(ir.NewProgram(a.sources, a.label, a.cluster, all, a.Guesses)), firstErrors(a.Found.Sorted())
}

// firstErrors cuts the findings short where there are more errors than anyone would read.
func firstErrors(found diag.List) diag.List {
	errors := 0
	for i, d := range found {
		if d.Severity != diag.Error {
			continue
		}
		errors++
		if errors > limit.BadLines {
			return append(found[:i], code.Limit.Error(d.Span, "the rules have more than %d errors, and the rest are not reported", limit.BadLines).
				WithHelp("mend the ones above"))
		}
	}
	return found
}
