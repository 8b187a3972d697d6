package edit

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/yaml/tree"
)

// styleOf learns a document's layout from the mappings on the way to the first change, and from its first list.
func styleOf(root tree.Node, p *Patch) tree.Style {
	style := tree.DefaultStyle
	near := root
	for n := root; len(p.kids) > 0 && isBlock(n); {
		// Of the changes, follow the one into spec: the others only take state away.
		i := max(slices.IndexFunc(p.kids, func(kid *Patch) bool { return kid.key == "spec" }), 0)
		p = p.kids[i]
		inner := n.Get(p.key)
		if p.index >= 0 {
			inner = n.Index(p.index)
		} else if isBlock(inner) && inner.Kind() == tree.Map && n.Contains(inner) {
			style.Step = max(inner.Indent()-n.Indent(), 1)
		}
		if n = inner; isBlock(n.Get("containers")) {
			near = n
			break
		}
	}
	style.ListPad = style.Step
	mapping, list := near, near.Get("containers")
	if !isBlock(list) || !near.Contains(list) {
		mapping, list = firstList(root)
	}
	if list.Kind() == tree.List {
		style.ListPad = max(list.Indent()-mapping.Indent(), 0)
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
		if mapping, list = firstList(child); list.Exists() {
			break
		}
	}
	return mapping, list
}

// lineAfter returns the start of the line that follows a node.
func (s *splicer) lineAfter(n tree.Node) int {
	_, end := n.Range()
	return tree.NextLine(s.text, end)
}

func (s *splicer) insertLines(offset int, v tree.Value, indent int) {
	s.style.EOL = s.lineEndAt(offset)
	s.buffer = s.style.AppendBlock(s.buffer[:0], v, indent)
	if string(s.buffer) != s.last {
		s.last = string(s.buffer)
	}
	s.edit(offset, offset, s.last)
}

func (s *splicer) blockList(n tree.Node, p *Patch) {
	slots, patches, added := s.slots(n, p)
	for i, at := range slots {
		switch kid := patches[i]; {
		case kid == nil:
		case kid.drop:
			s.gone = append(s.gone, at.value)
			s.edit(n.ItemLine(at.value), s.lineAfter(at.value), "")
		default:
			if start, end := n.CommentRange(at.value); kid.comment != "" && end > 0 {
				s.edit(start, end, kid.comment)
			}
			s.visit(at, kid)
		}
	}
	if len(added) > 0 {
		s.insertLines(s.lineAfter(n), tree.ListOf(added...), n.Indent())
	}
}

func (s *splicer) blockMap(n tree.Node, p *Patch) {
	slots, patches, added := s.slots(n, p)
	gaps := make([]int, 0, 4)
	for _, entry := range added {
		gaps = append(gaps, s.gapFor(entry.Key, slots))
	}
	for gap := 0; gap <= len(slots); gap++ {
		for i := range added {
			if gaps[i] == gap {
				s.insertLines(s.gapOffset(slots, gap), tree.MapOf(added[i:i+1]...), n.Indent())
			}
		}
		switch {
		case gap == len(slots) || patches[gap] == nil:
		case patches[gap].drop:
			s.dropEntry(slots, gap, patches[gap])
		default:
			s.visit(slots[gap], patches[gap])
		}
	}
}

// gapFor says before which entry a new key goes: the first that sorts after it. The place then does not depend on
// which keys an earlier compile added, so recompiling gives the bytes that compiling afresh would.
func (s *splicer) gapFor(key string, slots []slot) int {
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

// gapOffset returns where to insert before an entry. Comments above the entry stay with it.
func (s *splicer) gapOffset(slots []slot, gap int) int {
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

func (s *splicer) dropEntry(slots []slot, i int, p *Patch) {
	at := slots[i]
	line := s.keyLine(at)
	s.gone = append(s.gone, at.value)
	switch indent := at.parent.Indent(); {
	case s.sharesLine(at) && i+1 < len(slots):
		s.edit(line+indent-1, s.lineAfter(at.value)-len(s.lineEndAt(s.lineAfter(at.value))), "") // the dash keeps its line
	case p.emptied && isBlock(at.value):
		// Only the key's line goes here, and then what is within, so that the user's comments stay.
		_, keyEnd := at.key.Range()
		if hash := strings.IndexByte(s.text[keyEnd:tree.LineEnd(s.text, keyEnd)], '#'); hash >= 0 {
			s.edit(line+indent, keyEnd+hash, "")
		} else {
			s.edit(line, tree.NextLine(s.text, keyEnd), "")
		}
		s.visit(at, p)
	default:
		s.edit(line, s.lineAfter(at.value), "")
	}
}

// replace writes a new value in place of an alias, a null or an empty collection, or an empty one in place of a full one.
func (s *splicer) replace(at slot, v tree.Value) {
	start, end := at.value.Range()
	s.gone = append(s.gone, at.value)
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
		s.insertLines(s.lineAfter(at.value), v, at.parent.Indent()+s.style.Inset(v.Kind))
	default: // an item starts on the line of its dash, and the rest of that line ends its first
		s.style.EOL = s.lineEndAt(start)
		first, rest, _ := strings.Cut(string(s.style.AppendBlock(nil, v, at.value.Indent())), s.style.EOL)
		s.edit(start, end, strings.TrimLeft(first, " "))
		s.edit(s.lineAfter(at.value), s.lineAfter(at.value), rest)
	}
}
