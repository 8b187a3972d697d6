package edit

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// A comment goes only with the item or the entry that a patch drops by name. This file keeps all others.

// remarks returns the comments from an offset before a value up to one after it, but for those of what is dropped within.
func (s *splicer) remarks(at slot, from, to int) (found []diag.Span) {
	var skipDropped func(at slot)
	skipDropped = func(at slot) {
		if at.patch == nil || at.value.IsAlias() {
			return
		}
		for _, inner := range s.written(at.value, at.patch) {
			if !inner.dropped() || inner.patch.emptied {
				skipDropped(inner)
				continue
			}
			start, end := s.extent(inner)
			found = slices.AppendSeq(found, s.doc.Comments(s.doc.Span(min(from, start), start)))
			from = end
		}
	}
	skipDropped(at)
	return slices.AppendSeq(found, s.doc.Comments(s.doc.Span(min(from, to), to)))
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
		if len(remarks) > 0 && remarks[0].Start < s.doc.Span(from, tree.NextLine(s.text, from)).End {
			head += " " + remarks[0].Text()
			remarks = remarks[1:]
		}
		s.edit(from, end, head)
		if from = end; s.text[end-1] == '\n' {
			s.edit(end, end, eol)
		}
	}
	indent := at.parent.Indent()
	if at.patch != nil && at.patch.set != nil && at.patch.emptied && at.value.Kind() == tree.Map && isBlock(at.value) { // they may speak of the mapping
		indent = at.value.Indent()
	}
	s.edit(from, end, lines+remarkLines(remarks, indent, eol))
}

func remarkLines(remarks []diag.Span, indent int, eol string) string {
	var lines strings.Builder
	for _, r := range remarks {
		lines.WriteString(strings.Repeat(" ", indent) + r.Text() + eol)
	}
	return lines.String()
}

// hasOwnRemarks reports whether an entry has comments that it did not get by being copied from another value.
func (s *splicer) hasOwnRemarks(at slot, original tree.Node) bool {
	_, keyEnd := at.key.Range()
	start, _ := original.Target().Range()
	copied := s.text[start:s.lineAfter(original.Target())]
	_, end := s.extent(at)
	return slices.ContainsFunc(s.remarks(at, keyEnd, end), func(r diag.Span) bool { return !strings.Contains(copied, r.Text()) })
}

func (s *splicer) startsLine(offset int) bool {
	return s.skipSpaces(tree.LineStart(s.text, offset)) == offset
}

func (s *splicer) skipSpaces(offset int) int {
	return len(s.text) - len(strings.TrimLeft(s.text[offset:], " \t"))
}
