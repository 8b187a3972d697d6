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
	return udiff.Unified(quoted("a/"+name), quoted("b/"+name), string(c.Old), string(c.New))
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
