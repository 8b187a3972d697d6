package codegen_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/internal/test/testenv"
)

// valuesWriter writes random values, in which some mappings are declared. Each is declared with its own path for a label.
type valuesWriter struct {
	*rapid.T
	strings.Builder
	step     int
	declared map[string]bool
}

func (w *valuesWriter) comment(path string) string {
	w.declared[path] = true
	return "# sclc:pods at:" + path + "\n"
}

// mapping takes the start of its first line: a key, a dash, or nothing for a document.
func (w *valuesWriter) mapping(head, path string, indent, depth int) {
	entries := rapid.IntRange(0, max(3-depth, 0)).Draw(w.T, "entries")
	if entries == 0 && head == "" {
		head = "{}"
	} else if entries == 0 && rapid.Bool().Draw(w.T, "braces") {
		head += " {}"
	}
	place := rapid.IntRange(-3, entries).Draw(w.T, "place of the comment")
	if place == -1 && head != "" {
		w.WriteString(head + " " + w.comment(path))
	} else if head != "" {
		w.WriteString(head + "\n")
	}
	margin := strings.Repeat(" ", indent)
	for i := 0; i <= entries; i++ {
		if i == place {
			w.WriteString(rapid.SampledFrom([]string{"", "\n", "# a remark\n"}).Draw(w.T, "above") + margin + w.comment(path))
		}
		if i == entries {
			break
		}
		key := []string{"a", "n0", "z"}[i] // before, between and after the keys that a compile adds
		switch rapid.IntRange(0, 3).Draw(w.T, "value") {
		case 0:
			w.WriteString(margin + key + ": 1\n")
		case 1:
			w.WriteString(margin + key + ":\n")
			w.mapping(margin+"-", path+"."+key+".0", indent+2, depth+1)
		default:
			w.mapping(margin+key+":", path+"."+key, indent+w.step, depth+1)
		}
	}
}

// placed returns the paths of the mappings that have both fields, and fails if self in one is not that path.
func placed(t *rapid.T, value any, path string, found map[string]bool) {
	switch v := value.(type) {
	case []any:
		for i, item := range v {
			placed(t, item, fmt.Sprint(path, ".", i), found)
		}
	case map[string]any:
		if v["affinity"] != nil && v["tolerations"] != nil {
			if found[path] = true; !strings.Contains(fmt.Sprint(v["affinity"]), "values:["+path+"]") {
				t.Fatalf("%s has %v", path, v["affinity"])
			}
		}
		for key, inner := range v {
			placed(t, inner, path+"."+key, found)
		}
	}
}

func TestACommentGoesOnDeclaringItsMapping(t *testing.T) {
	const rules = "required: * ^ self\nrequired: * tolerates spot"
	testenv.Check(t, func(t *rapid.T) {
		w := &valuesWriter{T: t, step: rapid.IntRange(1, 4).Draw(t, "step"), declared: map[string]bool{}}
		w.mapping("", "top", 0, 0)
		text := w.String()
		if rapid.Bool().Draw(t, "no final line end") {
			text = strings.TrimSuffix(text, "\n")
		}
		if rapid.Bool().Draw(t, "CRLF") {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		for _, rules := range []string{rules, rules, "", rules} {
			text = compileWith(t, rules, text, codegen.Options{InPlace: true})
			var data any
			if err := yaml.UnmarshalStrict([]byte(text), &data); err != nil {
				t.Fatalf("%v\n%s", err, text)
			}
			got := map[string]bool{}
			if placed(t, data, "top", got); rules != "" && !maps.Equal(got, w.declared) || rules == "" && len(got) > 0 {
				t.Fatalf("got %v, want %v, from\n%s\nin\n%s", got, w.declared, w.String(), text)
			}
		}
	})
}
