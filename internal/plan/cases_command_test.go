package plan_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sclc/sclc/internal/test/testenv"
)

// planAnswer is what sclc plan prints as JSON.
type planAnswer struct {
	Verdict     string
	Placements  []struct{ Name, Node string }
	Diagnostics []planFinding
}

type planFinding struct{ Severity, Code, Message, Help string }

// askPlan runs sclc plan in a folder, and checks that it exits with 1 just when it has found an error.
func askPlan(t *testing.T, dir string, args ...string) (a planAnswer) {
	t.Helper()
	cmd := exec.Command(testenv.Command(t, "sclc"), append([]string{"plan", "--format", "json"}, args...)...)
	cmd.Dir = dir
	out, _ := cmd.CombinedOutput()
	if err := json.Unmarshal(out, &a); err != nil {
		t.Fatalf("%v: %v\n%s", args, err, out)
	}
	want := min(len(a.findings("error", "")), 1)
	if got := cmd.ProcessState.ExitCode(); got != want && a.Verdict != "unknown" || a.Verdict == "impossible" && got != 1 {
		t.Errorf("%v: exit %d with %s", args, got, a)
	}
	return a
}

// findings returns those of a severity and a code. "" stands for all.
func (a planAnswer) findings(severity, code string) []planFinding {
	return slices.DeleteFunc(slices.Clone(a.Diagnostics), func(d planFinding) bool {
		return severity != "" && d.Severity != severity || code != "" && d.Code != code
	})
}

func (a planAnswer) has(severity, code string) bool { return len(a.findings(severity, code)) > 0 }

// nodesOf returns the node of each replica of a workload, sorted.
func (a planAnswer) nodesOf(workload string) (nodes []string) {
	for _, p := range a.Placements {
		if p.Name == workload {
			nodes = append(nodes, p.Node)
		}
	}
	slices.Sort(nodes)
	return nodes
}

func (a planAnswer) String() string {
	text := fmt.Sprint(a.Verdict, " ", a.Placements)
	for _, d := range a.Diagnostics {
		text += fmt.Sprintf("\n%s: %s [%s]\n  help: %s", d.Severity, d.Message, d.Code, d.Help)
	}
	return text
}

// writeDocuments writes a stream of YAML documents, and returns the name that it was given.
func writeDocuments(t *testing.T, dir, name string, documents ...json.RawMessage) string {
	t.Helper()
	var text bytes.Buffer
	for _, document := range documents {
		fmt.Fprintf(&text, "---\n%s\n", document)
	}
	if err := os.WriteFile(filepath.Join(dir, name), text.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}
