package codegen_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/internal/test/testenv"
)

const corpusRules = `required: * ^ probe:apart
preferred:7 * & probe:near per zone
required: * @ probe:a, other-probe:b
required: * tolerates probe-taint
preferred: * spread of probe:spread per rack
`

func TestCorpus(t *testing.T) {
	root, files := filepath.Join(testenv.Data(t), "corpus"), 0
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path)) {
			return err
		}
		data, err := os.ReadFile(path)
		t.Run(path[len(root)+1:], func(t *testing.T) {
			files++
			checkRealFile(t, string(data))
		})
		return err
	})
	if err != nil || files == 0 {
		t.Fatalf("%d files: %v", files, err)
	}
}

func checkRealFile(t *testing.T, in string) {
	out, found := tryCompile(corpusRules, in, codegen.Options{})
	if found.HasErrors() {
		t.Fatal(found)
	}
	if hasCode(found, "kustomize-patch") && out == in {
		return // no rule names it
	}
	before, after := documents(t, in), documents(t, out)
	if pods, patched := podSpecs(after); patched < pods || out == in {
		t.Errorf("%d of %d pod specs are patched: %v", patched, pods, found)
	}
	free := []string{"affinity", "tolerations", "topologySpreadConstraints", "status"}
	if regexp.MustCompile(`\buid"?: `).MatchString(in) {
		free = append(free, "uid", "resourceVersion", "generation", "selfLink", "managedFields", "ownerReferences", "creationTimestamp",
			"nodeName", "volumes", "volumeMounts")
	}
	if !reflect.DeepEqual(without(after, free...), without(before, free...)) {
		t.Fatalf("more than placement changed:\n%s", udiff.Unified("in", "out", in, out))
	}
	if again := compiled(t, corpusRules, out); again != out {
		t.Fatalf("not idempotent:\n%s", udiff.Unified("once", "twice", out, again))
	}
	if !onlyInserts(in, out) || json.Valid([]byte(in)) {
		replaced := `(?m)^\s*(\{|status:)|\buid: |(affinity|Affinity|tolerations|Constraints|Execution|Terms|Expressions|spec): *[\[{n*~]`
		if !regexp.MustCompile(replaced).MatchString(in) {
			t.Errorf("lines changed, with nothing to replace:\n%s", udiff.Unified("in", "out", in, out))
		}
		return
	}
	back := compiled(t, "", out)
	if nullKey := regexp.MustCompile(`(?m)^ *(affinity|tolerations|\w+Execution):\s*\n`); back != in &&
		(!reflect.DeepEqual(without(documents(t, back)), without(before)) || len(nullKey.FindAllString(in, -1)) == len(nullKey.FindAllString(back, -1))) {
		t.Errorf("not given back:\n%s", udiff.Unified("in", "back", in, back))
	}
}

// podSpecs counts the mappings that have containers, and those of them that tolerate the probe.
func podSpecs(data any) (all, patched int) {
	items, _ := data.([]any)
	if m, ok := data.(map[string]any); ok {
		if _, isPod := m["containers"].([]any); isPod {
			if tolerations, _ := m["tolerations"].([]any); slices.ContainsFunc(tolerations, isProbe) {
				return 1, 1
			}
			return 1, 0
		}
		for _, value := range m {
			items = append(items, value)
		}
	}
	for _, item := range items {
		a, p := podSpecs(item)
		all, patched = all+a, patched+p
	}
	return all, patched
}

func isProbe(toleration any) bool {
	m, _ := toleration.(map[string]any)
	key, _ := m["key"].(string)
	return strings.HasPrefix(key, "probe-")
}
