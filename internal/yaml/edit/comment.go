package edit

import (
	"strings"

	"github.com/sclc/sclc/internal/yaml/tree"
)

// A comment goes only with the item or the entry that a patch drops by name. This file keeps all others.

// remark is where a comment is, from its "#" to the end of its line.
type remark struct{ start, end int }

// remarks returns the comments from an offset before a value up to one after it, but for those of what is dropped within.
func (s *splicer) remarks(at slot, from, to int) (found []remark) {
	if strings.IndexByte(s.text[from:to], '#') < 0 {
		return nil
	}
	skip := func(start, end int) { // what lies before start is no scalar, so a "#" there starts a comment
		for from < start {
			hash := strings.IndexByte(s.text[from:start], '#')
			if hash < 0 {
				break
			}
			found = append(found, remark{from + hash, tree.LineEnd(s.text, from+hash)})
			from = found[len(found)-1].end
		}
		from = max(from, end)
	}
	var walk func(n tree.Node, p *Patch)
	walk = func(n tree.Node, p *Patch) {
		if n.IsAlias() || n.Kind() != tree.Map && n.Kind() != tree.List {
			skip(n.Range())
			return
		}
		for _, inner := range s.written(n, p) {
			if inner.dropped() && !inner.patch.emptied {
				skip(s.extent(inner))
				continue
			}
			if inner.key.Exists() {
				skip(inner.key.Range())
			}
			walk(inner.value, inner.patch)
		}
	}
	walk(at.value, at.patch)
	skip(to, to)
	return found
}

// extent returns the text of an item or an entry, with the comment that ends its last line if it has that line to itself.
func (s *splicer) extent(at slot) (start, end int) {
	switch {
	case at.parent.IsFlow():
		start = s.slotStart(at)
		_, end = at.value.Range()
		if next := s.skipSpaces(end); s.text[next] == ',' {
			end = next + 1
		}
		if !s.startsLine(start) || tree.SkipSpace(s.text, end) < tree.NextLine(s.text, end) {
			return start, end
		}
		return tree.LineStart(s.text, start), tree.NextLine(s.text, end)
	case at.key.Exists():
		return s.keyLine(at), s.lineAfter(at.value)
	}
	return at.parent.ItemLine(at.value), s.lineAfter(at.value)
}

// rewrite replaces all from an offset through the last line of a value with the rest of a line, and more lines.
// A comment on the first line stays there, and the others get lines of their own.
func (s *splicer) rewrite(at slot, from int, head, lines string) {
	end, eol := s.lineAfter(at.value), s.lineEndAt(from)
	remarks := s.remarks(at, from, end)
	if from > tree.LineStart(s.text, from) {
		if len(remarks) > 0 && remarks[0].start < tree.NextLine(s.text, from) {
			head += " " + s.text[remarks[0].start:remarks[0].end]
			remarks = remarks[1:]
		}
		s.edit(from, end, head)
		if from = end; s.text[end-1] == '\n' {
			s.edit(end, end, eol)
		}
	}
	s.edit(from, end, lines+s.remarkLines(remarks, at.parent.Indent()))
}

func (s *splicer) remarkLines(remarks []remark, indent int) string {
	var lines strings.Builder
	for _, r := range remarks {
		lines.WriteString(strings.Repeat(" ", indent) + s.text[r.start:r.end] + s.lineEndAt(r.start))
	}
	return lines.String()
}

// hasOwnRemarks reports whether an entry has comments that it did not get by being copied from another value.
func (s *splicer) hasOwnRemarks(at slot, original tree.Node) bool {
	_, keyEnd := at.key.Range()
	start, _ := original.Target().Range()
	copied := s.text[start:s.lineAfter(original.Target())]
	_, end := s.extent(at)
	for _, r := range s.remarks(at, keyEnd, end) {
		if !strings.Contains(copied, s.text[r.start:r.end]) {
			return true
		}
	}
	return false
}

func (s *splicer) startsLine(offset int) bool {
	return s.skipSpaces(tree.LineStart(s.text, offset)) == offset
}

func (s *splicer) skipSpaces(offset int) int {
	return len(s.text) - len(strings.TrimLeft(s.text[offset:], " \t"))
}
