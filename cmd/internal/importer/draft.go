package importer

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/docs"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

// draft is the rules, parsed and analysed. The tree that is proved is the one that is printed.
type draft struct {
	file    *ast.File
	program *sema.Program
	syntax  diag.List
	found   diag.List // the syntax errors, and the findings of the analysis
	rules   []*rule
	spans   []diag.Span // of each rule's statement
}

func parseDraft(rules []*rule, label string) *draft {
	var text []byte
	if label != ir.DefaultLabel {
		text = fmt.Appendf(text, "default label %s\n\n", label)
	}
	for _, r := range rules {
		if codes := r.ignoredCodes(); len(codes) > 0 {
			text = fmt.Appendln(text, "# sclc:ignore", strings.Join(codes, " "))
		}
		// The level is padded as far as the printer ever does, so the parser's limits on size hold for the printed text too.
		text = fmt.Appendf(text, "%-*s %s %s %s\n", len("preferred:100"), r.Level, r.primary, r.Relation.Row().Keyword, r.Rest)
	}
	d := &draft{rules: rules}
	d.file, d.syntax = parser.Parse("SCFile", text)
	d.program, d.found = sema.Analyze(d.file)
	d.found = slices.Concat(d.syntax, d.found)
	for _, line := range d.file.Lines {
		if _, isDefault := line.Stmt.(*ast.Default); line.Stmt != nil && !isDefault && len(d.spans) < len(rules) {
			d.spans = append(d.spans, line.Stmt.Where())
		}
	}
	return d
}

var diagnostics = sync.OnceValue(docs.Diagnostics)

// ignoredCodes returns what comments silence for the rule's items. From now on, those findings point at the rule.
func (r *rule) ignoredCodes() []string {
	words := slices.Concat(xslices.Map(r.items, func(it *item) []string { return it.ignores })...)
	return xslices.Filter(xslices.SortedUnique(words), func(word string) bool {
		return slices.ContainsFunc(diagnostics(), func(s docs.Section) bool { return s.Code == word })
	})
}

// skipInvolved skips the items of each rule that has a part in an error, and returns the errors.
func (d *draft) skipInvolved(found diag.List) diag.List {
	found = slices.DeleteFunc(found, func(f diag.Diagnostic) bool { return f.Severity != diag.Error })
	for _, f := range found {
		for _, involved := range append([]diag.Related{{Span: f.Span}}, f.Related...) {
			at := involved.Span
			i := sort.Search(len(d.spans), func(i int) bool { return d.spans[i].End >= at.Start })
			if at.Source == d.file.Source && i < len(d.spans) && d.spans[i].Start <= at.Start {
				for _, it := range d.rules[i].items {
					it.skip("its rule would be an error: " + f.Message)
				}
			}
		}
	}
	return found
}
