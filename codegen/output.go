package codegen

import (
	"bufio"
	"bytes"
	"io"
	"sort"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/textfile"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
	"github.com/sclc/sclc/sema"
)

// Output is the result of a compile. It holds edits to the inputs, not copies of them.
type Output struct {
	Files []File // from the YAML back end: every manifest, changed or not
	Seen  sema.Seen
	text  string // from any other
}

// File is one manifest after a compile.
type File struct {
	Name   string
	loaded *driver.File
}

// Changed reports whether the compile changes the file.
func (f File) Changed() bool { return len(f.loaded.Edits) > 0 }

// Old returns the file as it was given.
func (f File) Old() []byte { return f.loaded.Data }

// Bytes returns the file as compiled, in the encoding that it came in.
func (f File) Bytes() []byte { return f.loaded.With(f.loaded.Edits) }

// Bytes returns what WriteTo writes.
func (o *Output) Bytes() []byte {
	var all bytes.Buffer
	_, _ = o.WriteTo(&all) // a Buffer does not fail
	return all.Bytes()
}

// WriteTo writes the whole output. One file keeps its encoding; several become one YAML stream in UTF-8.
func (o *Output) WriteTo(w io.Writer) (int64, error) {
	if len(o.Files) == 1 && !o.Files[0].loaded.Encoding.IsPlain() {
		n, err := w.Write(o.Files[0].Bytes())
		return int64(n), err
	}
	out, written, last := bufio.NewWriterSize(w, 1<<16), 0, "\n"
	write := func(piece string) {
		if n, _ := out.WriteString(piece); n > 0 { // Flush reports the first error
			written += n
			last = piece
		}
	}
	write(o.text)
	for _, f := range o.Files {
		src := f.loaded.Source
		parts, edits := []diag.Span{src.Span(0, len(src.Text))}, f.loaded.Edits
		// Each JSON value gets a "---": YAML has no run of them, and kubectl takes a stream that starts with a brace for JSON.
		json := len(o.Files) > 1 && tree.StartsAsJSON(src.Text)
		if json {
			parts = tree.Split(src)
		}
		for i, part := range parts {
			if json && tree.StartsAsJSON(part.Text()) || i == 0 && written > 0 && src.Text != "" {
				if !strings.HasSuffix(last, "\n") {
					write("\n")
				}
				write(separator(part.Text()))
			}
			own := sort.Search(len(edits), func(i int) bool { return edits[i].Start > part.End })
			edit.Pieces(part, edits[:own], write)
			edits = edits[own:]
		}
	}
	err := out.Flush()
	return int64(written - out.Buffered()), err
}

// separator returns what must stand between an earlier document and a file.
func separator(text string) string {
	switch first := text[tree.SkipSpace(text, 0):]; {
	case strings.HasPrefix(first, "%"):
		return "..." + textfile.LineEnd(text)
	case strings.HasPrefix(text, "---\n"), strings.HasPrefix(text, "---\r\n"):
		return ""
	}
	return "---" + textfile.LineEnd(text)
}
