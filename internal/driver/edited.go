package driver

import "github.com/sclc/sclc/internal/yaml/edit"

// With returns the file after some edits, in the encoding that it came in.
func (f *File) With(edits []edit.Edit) []byte {
	whole := f.Source.Span(0, len(f.Source.Text))
	if f.Encoding.IsPlain() {
		return edit.AppendEdited(nil, whole, edits)
	}
	return []byte(f.Encoding.Encode(edit.Edited(whole, edits)))
}
