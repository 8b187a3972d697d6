package lint_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/test/testcluster"
	"github.com/sclc/sclc/internal/test/testenv"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func glob(t *testing.T, patterns ...string) (paths []string) {
	t.Helper()
	for _, pattern := range patterns {
		more, _ := filepath.Glob(filepath.Join(testenv.Data(t), "kuscia", pattern))
		if len(more) == 0 {
			t.Fatalf("no file is %s", pattern)
		}
		paths = append(paths, more...)
	}
	return paths
}

// server installs Kuscia's CRDs, and returns the API server's verdict on a stream.
func server(t *testing.T) func([]byte) error {
	crds := glob(t, "crd/*.yaml")
	cluster := testcluster.Get(t)
	for _, path := range crds {
		if err := cluster.Create(read(t, path)); err != nil && !strings.Contains(err.Error(), "already exists") {
			t.Fatal(err)
		}
	}
	return func(stream []byte) error { return cluster.Create(stream, testcluster.DryRun, testcluster.Strict) }
}

func check(data []byte) diag.List {
	return sema.Check(nil, []sema.Manifest{{Name: "in.yaml", Data: data}}, sema.Options{})
}

func refuses(found diag.List) bool {
	return slices.ContainsFunc(found, func(d diag.Diagnostic) bool {
		return d.Severity == diag.Error && slices.Contains([]code.Code{code.Refused, code.UnknownField, code.WrongType}, code.Code(d.Code))
	})
}

// filled returns a real file with a value for each placeholder that stands where YAML should.
func filled(t *testing.T, path string) []byte {
	return regexp.MustCompile(`(?m)^(\s*(?:name|tag|id): )\{\{[.\w]+\}\}`).ReplaceAll(read(t, path), []byte("${1}filled"))
}

func TestRealFiles(t *testing.T) {
	create := server(t)
	refused, paths := 0, glob(t, "appimage/*.yaml", "workload/*deployment*.yaml", "workload/*broker*.yaml")
	for _, path := range paths {
		data := filled(t, path)
		found, err := check(data), create(data)
		if err != nil {
			refused++
		}
		if refuses(found) != (err != nil) || err == nil && found.HasErrors() {
			t.Errorf("%s: the server says %v, and check %v", filepath.Base(path), err, found)
		}
	}
	if t.Logf("%d of %d files are refused", refused, len(paths)); refused == 0 || refused == len(paths) {
		t.Error("the files should fall on both sides")
	}
}

// sample makes an object with every field of a schema, so that a mutation can reach each.
func sample(schema map[string]any) any {
	if allowed, ok := schema["enum"].([]any); ok {
		return allowed[0]
	}
	switch schema["type"] {
	case "object":
		object := map[string]any{}
		properties, _ := schema["properties"].(map[string]any)
		for name, property := range properties {
			object[name] = sample(property.(map[string]any))
		}
		if each, ok := schema["additionalProperties"].(map[string]any); ok {
			object["a"] = sample(each)
		}
		return object
	case "array":
		return []any{sample(schema["items"].(map[string]any))}
	case "string":
		return "a"
	case "boolean":
		return true
	}
	return 1
}

// tryMutations calls try with the tree changed in one place at a time. No number is over 32 bits: the server stores
// those, but they do not fit Kuscia's types, so they are errors all the same.
func tryMutations(random *rand.Rand, path string, node any, try func(what string)) {
	values := []any{nil, "", "a", "TCP", "1Gi", " 1", "Gi", "1", 0, -1, 0.5, true, []any{}, []any{nil}, map[string]any{}}
	change := func(path string, old any, set func(any)) {
		for _, i := range random.Perm(len(values))[:2] {
			set(values[i])
			try(fmt.Sprintf("%s = %#v", path, values[i]))
		}
		set(old)
		tryMutations(random, path, old, try)
	}
	switch node := node.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			old := node[key]
			delete(node, key)
			try(path + " without " + key)
			change(path+"."+key, old, func(v any) { node[key] = v })
		}
		for key, value := range newer(node) {
			node[key] = value
			try(path + " with " + key)
			delete(node, key)
		}
	case []any:
		change(path+"[0]", node[0], func(v any) { node[0] = v })
	}
}

// newer returns a field that nobody has, and those that Kubernetes has added to a mapping like this one.
func newer(node map[string]any) map[string]any {
	fields := map[string]any{"surplus": "a"}
	switch {
	case node["topologyKey"] != nil:
		fields["matchLabelKeys"], fields["mismatchLabelKeys"] = []any{"b"}, []any{"b"}
	case node["seccompProfile"] != nil:
		fields["appArmorProfile"] = map[string]any{"type": "Unconfined"}
	case node["fieldRef"] != nil:
		fields["fileKeyRef"] = map[string]any{"volumeName": "a", "path": "a", "key": "a"}
	case node["name"] != nil && len(node) == 1:
		fields["request"] = "a"
	}
	return fields
}

