package diag_test

import (
	"strings"
	"testing"

	"github.com/sclc/sclc/ast/diag"
)

func TestLinesOfALongSource(t *testing.T) {
	lines := []string{strings.Repeat("x", 1022), "", strings.Repeat("y", 3000)}
	for i := range 300 {
		lines = append(lines, strings.Repeat("z", i%37))
	}
	for _, end := range []string{"\n", "\r\n"} {
		src, start := &diag.Source{Text: strings.Join(lines, end)}, 0
		for i, line := range lines {
			last := src.Span(start+len(line), start+len(line))
			if got := src.Line(i + 1); got != src.Span(start, last.End) || got.Line() != i+1 || last.Line() != i+1 || last.Column() != len(line)+1 {
				t.Fatalf("line %d is at %d to %d, on line %d, and ends at %d:%d", i+1, got.Start, got.End, got.Line(), last.Line(), last.Column())
			}
			start += len(line) + len(end)
		}
		if past := src.Line(len(lines) + 1); past != src.Span(len(src.Text), len(src.Text)) {
			t.Errorf("the line past the end is %q", past.Text())
		}
	}
}
