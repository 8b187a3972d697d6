package tree

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sclc/sclc/internal/base/limit"
)

func TestInvalidYAMLNamesItsCause(t *testing.T) {
	for _, c := range []struct {
		text  string
		line  int
		cause string
	}{
		{"```yaml\na: 1\n```\n", 1, "Markdown fence"},
		{"// generated\n{\n  \"a\": 1\n}\n", 1, "comment in the style of C"},
		{"a: 1\nb:\u00a02\nc: 3\n", 2, "no-break"},
		{"a: 1\nb：2\nc: 3\n", 2, "full-width colon"},
		{"a:\n\tb: 1\n", 2, "tab"},
		{"a: |\n{\n  b\n}\n", 2, "not indented"},
		{"a:\n  b: 1\n  c: 2\n d: 3\n", 4, "did not find expected key"},
		{"a: 1\nb: \x1b[0m\n", 2, "U+001B"},
		{"{\n  \"a\": 1\n  \"b\": 2\n}\n", 3, "invalid JSON"},
		{"a: &x [*x]\n", 1, "never ends"},
		{"a: 1\nb: {{ .B }}\n", 2, "placeholder"},
	} {
		_, fault := ParseText("f", c.text)
		if fault == nil || fault.Span.Line() != c.line || !strings.Contains(fault.Message, c.cause) {
			t.Errorf("%q: got %v, want %q on line %d", c.text, fault, c.cause, c.line)
		}
	}
}

func TestLimits(t *testing.T) {
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := range 11 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	long := strings.Repeat("- "+strings.Repeat("x", 1021)+"\n", limit.FullYAMLBytes>>10)
	for name, text := range map[string]string{
		"aliases":    laughs,
		"flow":       "a: " + strings.Repeat("[", 200_000),
		"block":      strings.Repeat("- ", limit.YAMLNesting+1) + "x",
		"JSON":       strings.Repeat("[", limit.YAMLNesting+1) + strings.Repeat("]", limit.YAMLNesting+1),
		"not plain":  long + "- &a x\n",
		"open brace": strings.Repeat(`{"a":`, 200_000),
	} {
		if _, fault := ParseText("f", text); fault == nil || fault.Code != "limit" {
			t.Errorf("%s: got %v", name, fault)
		}
	}
	if _, fault := ParseText("f", long+"- x\n"); fault != nil {
		t.Errorf("a long plain document: %v", fault)
	}
}
