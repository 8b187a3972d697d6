package edit

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/yaml/tree"
)

// flow edits a collection in {} or [], JSON included.
func (s *splicer) flow(n tree.Node, p *Patch) {
	slots, added := s.slots(n, p)
	open, closed := n.Range()
	kept := -1 // the last slot that stays
	for i, at := range slots {
		if at.dropped() {
			continue
		}
		if kept+1 < i { // dropped slots go with the commas after them
			s.edit(s.slotStart(slots[kept+1]), s.slotStart(at), "")
		}
		kept = i
		s.visit(at)
	}
	start, end := open+1, closed-1
	if kept >= 0 {
		_, start = slots[kept].value.Range()
		_, end = slots[len(slots)-1].value.Range()
	}
	if text := s.flowItems(n, slots, added, kept >= 0); text != "" || kept+1 < len(slots) {
		s.edit(start, end, text)
	}
}

// slotStart returns where an entry or an item of a flow collection starts, its anchor or tag included.
func (s *splicer) slotStart(at slot) int {
	start, _ := at.parent.Range()
	for child := range at.parent.Children() {
		if child == at.key || child == at.value {
			break
		}
		_, start = child.Range()
	}
	return tree.SkipSpace(s.text, tree.SkipSpace(s.text, start)+1) // past the bracket or the comma
}

// flowItems writes what is added to a flow collection, each on a line of its own if its siblings are.
func (s *splicer) flowItems(n tree.Node, slots []slot, added []tree.Value, afterOthers bool) string {
	if len(added) == 0 {
		return ""
	}
	s.noteUnmarked(n, added...)
	open, _ := n.Range()
	inner, step := "", s.jsonStep()
	if len(slots) == 0 && step != "" {
		inner = s.margin(open) + step
	} else if len(slots) > 0 {
		if last := s.slotStart(slots[len(slots)-1]); strings.Contains(s.text[open:last], "\n") {
			inner = s.margin(last)
		} else {
			step = ""
		}
	}
	var out []byte
	for i, v := range added {
		if i > 0 || afterOthers {
			out = append(out, ',')
			if inner == "" && !s.doc.JSON {
				out = append(out, ' ')
			}
		}
		out = append(out, inner...)
		if s.doc.JSON {
			out = v.AppendJSONEntry(out, n.Kind(), inner, step)
		} else {
			one := tree.Value{Kind: n.Kind(), Items: []tree.Value{v}}.AppendFlow(nil)
			out = append(out, one[1:len(one)-1]...)
		}
	}
	if !afterOthers && inner != "" {
		out = append(out, s.margin(open)...)
	}
	return string(out)
}

// margin returns a line end, and the indentation of the line that holds the offset.
func (s *splicer) margin(offset int) string {
	line := s.text[tree.LineStart(s.text, offset):offset]
	return s.lineEndAt(offset) + line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// jsonStep returns the indentation of a JSON document's first key, or "" if it is all on one line.
func (s *splicer) jsonStep() string {
	if !s.doc.JSON {
		return ""
	}
	open, _ := s.doc.Root().Range()
	first := tree.SkipSpace(s.text, open+1)
	if tree.LineStart(s.text, first) <= open {
		return ""
	}
	return strings.TrimPrefix(s.margin(first), s.margin(open))
}

func (s *splicer) replaceInline(at slot, v tree.Value) {
	start, end := at.value.Range()
	s.noteUnmarked(at.value, v)
	switch step := s.jsonStep(); {
	case step != "":
		s.edit(start, end, string(v.AppendJSON(nil, s.margin(start), step)))
	case s.doc.JSON:
		s.edit(start, end, v.CompactJSON())
	case start == end:
		s.edit(start, end, " "+string(v.AppendFlow(nil)))
	default:
		s.edit(start, end, string(v.AppendFlow(nil)))
	}
}

func (s *splicer) noteUnmarked(n tree.Node, values ...tree.Value) {
	if s.CommentLost.Source == nil && slices.ContainsFunc(values, hasComment) {
		s.CommentLost = n.Span()
	}
}

func hasComment(v tree.Value) bool {
	return v.Comment != "" || slices.ContainsFunc(v.Items, hasComment)
}
