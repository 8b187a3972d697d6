package edit

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/yaml/tree"
)

// A "|" or ">" scalar runs on until a line is indented less, so what follows it is part of how it is read.

// blockScalarAt returns the block scalar, at or within n, that ends at the offset, and the collection that holds it.
func (s *splicer) blockScalarAt(n, parent tree.Node, offset int) (scalar, holder tree.Node) {
	if start, end := n.Range(); end == offset && n.Kind() == tree.String && (s.text[start] == '|' || s.text[start] == '>') {
		return n, parent
	}
	for child := range n.Children() {
		if start, end := child.Range(); start < offset && offset <= end {
			return s.blockScalarAt(child, n, offset)
		}
	}
	return tree.Node{}, tree.Node{}
}

// endsBlockScalar reports whether a block scalar at or within n ends at the offset. A line end after it is part of its value.
func (s *splicer) endsBlockScalar(n tree.Node, offset int) bool {
	scalar, _ := s.blockScalarAt(n, tree.Node{}, offset)
	return scalar.Exists()
}

// closeBlockScalars keeps a block scalar from taking in what comes to follow it when the lines between are removed.
func (s *splicer) closeBlockScalars() {
	for i := 0; i < len(s.Edits); i++ {
		first := s.Edits[i]
		if first.Start == 0 || s.text[first.Start-1] != '\n' || first.Start == first.End || i > 0 && s.Edits[i-1].End == first.Start {
			continue
		}
		if scalar, parent := s.blockScalarAt(s.doc.Root(), tree.Node{}, first.Start-len(s.lineEndAt(first.Start))); scalar.Exists() {
			s.closeBlockScalar(scalar, parent.Indent(), i)
		}
	}
}

// closeBlockScalar goes through the lines after a scalar, from edit i on. A blank one goes if it would add to the value,
// and a comment moves out to the given column.
func (s *splicer) closeBlockScalar(scalar tree.Node, indent, i int) {
	start, _ := scalar.Range()
	header, _, _ := strings.Cut(s.text[start:tree.LineEnd(s.text, start)], "#")
	for line := s.Edits[i].Start; line < len(s.text); {
		token := s.skipSpaces(line)
		switch {
		case i < len(s.Edits) && s.Edits[i].Start <= token:
			e := &s.Edits[i]
			if e.Start > line || e.Text != "" { // the line stays, or another comes
				s.outdent(i, line, indent)
				return
			}
			line = e.End
			i++
		case token < tree.LineEnd(s.text, token):
			if s.text[token] == '#' && token-line > indent {
				s.Edits = slices.Insert(s.Edits, i, Edit{line + indent, token, ""})
			}
			return
		default:
			next := tree.NextLine(s.text, token)
			if strings.Contains(header, "+") || token-line > indent {
				s.Edits = slices.Insert(s.Edits, i, Edit{line, next, ""})
				i++
			}
			line = next
		}
	}
}

// outdent moves a line out to a column, if edit i leaves it starting with a comment.
func (s *splicer) outdent(i, line, indent int) {
	e := &s.Edits[i]
	text := strings.TrimLeft(e.Text, " ")
	if column := e.Start - line + len(e.Text) - len(text); column > indent && strings.HasPrefix(text+s.text[e.End:tree.LineEnd(s.text, e.End)], "#") {
		e.Start, e.Text = line, strings.Repeat(" ", indent)+text
	}
}
