package changes_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/sclc/sclc/internal/test/testenv"
)

type programs struct{ kubectl, sclc, folder string }

func findPrograms(t *testing.T) programs {
	return programs{testenv.Program(t, "kubectl"), testenv.Command(t, "sclc"), t.TempDir()}
}

// marshal writes objects as a person would: with no status.
func marshal(t *testing.T, objects ...runtime.Object) []byte {
	t.Helper()
	var documents [][]byte
	for _, object := range objects {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		must(t, err)
		delete(fields, "status")
		text, err := yaml.Marshal(fields)
		must(t, err)
		documents = append(documents, text)
	}
	return bytes.Join(documents, []byte("---\n"))
}

func asJSON(t *testing.T, value any) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	must(t, err)
	return text
}

func (l *live) runKubectl(input []byte, args ...string) []byte {
	l.t.Helper()
	var complaints bytes.Buffer
	kubectl := exec.Command(l.kubectl, append(args, "--kubeconfig", l.Kubeconfig(), "--cache-dir", l.folder)...)
	kubectl.Stdin, kubectl.Stderr = bytes.NewReader(input), &complaints
	out, err := kubectl.Output()
	if err != nil {
		l.t.Fatalf("kubectl %s: %v\n%s\n%s", args[0], err, &complaints, input)
	}
	return out
}

func (l *live) dump() []byte {
	return l.runKubectl(nil, "get", "nodes,ns,pods,deploy,rs,sts,ds,jobs,pv,pvc,sc,pdb,hpa,quota,limitrange,priorityclass,runtimeclass", "-A", "-o", "yaml")
}

func (l *live) apply(manifests []byte) {
	l.runKubectl(manifests, "apply", "--validate=false", "-f", "-")
}

// claim is what an answer commits plan to.
type claim string

const (
	passes  claim = "passes it"
	warns   claim = "warns of it"
	refuses claim = "refuses it"
	fails   claim = "gives no answer" // always a fault, as the input is sound and small
)

type answer struct {
	Verdict     string
	Diagnostics []struct{ Severity, Code, Message, Help string }
	complaints  string
}

func writeFiles(t *testing.T, folder string, files map[string][]byte) {
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(folder, name), text, 0o600))
	}
}

// ask runs sclc plan beside some files.
func (l *live) ask(files map[string][]byte, args ...string) answer {
	writeFiles(l.t, l.folder, files)
	var complaints bytes.Buffer
	sclc := exec.Command(l.sclc, append([]string{"plan", "--format", "json"}, args...)...)
	sclc.Dir, sclc.Stderr = l.folder, &complaints
	out, exit := sclc.Output()
	var a answer
	if err := json.Unmarshal(out, &a); err != nil {
		return answer{complaints: fmt.Sprintf("%v\n%s%s", exit, out, &complaints)}
	}
	return a
}

const laterUpdate = "an update of "

// dooms reports whether plan is sure that the next update of a workload cannot finish.
func (a answer) dooms(w workload) bool {
	for _, d := range a.Diagnostics {
		if d.Severity == "error" && strings.HasPrefix(d.Message, fmt.Sprint(laterUpdate, w.kind, "/", w.name, " ")) {
			return true
		}
	}
	return false
}

func (a answer) claim() claim {
	if a.Verdict == "impossible" {
		return refuses
	}
	if a.Verdict != "fits" {
		return fails
	}
	said := passes
	for _, d := range a.Diagnostics {
		switch {
		case d.Code == "stuck-rollout" && strings.HasPrefix(d.Message, laterUpdate): // it says nothing of this change
		case d.Severity == "error" && d.Code == "stuck-rollout":
			return refuses
		case d.Severity != "note":
			said = warns
		}
	}
	return said
}

func (a answer) String() string {
	text := "Verdict: " + a.Verdict + a.complaints + "\n"
	for _, d := range a.Diagnostics {
		text += fmt.Sprintf("  %s: %s [%s]\n", d.Severity, d.Message, d.Code)
	}
	return text
}
