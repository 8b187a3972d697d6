package tree_test

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/yaml"
	"pgregory.net/rapid"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/test/testenv"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// refusals returns false if the text is not YAML.
func refusals(text string) (found []tree.Refusal, valid bool) {
	for _, at := range tree.Split(&diag.Source{Text: text}) {
		var doc tree.Doc
		if doc.Parse(at) != nil {
			return nil, false
		}
		found = append(found, doc.KubectlRefusals()...)
	}
	return found, true
}

func TestKubectlRefusesTheSame(t *testing.T) {
	const object = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\n"
	kubectl := testenv.Program(t, "kubectl")
	for text, want := range map[string]string{
		"@--- &top\n@":              "--- &top",
		"--- !!map\n@":              "--- !!map",
		"@---x: 1\n":                "---x: 1",
		"# c\n%YAML 1.1\n---\n@":    "%YAML 1.1",
		"@data: {~: a}\n":           "~",
		"@? [a]\n: b\n":             "[a]",
		"@a: &x {b: c}\n*x : d\n":   "*x",
		"@<<: [a]\n":                "<<",
		"@a: -.inf\n":               "-.inf",
		"@--- # c\n@---\t\n":        "",
		"@...\n%YAML 1.1\n---\n@":   "",
		"@a: |\n  --- b\n'null': 1": "",
		"@1: a.inf\non: '.nan'\n":   "",
	} {
		text = strings.ReplaceAll(text, "@", object)
		found, valid := refusals(text)
		got := ""
		for _, r := range found {
			got += r.At.Text()
		}
		read := exec.CommandContext(t.Context(), kubectl, "--kubeconfig", os.DevNull, "label", "--local", "--filename=-", "a=b")
		read.Stdin = strings.NewReader(text)
		if out, err := read.CombinedOutput(); !valid || got != want || (err != nil) != (want != "") {
			t.Errorf("%q: valid: %t, refused %q, want %q; kubectl says %s", text, valid, got, want, out)
		}
	}
}

func TestRefusalsAgreeWithKubectlsDecoder(t *testing.T) {
	keys := rapid.SampledFrom([]string{"a", "b", "1", "no", "'~'", "~", "Null", "[k]", "{k: v}", "<<", "---a", "*x "})
	values := rapid.SampledFrom([]string{"v", "", "{}", "[{}]", "[v]", "*x", "&x {k: v}", "&x ~", "&x [{}]", ".NaN", "+.Inf", "1.e10", "x.nan", "'a\n--- b'", "\"a\n---b\"", "|\n --- v"})
	separators := rapid.SampledFrom([]string{"", "", "", "", "---\n", "--- # c\n", "--- !!map\n", "--- ~\n---\n"})
	refused, taken := 0, 0
	testenv.Check(t, func(t *rapid.T) {
		for range 20 {
			text := "kind: K\n"
			for _, key := range rapid.SliceOfNDistinct(keys, 1, 3, rapid.ID).Draw(t, "keys") { // a repeated key would hide a value
				text += separators.Draw(t, "separator") + key + ": " + values.Draw(t, "value") + "\n"
			}
			found, valid := refusals(text)
			if !valid {
				continue
			}
			var err error
			for decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(text), len(text)); err == nil; {
				err = decoder.Decode(new(json.RawMessage))
			}
			if errors.Is(err, io.EOF) != (len(found) == 0) {
				t.Fatalf("%q: found %v, the decoder says %v", text, found, err)
			}
			refused, taken = refused+min(len(found), 1), taken+1-min(len(found), 1)
		}
	})
	if refused < 100 || taken < 100 {
		t.Errorf("%d texts were refused and %d taken", refused, taken)
	}
}
