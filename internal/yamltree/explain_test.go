package yamltree

import (
	"strings"
	"testing"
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
