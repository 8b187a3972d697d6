package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

func readBudget(t *testing.T, version, spec string) (*ir.DisruptionBudget, tree.Faults) {
	t.Helper()
	root, fault := tree.ParseText("m.yaml", fmt.Sprintf("{apiVersion: %s, kind: PodDisruptionBudget, metadata: {name: b}, spec: %s}", version, spec))
	if fault != nil {
		t.Fatal(fault)
	}
	var reader manifest.Reader
	b, _ := reader.Budget(reader.Objects(root, &edit.Patch{})[0], "given")
	return b, reader.Faults
}

func TestBudgetSelects(t *testing.T) {
	for _, c := range []struct {
		version, spec string
		want          bool
	}{
		{"policy/v1", "{selector: {matchLabels: {app: a}}}", true},
		{"policy/v1", "{selector: {matchExpressions: [{key: app, operator: NotIn, values: [a]}]}}", false},
		{"policy/v1", "{selector: {}}", true},
		{"policy/v1", "{selector: null}", false},
		{"policy/v1", "null", false},
		{"policy/v1beta1", "{selector: {}}", false},
		{"policy/v1beta1", "{selector: {matchLabels: {}}}", false},
		{"policy/v1beta1", "{selector: {matchLabels: {app: a}}}", true},
	} {
		b, faults := readBudget(t, c.version, c.spec)
		if b == nil || b.Namespace != "given" || b.Selector.Matches(selector.Labels{{Key: "app", Value: "a"}}) != c.want {
			t.Errorf("%s %s: got %+v, %v; want it to select app:a: %t", c.version, c.spec, b, faults, c.want)
		}
	}
	if b, faults := readBudget(t, "example.com/v1", "[]"); b != nil || len(faults) > 0 {
		t.Errorf("another group's kind gave %v, %v", b, faults)
	}
}

func TestDesiredHealthy(t *testing.T) {
	for spec, want := range map[string]int{
		"{minAvailable: 5}": 5, "{minAvailable: 66%}": 2, "{minAvailable: 67%}": 3, "{minAvailable: 0, maxUnavailable: null}": 0,
		"{maxUnavailable: 0}": 3, "{maxUnavailable: 10%}": 2, "{maxUnavailable: 5}": 0, "{}": 3,
	} {
		if b, faults := readBudget(t, "policy/v1", spec); b == nil || b.DesiredHealthy(3) != want {
			t.Errorf("%s: got %+v, %v; want %d of 3", spec, b, faults, want)
		}
	}
}

func TestFaultyBudgets(t *testing.T) {
	for spec, want := range map[string]string{
		"[]":                                   "spec must be",
		`{minAvailable: "1"}`:                  "must be a percentage",
		"{minAvailable: half}":                 `not "half"`,
		"{minAvailable: 0.5}":                  "must be a whole number",
		"{minAvailable: [1]}":                  "must be a whole number",
		"{maxUnavailable: -1}":                 "out of range",
		"{maxUnavailable: 101%}":               "out of range",
		"{maxUnavailable: 4294967296}":         "out of range",
		"{minAvailable: 1, maxUnavailable: 1}": "both",
		"{selector: web}":                      "selector must be",
		"{selector: {app: a}}":                 `no field "app"`,
		"{selector: {matchLabels: {v: 1}}}":    "v must be",
		"{selector: {matchExpressions: [{key: a, operator: In}]}}": "does not fit its values",
	} {
		if b, faults := readBudget(t, "policy/v1", spec); b != nil || len(faults) != 1 || !strings.Contains(faults[0].Message, want) || faults[0].Help == "" {
			t.Errorf("%s: got %v, %v; want one fault with %q and a fix", spec, b, faults, want)
		}
	}
}
