package edit

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// styleOf learns a document's layout from the mappings on the way to the first change, and from its first list.
func styleOf(root tree.Node, p *Patch) tree.Style {
	style := tree.DefaultStyle
	podSpec := root
	for n := root; len(p.children) > 0 && isBlock(n); {
		// Of the changes, follow the one into spec: the others only remove status and metadata.
		i := max(slices.IndexFunc(p.children, func(child *Patch) bool { return child.key == "spec" }), 0)
		p = p.children[i]
		inner := n.Get(p.key)
		if p.index >= 0 {
			inner = n.Index(p.index)
		} else if isBlock(inner) && inner.Kind() == tree.Map && n.Contains(inner) {
			style.Step = max(inner.Indent()-n.Indent(), 1)
		}
		n = inner
		if isBlock(n.Get("containers")) {
			podSpec = n
			break
		}
	}
	style.ListIndent = style.Step
	mapping, list := podSpec, podSpec.Get("containers")
	if !isBlock(list) || !podSpec.Contains(list) {
		mapping, list = firstList(root)
	}
	if list.Kind() == tree.List {
		style.ListIndent = max(list.Indent()-mapping.Indent(), 0)
		if item := list.Index(0); isBlock(item) && item.Span().Start-list.Span().Start == item.Indent()-list.Indent() {
			style.Dash = max(item.Indent()-list.Indent(), 2)
		}
	}
	return style
}

func isBlock(n tree.Node) bool {
	return (n.Kind() == tree.Map || n.Kind() == tree.List) && !n.IsAlias() && !n.IsFlow()
}

func firstList(n tree.Node) (mapping, list tree.Node) {
	for child := range n.Children() {
		if !isBlock(child) {
			continue
		}
		if child.Kind() == tree.List && n.Kind() == tree.Map {
			return n, child
		}
		if mapping, list := firstList(child); list.Exists() {
			return mapping, list
		}
	}
	return tree.Node{}, tree.Node{}
}

func (s *splicer) lineAfter(n tree.Node) int {
	_, end := n.Range()
	return tree.NextLine(s.text, end)
}

func (s *splicer) insertLines(offset int, v tree.Value, indent int) {
	s.style.EOL = s.lineEndAt(offset)
	s.buffer = s.style.AppendBlock(s.buffer[:0], v, indent)
	if string(s.buffer) != s.lastInserted {
		s.lastInserted = string(s.buffer)
	}
	s.edit(offset, offset, s.lastInserted)
}

func (s *splicer) blockList(n tree.Node, p *Patch) {
	slots, added := s.slots(n, p)
	for _, at := range slots {
		if at.dropped() {
			s.edit(n.ItemLine(at.value), s.lineAfter(at.value), "")
		} else if at.patch != nil {
			if start, end := n.CommentRange(at.value); at.patch.comment != "" && end > 0 {
				s.edit(start, end, at.patch.comment)
			}
			s.visit(at)
		}
	}
	if len(added) > 0 {
		s.insertLines(s.lineAfter(n), tree.ListOf(added...), n.Indent())
	}
}

func (s *splicer) blockMap(n tree.Node, p *Patch) {
	slots, added := s.slots(n, p)
	gaps := xslices.Map(added, func(entry tree.Value) int { return s.insertionIndex(entry.Key, slots) })
	for gap := 0; gap <= len(slots); gap++ {
		for i := range added {
			if gaps[i] == gap {
				s.insertLines(s.insertionOffset(slots, gap), tree.MapOf(added[i:i+1]...), n.Indent())
			}
		}
		switch {
		case gap == len(slots):
		case slots[gap].dropped():
			s.dropEntry(slots[gap], gap == len(slots)-1)
		default:
			s.visit(slots[gap])
		}
	}
}

// insertionIndex says before which entry a new key goes: the first that sorts after it. The place then does not depend on
// which keys an earlier compile added, so recompiling gives the bytes that compiling afresh would.
func (s *splicer) insertionIndex(key string, slots []slot) int {
	first := 0
	if s.sharesLine(slots[0]) {
		first = 1
	}
	for i, at := range slots {
		if at.key.IsMerge() { // kubectl lets a later merge win over a key
			first = i + 1
		}
	}
	for i := first; i < len(slots); i++ {
		if slots[i].key.Text() > key {
			return i
		}
	}
	if last := len(slots) - 1; last >= first && s.endsBlockScalar(slots[last].value, len(s.text)) {
		return last
	}
	return len(slots)
}

// sharesLine reports whether an entry follows a dash, as the first of an item does.
func (s *splicer) sharesLine(at slot) bool {
	line := s.keyLine(at)
	return strings.TrimLeft(s.text[line:min(line+at.parent.Indent(), len(s.text))], " ") != ""
}

func (s *splicer) keyLine(at slot) int {
	start, _ := at.key.Range()
	return tree.LineStart(s.text, start)
}

// insertionOffset returns where to insert before an entry. Comments above the entry stay with it.
func (s *splicer) insertionOffset(slots []slot, gap int) int {
	if gap > 0 {
		return s.lineAfter(slots[gap-1].value)
	}
	offset := s.keyLine(slots[0])
	for offset > 0 {
		above := tree.LineStart(s.text, offset-1)
		if tree.SkipSpace(s.text[:offset], above) < offset {
			break
		}
		offset = above
	}
	return offset
}

func (s *splicer) dropEntry(at slot, last bool) {
	line := s.keyLine(at)
	switch indent := at.parent.Indent(); {
	case s.sharesLine(at) && !last:
		s.edit(line+indent-1, s.lineAfter(at.value)-len(s.lineEndAt(s.lineAfter(at.value))), "") // the dash keeps its line
	case at.patch.emptied && isBlock(at.value):
		// The key's line and each thing under it are removed one by one, so that the user's comments stay.
		_, keyEnd := at.key.Range()
		if hash := strings.IndexByte(s.text[keyEnd:tree.LineEnd(s.text, keyEnd)], '#'); hash >= 0 {
			s.edit(line+indent, keyEnd+hash, "")
		} else {
			s.edit(line, tree.NextLine(s.text, keyEnd), "")
		}
		s.visit(at)
	default:
		s.edit(line, s.lineAfter(at.value), "")
	}
}

// replace writes a new value in place of an alias, a null or an empty collection, or an empty one in place of a full one.
func (s *splicer) replace(at slot, v tree.Value) {
	start, end := at.value.Range()
	switch inFlow := !at.parent.Exists() || at.parent.IsFlow(); {
	case inFlow || len(v.Items) == 0 && (!at.key.Exists() || !isBlock(at.value)):
		s.replaceInline(at, v)
	case len(v.Items) == 0:
		_, keyEnd := at.key.Range()
		colon := keyEnd + strings.IndexByte(s.text[keyEnd:], ':') + 1
		s.edit(colon, colon, " "+string(v.AppendFlow(nil)))
		s.edit(tree.NextLine(s.text, colon), s.lineAfter(at.value), "")
	case at.key.Exists():
		if start < end {
			s.edit(len(strings.TrimRight(s.text[:start], " \t\r\n")), end, "")
		}
		s.insertLines(s.lineAfter(at.value), v, at.parent.Indent()+s.style.IndentOf(v.Kind))
	default: // an item starts on the line of its dash, and what followed the old value stays on that line
		s.style.EOL = s.lineEndAt(start)
		first, rest, _ := strings.Cut(string(s.style.AppendBlock(nil, v, at.value.Indent())), s.style.EOL)
		s.edit(start, end, strings.TrimLeft(first, " "))
		s.edit(s.lineAfter(at.value), s.lineAfter(at.value), rest)
	}
}
