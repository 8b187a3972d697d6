// Package overlays_test runs sclc on random kustomize trees, and has the real kustomize judge what it leaves.
package overlays_test

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/sclc/sclc/internal/test/testenv"
)

func TestMain(m *testing.M) {
	// Each case starts kustomize several times. The command line can still ask for more.
	if err := flag.Set("rapid.checks", "15"); err != nil {
		panic(err)
	}
	os.Exit(testenv.Run(m))
}

// checkout is a repository on the disk.
type checkout struct {
	repository
	t                    *rapid.T
	dir, sclc, kustomize string
}

func forEachRepository(t *testing.T, property func(checkout)) {
	t.Helper()
	sclc, kustomize, top := testenv.Command(t, "sclc"), testenv.Program(t, "kustomize"), t.TempDir()
	testenv.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(top, "")
		if err != nil {
			t.Fatal(err)
		}
		c := checkout{newRepository(t), t, dir, sclc, kustomize}
		for _, name := range slices.Sorted(maps.Keys(c.files)) {
			c.write(name, c.files[name])
			t.Logf("-- %s --\n%s", name, c.files[name])
		}
		property(c)
	})
}

func (c checkout) write(name, content string) {
	path := filepath.Join(c.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		c.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		c.t.Fatal(err)
	}
}

func (c checkout) run(args ...string) (output string, exit int) {
	cmd := exec.Command(c.sclc, args...)
	cmd.Dir = c.dir
	out, _ := cmd.CombinedOutput()
	c.t.Logf("$ sclc %s\n%s", strings.Join(args, " "), out)
	if exit = cmd.ProcessState.ExitCode(); exit > 1 || bytes.Contains(out, []byte("not-built")) {
		c.t.Fatal("sclc could not judge the tree")
	}
	return string(out), exit
}

func (c checkout) build(root string) string {
	var stderr bytes.Buffer
	cmd := exec.Command(c.kustomize, "build", filepath.Join(c.dir, root))
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		c.t.Fatalf("kustomize build %s: %v\n%s", root, err, &stderr)
	}
	return string(out)
}

func (c checkout) builds() (all string) {
	for _, root := range c.roots {
		all += "---\n" + c.build(root)
	}
	return all
}

func (c checkout) isUntouched() bool {
	for name, content := range c.files {
		if now, _ := os.ReadFile(filepath.Join(c.dir, name)); string(now) != content {
			return false
		}
	}
	return true
}

// workload is one of a build.
type workload struct {
	metav1.ObjectMeta
	corev1.PodTemplateSpec
	kind     string
	selector labels.Set
}

func (c checkout) workloads() (all []workload) {
	for _, document := range strings.Split(c.builds(), "---\n")[1:] {
		var d appsv1.Deployment // the others have their template and selector in the same place
		var job batchv1.CronJob
		if err := yaml.Unmarshal([]byte(document), &d); err != nil {
			c.t.Fatal(err)
		}
		w := workload{d.ObjectMeta, d.Spec.Template, d.Kind, nil}
		if d.Kind != "CronJob" {
			w.selector = d.Spec.Selector.MatchLabels
		} else if err := yaml.Unmarshal([]byte(document), &job); err == nil {
			w.PodTemplateSpec = job.Spec.JobTemplate.Spec.Template
			w.selector = w.PodTemplateSpec.Labels
		}
		all = append(all, w)
	}
	return all
}

func (w workload) app() string { return w.Spec.Containers[0].Image }

func (w workload) String() string { return w.Namespace + "/" + w.Name }

// list returns the items of one of the lists.
func (w workload) list(path []string) []any {
	var value any
	if err := yaml.Unmarshal([]byte(text(w.Spec)), &value); err != nil {
		panic(err)
	}
	for _, key := range path {
		parent, _ := value.(object)
		value = parent[key]
	}
	items, _ := value.([]any)
	return items
}

