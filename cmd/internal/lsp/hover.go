package lsp

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/manifest"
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
	return &hover{markup{"markdown", preview(d.file.Source, program)}, d.rangeOf(rule.Span)}
}

// preview compiles the rules of one line into a workload that is made up to suit their primary.
func preview(source *diag.Source, program *ir.Program) string {
	first, bare := program.Rules()[0], program.Spelling().Bare
	sample := newSample(first.Primary[0], bare)
	var sweeping []*ir.Rule
	for _, r := range program.Rules() {
		everywhere := *r
		everywhere.Primary = selector.All() // so that the sample needs no particular name or namespace
		sweeping = append(sweeping, &everywhere)
	}
	out, found := codegen.Compile((*sema.Program)(ir.NewProgram(source, bare, sweeping, nil)),
		[]sema.Manifest{{Name: "sample.yaml", Data: []byte(sample.head() + sampleContainers)}},
		codegen.Options{Options: sema.Options{Ignore: []string{string(code.Conflict)}}})

	where := "In the pod spec"
	if !first.IsConstant() {
		where += " of " + sample.String()
	}
	if i := slices.IndexFunc(found, func(f diag.Diagnostic) bool { return f.Severity == diag.Error }); i >= 0 {
		return fmt.Sprintf("%s, this is an error:\n\n```text\n%s\n```", where, found[i].Message)
	}
	added := strings.NewReplacer(sample.head(), "", sampleContainers, "", " # "+string(manifest.MarkOf("")), "").Replace(string(out.Bytes()))
	if added == "" {
		return "This rule adds nothing to the pod spec."
	}
	return where + ":\n\n```yaml" + strings.ReplaceAll("\n"+added, "\n"+specIndent, "\n") + "```"
}

const (
	specIndent       = "      "
	sampleContainers = specIndent + "containers: [{name: sample, image: sample}]\n"
)

// sample is a workload that one alternative of a primary could select.
type sample struct {
	group, kind string
	exact       bool // the primary allows this very kind
	labels      map[string]string
}

func newSample(primary selector.Term, bare string) sample {
	// The kind matters only for its revision label. A ReplicaSet stands for the kinds that have none.
	s := sample{group: "apps", kind: "ReplicaSet", labels: map[string]string{}}
	for _, name := range []string{"apps/Deployment", "apps/StatefulSet", "apps/DaemonSet", "argoproj.io/Rollout", "apps.kruise.io/CloneSet"} {
		if group, kind, _ := strings.Cut(name, "/"); primary.Get(selector.KindField).Has(strings.ToLower(kind)) {
			s.group, s.kind, s.exact = group, kind, true
			break
		}
	}
	for _, r := range primary.OnLabels() {
		if !r.Absent {
			s.labels[r.Key] = sampleValue(r)
		}
	}
	// self needs a label, and the primary may forbid the usual one.
	for key, n := bare, 1; len(s.labels) == 0; key, n = fmt.Sprint("example", n), n+1 {
		if r := primary.Get(key); r.Except || len(r.Values) > 0 {
			s.labels[key] = sampleValue(r)
		}
	}
	return s
}

func sampleValue(r selector.Req) string {
	if !r.Except {
		return r.Values[0]
	}
	value := "example"
	for n := 2; !r.Has(value); n++ {
		value = fmt.Sprint("example", n)
	}
	return value
}

func (s sample) labelsJSON() []byte {
	labels, _ := json.Marshal(s.labels) // a map of strings cannot fail
	return labels
}

func (s sample) String() string {
	kind := "workload"
	if s.exact {
		kind = s.kind
	}
	return fmt.Sprintf("a %s that selects `%s`", kind, s.labelsJSON())
}

// head returns the manifest up to the fields of its pod spec.
func (s sample) head() string {
	return fmt.Sprintf(`apiVersion: %s/v1
kind: %s
metadata:
  name: sample
spec:
  selector:
    matchLabels: %[3]s
  template:
    metadata:
      labels: %[3]s
    spec:
`, s.group, s.kind, s.labelsJSON())
}
