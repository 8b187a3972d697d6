package lsp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/lower"
	"github.com/sclc/sclc/sema"
)

// hover explains the statement at an offset.
func (d *document) hover(offset int) *hover {
	stmt, text := d.statementAt(offset), ""
	switch s := stmt.(type) {
	case *ast.Rule:
		text = d.describeRule(s)
	case *ast.Include:
		text = describeInclude(s)
	case *ast.Target:
		text = describeTarget(s)
	}
	if text == "" {
		return nil
	}
	return &hover{markup{"markdown", text}, d.rangeOf(stmt.Where())}
}

// describeRule shows what a rule becomes, unless it has an error of its own.
func (d *document) describeRule(rule *ast.Rule) string {
	alone := &ast.File{Source: d.file.Source, Lines: []ast.Line{{Stmt: rule}}}
	for stmt := range d.file.Statements() {
		switch stmt.(type) {
		case *ast.Let, *ast.Default:
			alone.Lines = append(alone.Lines, ast.Line{Stmt: stmt})
		}
	}
	analysed, _ := sema.Analyze(alone) // the diagnostics show these findings
	program := (*ir.Program)(analysed).For(d.target.Version)
	if len(program.Rules()) == 0 {
		return ""
	}
	return preview(program)
}

func describeInclude(s *ast.Include) string {
	if s.File == nil {
		return ""
	}
	rules, variables := 0, []string{}
	for stmt := range s.File.Statements() {
		switch stmt := stmt.(type) {
		case *ast.Rule:
			rules++
		case *ast.Let:
			variables = append(variables, "`$"+stmt.Name.Name+"`")
		}
	}
	return fmt.Sprintf("`%s` gives %s.", s.File.Source.Name, spell.List(append([]string{spell.Count(rules, "rule")}, variables...), "and"))
}

func describeTarget(s *ast.Target) string {
	if s.Setting == "admission" && s.Value.Text == kube.LimitAntiAffinity {
		return "A `required` `^` must be `per node`."
	}
	v, err := kube.ParseVersion(s.Value.Text)
	if s.Setting == "admission" || err != nil {
		return ""
	}
	lacking := xslices.Map(xslices.Filter(kube.Features, v.Lacks), func(f kube.Feature) string {
		return fmt.Sprintf("- %s; it works from %s.", v.Fate(f), f.Works)
	})
	return cmp.Or(strings.Join(lacking, "\n"), fmt.Sprintf("Kubernetes %s has every field that a rule can need.", v))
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
