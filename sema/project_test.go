package sema_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

func projectOf(t *testing.T, rules, manifest string, opts sema.Options) *sema.Project {
	t.Helper()
	file, syntax := parser.Parse("SCFile", []byte(rules))
	program, found := sema.Analyze(file)
	if len(syntax)+len(found) > 0 {
		t.Fatal(syntax, found)
	}
	return sema.NewProject(program, []sema.Manifest{{Name: "pod.yaml", Data: []byte(manifest)}}, opts)
}

const podWithATypo = `apiVersion: v1
kind: Pod
metadata: {name: web, labels: {app: web}}
spec:
  nodeSelector: {kubernetes.io/hostnme: a}
`

func codesOf(found diag.List) (codes []string) {
	for _, d := range found {
		codes = append(codes, d.Code)
	}
	return codes
}

func TestCheckRulesLeavesOutWhatNoRuleHasAPartIn(t *testing.T) {
	project := projectOf(t, "required: web tolerates spot", podWithATypo, sema.Options{})
	all, errAll := project.Check(t.Context())
	ofRules, errRules := project.CheckRules(t.Context())
	if err := errors.Join(errAll, errRules); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(codesOf(all.Diagnostics), []string{"suspect-node-label"}) || len(ofRules.Diagnostics) > 0 {
		t.Errorf("Check gave %v, and CheckRules %v", all.Diagnostics, ofRules.Diagnostics)
	}
}

func TestConflictsFollowTheDiagnostics(t *testing.T) {
	const rules = "required: b & c\nrequired: b ^ c\nrequired: x & y\nrequired: x ^ y # sclc:ignore conflict\nrequired: web & a\nrequired: web ^ a\n"
	report, err := projectOf(t, rules, podWithATypo, sema.Options{}).CheckRules(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var lines []int
	for _, c := range report.Conflicts {
		lines = append(lines, c.Diagnostic.Span.Line())
	}
	reported := slices.DeleteFunc(codesOf(report.Diagnostics), func(code string) bool { return code != "conflict" })
	if !slices.Equal(lines, []int{2, 6}) || len(reported) != 2 {
		t.Errorf("conflicts on lines %v, among %v", lines, report.Diagnostics)
	}
}

// A check that was cut short has not looked, so it must not return a report that says all is well.
func TestAnEndedContextGivesNoReport(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	project := projectOf(t, "required: web & a\nrequired: web ^ a", podWithATypo, sema.Options{})
	for _, check := range []func(context.Context) (*sema.Report, error){project.Check, project.CheckRules} {
		if report, err := check(ctx); report != nil || !errors.Is(err, context.Canceled) {
			t.Errorf("got %v and %v", report, err)
		}
	}
}
