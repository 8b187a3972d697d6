package codegen_test

import (
	"bufio"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

// failer is a *testing.T or a *rapid.T.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// tryCompile returns the output, which is empty after an error, and all findings.
func tryCompile(rules, manifest string, opts codegen.Options) (string, diag.List) {
	file, found := parser.Parse("SCFile", []byte(rules))
	program, more := sema.Analyze(file)
	if found.Add(more...); found.HasErrors() {
		return "", found
	}
	out, more := codegen.Compile(program, []sema.Manifest{{Name: "in.yaml", Data: []byte(manifest)}}, opts)
	if found.Add(more...); out == nil {
		return "", found
	}
	return string(out.Bytes()), found
}

func compileWith(t failer, rules, manifest string, opts codegen.Options) string {
	t.Helper()
	out, found := tryCompile(rules, manifest, opts)
	if found.HasErrors() {
		t.Fatalf("%v\nrules:\n%s\nmanifest:\n%s", found, rules, manifest)
	}
	return out
}

func compiled(t failer, rules, manifest string) string {
	t.Helper()
	return compileWith(t, rules, manifest, codegen.Options{})
}

func sameText(t failer, what, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("%s; got:\n%s<\nwant:\n%s<", what, got, want)
	}
}

func sameData(t failer, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		a, _ := yaml.Marshal(got)
		b, _ := yaml.Marshal(want)
		t.Fatalf("%s; got:\n%s\nwant:\n%s", what, a, b)
	}
}

// documents reads a stream as kubectl does.
func documents(t failer, text string) (all []any) {
	t.Helper()
	reader := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(text)))
	for {
		data, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return all
		}
		var doc any
		if err = errors.Join(err, yaml.Unmarshal(data, &doc)); err != nil {
			t.Fatalf("%v in:\n%s", err, text)
		}
		all = append(all, doc)
	}
}

// without returns data with the keys left out at any depth, and with them whatever is empty.
func without(data any, keys ...string) any {
	switch data := data.(type) {
	case map[string]any:
		out := map[string]any{}
		for key, value := range data {
			if value = without(value, keys...); value != nil && !slices.Contains(keys, key) {
				out[key] = value
			}
		}
		if len(out) > 0 {
			return out
		}
	case []any:
		var out []any
		for _, item := range data {
			out = append(out, without(item, keys...))
		}
		if len(out) > 0 {
			return out
		}
	default:
		return data
	}
	return nil
}

// onlyInserts reports whether after has all the lines of before, in their order.
func onlyInserts(before, after string) bool {
	rest := strings.Split(strings.TrimSuffix(before, "\r"), "\n")
	for line := range strings.SplitSeq(after, "\n") {
		if len(rest) > 0 && (line == rest[0] || len(rest) == 1 && line == rest[0]+"\r") {
			rest = rest[1:]
		}
	}
	return len(rest) == 0
}
