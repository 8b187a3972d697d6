package importer

import (
	"context"
	"fmt"
	"slices"
	"sort"

	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/lower"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

type constraints = []*ir.Constraint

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
		comments := xslices.Map(r.items, func(it *item) []string { return it.comments })
		for _, comment := range xslices.Unique(slices.Concat(comments...)) {
			text = fmt.Appendln(text, comment)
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

// checkRoundTrip returns why a draft of the item's predicate alone does not give the item back, or "".
// Each is tried alone so that one bad item does not take others with it.
func (im *importer) checkRoundTrip(it *item) string {
	const badWord = "it holds a key or a value that no label may have"
	if !isPlain(it.predicate.Rest) {
		return badWord
	}
	d := im.drafts[it.predicate]
	if d == nil {
		d = parseDraft([]*rule{{primary: "*", Predicate: it.predicate}}, im.label)
		im.drafts[it.predicate] = d
	}
	if d.syntax.HasErrors() {
		return badWord
	}
	log := ir.Log{Found: slices.Clone(d.found)}
	var bound constraints
	for _, r := range (*ir.Program)(d.program).Rules() {
		if c := r.Bind(it.workload.Workload, &log); c != nil {
			bound = append(bound, c)
		}
	}
	switch i := slices.IndexFunc(log.Found, func(f diag.Diagnostic) bool { return f.Severity == diag.Error }); {
	case i >= 0:
		return "its rule would be an error: " + log.Found[i].Message
	case len(bound) != 1 || !lower.Equivalent(it.List(), bound, constraints{it.Constraint}):
		return "no rule says just this"
	case it.Relation == relation.NodeAffinity && selector.All().SubsetOf(bound[0].Selector):
		return "it tells no node from another"
	}
	return ""
}

func (im *importer) compile(ctx context.Context, p *sema.Program, manifests []sema.Manifest) ([]sema.Manifest, diag.List, error) {
	out, found, err := codegen.CompileContext(ctx, p, manifests, codegen.Options{Options: im.opts, InPlace: true})
	if out == nil {
		return nil, found, err
	}
	return xslices.Map(out.Files, func(f codegen.File) sema.Manifest { return sema.Manifest{Name: f.Name, Data: f.Bytes()} }), found, nil
}

// compare reads the compiled manifests, and skips the items of each list that no longer means what it did.
func (im *importer) compare(ctx context.Context, compiled []sema.Manifest) (found diag.List, err error) {
	project, err := im.load(ctx, compiled, nil)
	if err != nil {
		return nil, err
	}
	if project.Found.HasErrors() || len(project.Workloads) != len(im.workloads) {
		return append(project.Found, unproved(diag.Span{}, "the compiled manifests would not hold the same workloads")), nil
	}
	for i, w := range im.workloads {
		for list := range ir.Lists {
			if lower.Equivalent(list, w.Constraints, project.Workloads[i].Constraints) {
				continue
			}
			found.Add(unproved(w.At, "a compile would change the constraints of "+w.String()))
			for _, it := range imported(w.items) {
				if it.List() == list {
					it.skip("as rules, the items of this list would mean something else")
				}
			}
		}
	}
	return found, nil
}