func (w workload) affinity() corev1.Affinity {
	a := corev1.Affinity{}
	if w.Spec.Affinity != nil {
		a = *w.Spec.Affinity
	}
	a.NodeAffinity, a.PodAffinity, a.PodAntiAffinity = orZero(a.NodeAffinity), orZero(a.PodAffinity), orZero(a.PodAntiAffinity)
	return a
}

func orZero[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}

func selects(s *metav1.LabelSelector, pod labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(s)
	return err == nil && parsed.Matches(pod)
}

// isSelf reports whether a selector picks the workload's pods and no other of its app. Only in a Deployment or
// a StatefulSet can one text tell the overlays apart.
func (w workload) isSelf(s *metav1.LabelSelector, all []workload) bool {
	return selects(s, w.PodTemplateSpec.Labels) && !slices.ContainsFunc(all, func(other workload) bool {
		foreign := other.Namespace == w.Namespace && !w.selector.AsSelector().Matches(labels.Set(other.PodTemplateSpec.Labels))
		return foreign && (w.kind == "Deployment" || w.kind == "StatefulSet") && other.app() == w.app() && selects(s, other.PodTemplateSpec.Labels)
	})
}

// rule has its own test of whether a workload has it.
type rule struct {
	format string // with the primary left out
	holds  func(w workload, all []workload) bool
}

func avoids(w workload, test func(*metav1.LabelSelector) bool) bool {
	return slices.ContainsFunc(w.affinity().PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution, func(t corev1.PodAffinityTerm) bool {
		return t.TopologyKey == hostname && test(t.LabelSelector)
	})
}

func asks(term corev1.NodeSelectorTerm, key string) bool {
	return slices.ContainsFunc(term.MatchExpressions, func(e corev1.NodeSelectorRequirement) bool { return e.Key == key })
}

var rules = []rule{
	{"required: %s ^ self", func(w workload, all []workload) bool {
		return avoids(w, func(s *metav1.LabelSelector) bool { return w.isSelf(s, all) })
	}},
	{"required: %s ^ noisy", func(w workload, _ []workload) bool {
		return avoids(w, func(s *metav1.LabelSelector) bool { return selects(s, labels.Set{"app": "noisy"}) })
	}},
	{"preferred:30 %s & cache per zone", func(w workload, _ []workload) bool {
		return slices.ContainsFunc(w.affinity().PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution, func(t corev1.WeightedPodAffinityTerm) bool {
			return t.Weight == 30 && t.PodAffinityTerm.TopologyKey == zone && selects(t.PodAffinityTerm.LabelSelector, labels.Set{"app": "cache"})
		})
	}},
	{"required: %s @ disk:ssd", func(w workload, _ []workload) bool {
		terms := orZero(w.affinity().NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution).NodeSelectorTerms
		return len(terms) > 0 && !slices.ContainsFunc(terms, func(t corev1.NodeSelectorTerm) bool { return !asks(t, "disk") })
	}},
	{"preferred:20 %s @ pool:cheap", func(w workload, _ []workload) bool {
		return slices.ContainsFunc(w.affinity().NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution, func(t corev1.PreferredSchedulingTerm) bool {
			return t.Weight == 20 && asks(t.Preference, "pool")
		})
	}},
	{"required: %s tolerates spot", func(w workload, _ []workload) bool {
		return slices.ContainsFunc(w.Spec.Tolerations, func(t corev1.Toleration) bool { return t.Key == "spot" })
	}},
	{"required: %s spread per zone", func(w workload, all []workload) bool {
		return slices.ContainsFunc(w.Spec.TopologySpreadConstraints, func(s corev1.TopologySpreadConstraint) bool {
			return s.TopologyKey == zone && s.MaxSkew == 1 && s.WhenUnsatisfiable == corev1.DoNotSchedule && w.isSelf(s.LabelSelector, all)
		})
	}},
}

type givenRule struct {
	rule
	app, namespace string // each may be empty, for any
}

