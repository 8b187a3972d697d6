package plan_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
	"github.com/sclc/sclc/internal/test/testcluster"
	"github.com/sclc/sclc/internal/test/testenv"
)

type printedFinding struct {
	Code, Severity string
	Line           int
}

type printedPlan struct {
	Verdict     string
	Diagnostics []printedFinding
}

// planCommand runs sclc plan, and checks that its exit status and its verdict agree with its findings.
func planCommand(t *testing.T, args ...string) (p printedPlan) {
	t.Helper()
	cmd := exec.Command(testenv.Command(t, "sclc"), append([]string{"plan", "--format", "json"}, args...)...)
	out, _ := cmd.CombinedOutput()
	if err := json.Unmarshal(out, &p); err != nil {
		t.Fatalf("%v: %v\n%s", args, err, out)
	}
	status := 0
	for _, d := range p.Diagnostics {
		if d.Severity == "error" {
			if status = 1; p.Verdict == "fits" && d.Code != "stuck-rollout" {
				t.Errorf("%v: fits, beside the error %s", args, d.Code)
			}
		}
	}
	if got := cmd.ProcessState.ExitCode(); got != status || p.Verdict != "fits" && status == 0 {
		t.Errorf("%v: exit %d with\n%s", args, got, out)
	}
	return p
}

func TestReportedFaults(t *testing.T) {
	dir := filepath.Join(testenv.Data(t), "faults")
	index, err := os.ReadFile(filepath.Join(dir, "INDEX.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	cases := 0
	for row := range strings.Lines(string(index)) {
		cells := strings.Split(strings.TrimSpace(row), "\t")
		base := filepath.Join(dir, strings.TrimSuffix(cells[0], ".yaml"))
		if _, err := os.Stat(base + ".nodes.yaml"); err != nil {
			continue
		}
		cases++
		line, _ := strconv.Atoi(cells[4])
		found := planCommand(t, base+".yaml", "--nodes", base+".nodes.yaml").Diagnostics
		there := slices.DeleteFunc(slices.Clone(found), func(d printedFinding) bool { return d.Line != line })
		if len(there) == 0 || !strings.HasPrefix(cells[3], there[0].Severity) || len(there) > 1 && there[1].Severity == there[0].Severity || len(there) > 2 {
			t.Errorf("%s: want on line %d, once, %s; got %v", cells[0], line, cells[3], found)
		}
		if fixed := planCommand(t, base+".fixed.yaml", "--nodes", base+".nodes.yaml"); fixed.Verdict != "fits" || len(fixed.Diagnostics) > 0 {
			t.Errorf("%s, fixed: %v", cells[0], fixed)
		}
	}
	if lists, _ := filepath.Glob(filepath.Join(dir, "*.nodes.yaml")); cases == 0 || cases != len(lists) {
		t.Errorf("tried %d cases for %d node lists", cases, len(lists))
	}
}

func TestCorpusGetsAnswers(t *testing.T) {
	verdicts := map[string]int{}
	err := filepath.WalkDir(filepath.Join(testenv.Data(t), "corpus"), func(path string, _ os.DirEntry, err error) error {
		if slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path)) {
			verdicts[planCommand(t, path, "--zones", "3", "--per-zone", "2", "--lose", "zone").Verdict]++
		}
		return err
	})
	if err != nil || verdicts["fits"] == 0 || verdicts["impossible"] == 0 {
		t.Errorf("got %v, %v", verdicts, err)
	}
}

func TestNodesAsKubectlPrintsThem(t *testing.T) {
	c, kubectl := testcluster.Get(t), testenv.Program(t, "kubectl")
	taint := corev1.Taint{Key: "dedicated", Value: "db", Effect: corev1.TaintEffectNoExecute}
	c.AddNodes(testcluster.Node{
		Name: "listed", Labels: map[string]string{"rack": "7"}, Taints: []corev1.Taint{taint}, Cordoned: true,
		Room: corev1.ResourceList{"cpu": resource.MustParse("1500m"), "memory": resource.MustParse("2Gi")},
	})
	for _, how := range []string{"get nodes -o yaml", "get nodes -o json", "get node listed -o yaml --show-managed-fields", "get --raw /api/v1/nodes"} {
		out, err := exec.Command(kubectl, append(strings.Fields(how), "--kubeconfig", c.Kubeconfig(), "--cache-dir", t.TempDir())...).Output()
		if err != nil {
			t.Fatal(how, err)
		}
		nodes, found := plan.ReadNodes("nodes", out)
		i := slices.IndexFunc(nodes, func(n solver.Node) bool { return n.Name == "listed" })
		if len(found) > 0 || i < 0 {
			t.Fatalf("%s: %v in\n%s", how, found, out)
		}
		n := nodes[i]
		if rack, _ := n.Labels.Get("rack"); rack != "7" || !n.Cordoned || !slices.Contains(n.Taints, taint) || n.Allocatable["cpu"] != 1500 || n.Allocatable["memory"] != 2<<30 {
			t.Errorf("%s: read %+v", how, n)
		}
	}
}
