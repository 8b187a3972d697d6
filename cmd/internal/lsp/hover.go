package lsp

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/lower"
	"github.com/sclc/sclc/sema"
)

// hover shows what the rule at an offset becomes. A rule with an error of its own has none.
func (d *document) hover(offset int) *hover {
	rule, ok := d.file.Lines[d.lineAt(offset).Line()-1].Stmt.(*ast.Rule)
	if !ok || offset < rule.Span.Start || offset > rule.Span.End {
		return nil
	}
	alone := &ast.File{Source: d.file.Source, Lines: slices.DeleteFunc(slices.Clone(d.file.Lines), func(line ast.Line) bool {
		other, isRule := line.Stmt.(*ast.Rule)
		return isRule && other != rule
	})}
	analysed, _ := sema.Analyze(alone) // the diagnostics show these findings
	program := (*ir.Program)(analysed)
	if len(program.Rules()) == 0 {
		return nil
	}
	return &hover{markup{"markdown", preview(program)}, d.rangeOf(rule.Span)}
}

// preview lowers the rules of one line for a sample workload that suits their primary.
func preview(program *ir.Program) string {
	first := program.Rules()[0]
	labels := sampleLabels(first.Primary[0], program.Spelling().NameKey)
	sample := &ir.Workload{Kind: sampleKind(first.Primary[0]), Layout: kube.PodTemplate}
	for key, value := range labels {
		sample.Labels = sample.Labels.With(key, value)
	}
	sample.Self = sample.Labels.Term()

	var log ir.Log
	fields := lower.Fields(sample, program.Rules(), &log)

	where := "In the pod spec"
	if !first.IsConstant() {
		asJSON, _ := json.Marshal(labels) // a map of strings cannot fail
		where += fmt.Sprintf(" of a %s that selects `%s`", sample.Kind.Name, asJSON)
	}
	if i := slices.IndexFunc(log.Found, func(f diag.Diagnostic) bool { return f.Severity == diag.Error }); i >= 0 {
		return fmt.Sprintf("%s, this is an error:\n\n```text\n%s\n```", where, log.Found[i].Message)
	}
	if len(fields.Items) == 0 {
		return "This rule adds nothing to the pod spec."
	}
	return fmt.Sprintf("%s:\n\n```yaml\n%s```", where, fields.YAML())
}

// sampleKind prefers a kind with a revision label, which is all that a rule's fields take from a kind.
func sampleKind(primary selector.Term) *kube.Kind {
	for _, kind := range kube.Kinds {
		if kind.RevisionLabel != "" && primary.Get(selector.KindField).Allows(strings.ToLower(kind.Name)) {
			return kind
		}
	}
	return &kube.Kind{Name: "workload"}
}

func sampleLabels(primary selector.Term, defaultLabel string) map[string]string {
	labels := map[string]string{}
	for _, r := range primary.WithoutFields() {
		if !r.Absent {
			labels[r.Key] = sampleValue(r)
		}
	}
	// self needs a label, and the primary may forbid the default one.
	key := defaultLabel
	for n := 1; len(labels) == 0; n++ {
		if r := primary.Get(key); r.Except || len(r.Values) > 0 {
			labels[key] = sampleValue(r)
		}
		key = fmt.Sprint("example", n)
	}
	return labels
}

func sampleValue(r selector.Req) string {
	if !r.Except {
		return r.Values[0]
	}
	value := "example"
	for n := 2; !r.Allows(value); n++ {
		value = fmt.Sprint("example", n)
	}
	return value
}
