package files

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Diff returns the change as a unified diff, which "patch -p1" applies in the current folder,
// or in the root folder if the file lies outside the current one.
func (c Change) Diff() string {
	name := c.Name
	if name != StdinName {
		// patch refuses symlinks, and names that are absolute or hold "..".
		name = Resolve(name)
		if within, err := filepath.Rel(Resolve("."), name); err == nil && filepath.IsLocal(within) {
			name = within
		}
		name = strings.TrimPrefix(filepath.ToSlash(name[len(filepath.VolumeName(name)):]), "/")
	}
	before := string(c.Old)
	text, err := udiff.ToUnified(quoted("a/"+name), quoted("b/"+name), before, lineEdits(before, string(c.New)), udiff.DefaultContextLines)
	if err != nil {
		panic(err) // the edits were made from this text
	}
	return text
}

// lineEdits compares two texts object by object where it can. Given a long stream whole, the library stops
// looking for common lines, and shows most of the file as replaced.
func lineEdits(before, after string) (edits []udiff.Edit) {
	for _, word := range []string{"kind", "apiVersion", "---"} {
		olds, news := cutAt(before, word), cutAt(after, word)
		if len(olds) != len(news) || len(olds) == 1 {
			continue
		}
		at := 0
		for i, old := range olds {
			if old != news[i] {
				for _, edit := range udiff.Lines(old, news[i]) {
					edits = append(edits, udiff.Edit{Start: at + edit.Start, End: at + edit.End, New: edit.New})
				}
			}
			at += len(old)
		}
		return edits
	}
	return udiff.Lines(before, after)
}

// cutAt cuts a text before each line that starts with the word, perhaps indented, quoted or as an item.
func cutAt(text, word string) (parts []string) {
	start, at := 0, 0
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimPrefix(strings.TrimLeft(line, ` "`), "- "), word) {
			parts = append(parts, text[start:at])
			start = at
		}
		at += len(line)
	}
	return append(parts, text[start:])
}

// quoted writes a name as C does, if patch would otherwise misread it.
func quoted(name string) string {
	var escaped strings.Builder
	for _, b := range []byte(name) {
		switch {
		case b == '"' || b == '\\':
			escaped.Write([]byte{'\\', b})
		case b < ' ' || b == 0x7f:
			fmt.Fprintf(&escaped, `\%03o`, b)
		default:
			escaped.WriteByte(b)
		}
	}
	if escaped.Len() == len(name) && !strings.Contains(name, " ") {
		return name
	}
	return `"` + escaped.String() + `"`
}
