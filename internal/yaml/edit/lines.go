package edit

import (
	"slices"

	"github.com/sclc/sclc/internal/yaml/tree"
)

// lineWriter writes values in block style. It remembers the last few, since the next workload is likely to get the
// same lines: those are then neither written nor stored again.
type lineWriter struct {
	buffer []byte
	recent [8]writtenLines
	next   int // to be replaced
}

type writtenLines struct {
	value  tree.Value
	style  tree.Style
	indent int
	text   string
}

func (w *lineWriter) write(v tree.Value, style tree.Style, indent int) string {
	for i := range w.recent {
		if r := &w.recent[i]; r.indent == indent && r.style == style && areWrittenAlike(r.value, v) {
			return r.text
		}
	}
	w.buffer = style.AppendBlock(w.buffer[:0], v, indent)
	text := string(w.buffer)
	w.recent[w.next], w.next = writtenLines{v, style, indent, text}, (w.next+1)%len(w.recent)
	return text
}

// areWrittenAlike is stricter than Value.Equal, for which comments and the order of keys do not count.
func areWrittenAlike(a, b tree.Value) bool {
	if a.Kind != b.Kind || a.Key != b.Key || a.Text != b.Text || a.Comment != b.Comment || len(a.Items) != len(b.Items) {
		return false
	}
	return len(a.Items) == 0 || &a.Items[0] == &b.Items[0] || slices.EqualFunc(a.Items, b.Items, areWrittenAlike)
}