func (c checkout) drawRules() (given []givenRule, source string) {
	g := generator{t: c.t}
	for _, r := range rules {
		if !g.chance(2) {
			continue
		}
		pick := givenRule{rule: r, app: c.apps[g.pick(len(c.apps))].name}
		primary := pick.app
		switch g.pick(8) {
		case 0:
			pick.app, primary = "", "track:*"
		case 1:
			primary = "name(" + pick.app + ")"
		case 2:
			pick.namespace, primary = "env0", pick.app+" and namespace(env0)"
		}
		given, source = append(given, pick), source+fmt.Sprintf(r.format, primary)+"\n"
	}
	c.t.Logf("-- SCFile --\n%s", source)
	return given, source
}

// keeps reports whether an item is still there. A required node term may have gained expressions.
func keeps(now, old any) bool {
	was, isTerm := old.(object)["matchExpressions"].([]any)
	if !isTerm {
		return reflect.DeepEqual(now, old)
	}
	is, _ := now.(object)["matchExpressions"].([]any)
	return len(is) >= len(was) && reflect.DeepEqual(is[:len(was)], was)
}

func TestCompileLeavesEveryConstraintAndRuleInEveryBuild(t *testing.T) {
	t.Parallel()
	cases, refusals := 0, 0
	forEachRepository(t, func(c checkout) {
		given, source := c.drawRules()
		c.write("SCFile", source)
		before := c.workloads()
		cases++
		output, exit := c.run("compile", "-w", ".")
		if exit != 0 {
			refusals++
			t.Log(output[max(strings.Index(output, ": error: "), 0):])
			if !strings.Contains(output, "lost-in-overlay") || !c.isUntouched() {
				c.t.Fatal("a refusal must be for a loss, and write nothing")
			}
			return
		}
		after := c.workloads()
		for i, w := range after {
			for _, path := range lists {
				for _, old := range before[i].list(path) {
					if !slices.ContainsFunc(w.list(path), func(now any) bool { return keeps(now, old) }) {
						c.t.Fatalf("%s lost %v", w, old)
					}
				}
			}
			for _, r := range given {
				picked := (r.app == "" || r.app == w.app()) && (r.namespace == "" || r.namespace == w.Namespace)
				warned := picked && r.namespace != "" && strings.Contains(output, "partial-rule")
				if r.holds(w, after) != picked && !warned {
					c.t.Fatalf("%s: picked by %q: %t, but its pod spec is\n%s", w, r.format, picked, text(w.Spec))
				}
			}
		}
		if _, exit := c.run("compile", "-d", "."); exit != 0 {
			c.t.Fatal("a second compile is not at rest")
		}
		c.write("SCFile", "")
		if _, exit := c.run("compile", "-w", "."); exit != 0 {
			c.t.Fatal("the rules cannot be taken out again")
		}
		for i, w := range c.workloads() {
			for _, path := range lists {
				if !reflect.DeepEqual(w.list(path), before[i].list(path)) {
					c.t.Fatalf("without the rules, %s has\n%s\nand not\n%s", w, text(w.Spec), text(before[i].Spec))
				}
			}
		}
	})
	t.Logf("%d of %d compiles were refused", refusals, cases)
	if refusals*10 > cases {
		t.Error("more than a tenth of the compiles were refused")
	}
}

func TestImportLeavesEveryBuildAsItWas(t *testing.T) {
	t.Parallel()
	marks := 0
	forEachRepository(t, func(c checkout) {
		before := c.builds()
		if _, exit := c.run("import", "-w", "."); exit != 0 {
			c.t.Fatal("the import failed")
		}
		if after := c.builds(); after != before {
			c.t.Fatalf("the builds changed from\n%s\nto\n%s", before, after)
		}
		if c.isUntouched() {
			return
		}
		marks++
		if _, exit := c.run("compile", "-d", "--strict", "--ignore", "confined-daemonset,no-matching-pod,broad-anti-affinity", "."); exit != 0 {
			c.t.Fatal("a compile of the imported rules is not at rest")
		}
	})
	if marks == 0 {
		t.Error("nothing was ever imported")
	}
}