func TestMutations(t *testing.T) {
	create, random := server(t), rand.New(rand.NewPCG(4, 4))
	for _, path := range glob(t, "crd/*.yaml") {
		var crd struct {
			Spec struct {
				Names    struct{ Kind string }
				Versions []struct {
					Schema struct {
						OpenAPIV3Schema struct{ Properties map[string]map[string]any }
					}
				}
			}
		}
		if err := yaml.Unmarshal(read(t, path), &crd); err != nil {
			t.Fatal(err)
		}
		spec := sample(crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"])
		object := map[string]any{"apiVersion": "kuscia.secretflow/v1alpha1", "kind": crd.Spec.Names.Kind, "spec": spec}
		verdicts := map[bool]int{}
		try := func(what string) {
			data, _ := json.Marshal(object)
			found, err := check(data), create(data)
			if verdicts[err != nil]++; refuses(found) != (err != nil) {
				t.Errorf("%s: the server says %v, and check %v", what, err,
					slices.DeleteFunc(found, func(d diag.Diagnostic) bool { return !refuses(diag.List{d}) }))
			}
		}
		for _, meta := range []string{`{}`, `{"name":"A"}`, `{"generateName":"a-"}`, `{"name":"a","label":{}}`, `{"name":"a","labels":{"a":"b c"}}`, `{"name":"a"}`} {
			object["metadata"] = json.RawMessage(meta)
			try("metadata = " + meta)
		}
		tryMutations(random, "spec", spec, try)
		if t.Logf("%s: %d refused, %d accepted", crd.Spec.Names.Kind, verdicts[true], verdicts[false]); len(verdicts) < 2 {
			t.Error("the mutations should fall on both sides")
		}
	}
}

func program(t *testing.T) *sema.Program {
	file, found := parser.Parse("SCFile", []byte("required: not kind(Nothing) @ disk:ssd\npreferred:50 not kind(Nothing) ^ self\n"))
	p, more := sema.Analyze(file)
	if found.HasErrors() || more.HasErrors() {
		t.Fatal(found, more)
	}
	return p
}

func wrap(t *testing.T, list []byte) []byte {
	templates, err := yaml.YAMLToJSON(list)
	if err != nil {
		t.Fatalf("%v in\n%s", err, list)
	}
	return fmt.Appendf(nil, `{"apiVersion":"kuscia.secretflow/v1alpha1","kind":"AppImage","metadata":{"name":"a"},
		"spec":{"image":{"name":"a","tag":"b"},"deployTemplates":%s}}`, templates)
}

func TestFragmentsAreAccepted(t *testing.T) {
	create, rules := server(t), program(t)
	paths := glob(t, "appimage/*.yaml", "workload/*.yaml", "labels/*deploy*", "spec/deploy*")
	err := filepath.WalkDir(filepath.Join(testenv.Data(t), "corpus"), func(path string, _ fs.DirEntry, err error) error {
		if slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path)) {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	emitted, stopped := 0, map[string]int{}
	for _, path := range paths {
		for _, p := range []*sema.Program{nil, rules} {
			out, found := codegen.Compile(p, []sema.Manifest{{Name: path, Data: filled(t, path)}}, codegen.Options{Emit: codegen.Kuscia})
			if out == nil {
				stopped[found[slices.IndexFunc(found, func(d diag.Diagnostic) bool { return d.Severity == diag.Error })].Code]++
				continue
			}
			emitted++
			if err := create(wrap(t, out.Bytes())); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
	if t.Logf("%d lists from %d files, with and without rules; stopped by %v", emitted, len(paths), stopped); emitted < len(paths) {
		t.Error("most compiles should give a list")
	}
}

func TestPatchedFilesAreAccepted(t *testing.T) {
	create, rules := server(t), program(t)
	for _, path := range glob(t, "appimage/*.yaml", "workload/*deployment*.yaml", "workload/*broker*.yaml") {
		data := filled(t, path)
		if create(data) != nil {
			continue
		}
		out, found := codegen.Compile(rules, []sema.Manifest{{Name: path, Data: data}}, codegen.Options{})
		if out == nil || !strings.Contains(string(out.Bytes()), "ssd") {
			t.Errorf("%s was not patched: %v", path, found)
		} else if err := create(out.Bytes()); err != nil || check(out.Bytes()).HasErrors() {
			t.Errorf("%s: the server says %v, and check %v", path, err, check(out.Bytes()))
		}
	}
}
