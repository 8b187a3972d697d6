package edit

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/yaml/tree"
)

// flow edits a collection in {} or [], JSON included.
func (s *splicer) flow(n tree.Node, p *Patch) {
	slots, added := s.slots(n, p)
	s.noteInherited(slots, added)
	s.noteUnmarked(n, added...)
	if s.hasRemarks(n) {
		s.flowWithRemarks(n, slots, added)
		return
	}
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

func (s *splicer) hasRemarks(flow tree.Node) bool {
	open, closed := flow.Range()
	return len(s.remarks(slot{value: flow}, open, closed)) > 0
}

// flowWithRemarks leaves the space between the slots alone, since it holds comments. It may leave a comma after the last.
func (s *splicer) flowWithRemarks(n tree.Node, slots []slot, added []tree.Value) {
	open, closed := n.Range()
	margin := s.margin(open) + strings.Repeat(" ", s.style.Step)
	for _, at := range slots {
		_, end := at.value.Range()
		next := tree.SkipSpace(s.text, end)
		if start := s.slotStart(at); s.startsLine(start) {
			margin = s.margin(start)
		}
		if at.dropped() {
			s.dropAmongRemarks(at, next, margin)
			continue
		}
		s.visit(at)
		if s.text[next] != ',' && len(added) > 0 {
			s.edit(end, end, ",")
		}
	}
	if len(added) == 0 {
		return
	}
	if bracket := closed - 1; s.startsLine(bracket) {
		line, eol := tree.LineStart(s.text, bracket), s.lineEndAt(bracket)
		s.edit(line, line, strings.TrimLeft(margin, "\r\n")+unbracketed(n.Kind(), added...)+eol)
	} else {
		s.edit(bracket, bracket, " "+unbracketed(n.Kind(), added...))
	}
}

// dropAmongRemarks removes a slot, and the comma after it if that is the token at next.
func (s *splicer) dropAmongRemarks(at slot, next int, margin string) {
	start, end := s.extent(at)
	kept := ""
	if at.patch.emptied {
		kept = remarkLines(s.remarks(at, s.slotStart(at), end), 1, s.lineEndAt(start))
	}
	if kept != "" && s.text[end-1] != '\n' {
		kept += strings.TrimLeft(margin, "\r\n")
	}
	s.edit(start, end, kept)
	if s.text[next] == ',' && next >= end {
		s.edit(next, next+1, "")
	}
}

func unbracketed(kind tree.Kind, items ...tree.Value) string {
	text := tree.Value{Kind: kind, Items: items}.AppendFlow(nil)
	return string(text[1 : len(text)-1])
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
			out = append(out, unbracketed(n.Kind(), v)...)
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
	if whole := s.doc.Whole(); whole != s.doc {
		return (&splicer{doc: whole, text: whole.Text}).jsonStep()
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
