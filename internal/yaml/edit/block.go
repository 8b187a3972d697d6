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
		mapping, list = firstList(root.Doc().Whole().Root())
	}
	if list.Kind() == tree.List {
		style.ListIndent = max(list.Indent()-mapping.Indent(), 0)
		if item := list.Index(0); isBlock(item) {
			dash, _ := list.Range()
			if start, _ := item.Range(); !strings.Contains(list.Doc().Text[dash:start], "\n") {
				style.Dash = max(start-dash, 2)
			}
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
	s.edit(offset, offset, s.lines(offset, v, indent))
}

// lines writes a collection in block style, for the given place.
func (s *splicer) lines(offset int, v tree.Value, indent int) string {
	last := &v
	for len(last.Items) > 0 {
		last = &last.Items[len(last.Items)-1]
	}
	// A block scalar at the end could take in the comment that follows, or lose its line end to the end of the file.
	s.style.EOL, s.style.Quoted = s.lineEndAt(offset), strings.Contains(last.Text, "\n")
	return s.writer.write(v, s.style, indent)
}

func (s *splicer) blockList(n tree.Node, p *Patch) {
	slots, added := s.slots(n, p)
	for _, at := range slots {
		if at.dropped() {
			s.drop(at)
		} else if at.patch != nil {
			s.replaceComment(at)
			s.visit(at)
		}
	}
	if len(added) > 0 {
		s.insertLines(s.lineAfter(n), tree.ListOf(added...), n.Indent())
	}
}

func (s *splicer) replaceComment(item slot) {
	if item.patch.comment == nil {
		return
	}
	for comment := range s.doc.Comments(item.parent.ItemText(item.value)) {
		if i := strings.Index(comment.Text(), item.patch.comment.old); i >= 0 {
			start := comment.Start + i - s.doc.Span(0, 0).Start
			s.edit(start, start+len(item.patch.comment.old), item.patch.comment.text)
			return
		}
	}
}

func (s *splicer) blockMap(n tree.Node, p *Patch) {
	if len(p.children) == 1 && !p.children[0].drop && s.doc.PlainBlock { // most only lie on the way to a change
		if key, value := n.Entry(p.children[0].key); key.Exists() {
			s.visit(slot{n, key, value, p.children[0]})
			return
		}
	}
	slots, added := s.slots(n, p)
	s.noteInherited(slots, added)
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
			s.drop(slots[gap])
		default:
			s.visit(slots[gap])
		}
	}
}

// insertionIndex says before which entry a new key goes: the first that sorts after it. The place then does not depend on
// which keys an earlier compile added, so it is where compiling afresh would put it.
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

// sharesLine reports whether an entry or an item follows a dash, as the first within an item does.
func (s *splicer) sharesLine(at slot) bool {
	line, _ := s.extent(at)
	return s.skipSpaces(line) < line+at.parent.Indent()
}

func (s *splicer) keyLine(at slot) int {
	start, _ := at.key.Range()
	return tree.LineStart(s.text, start)
}

// insertionOffset returns where to insert before an entry. Comments above the entry stay with it.
func (s *splicer) insertionOffset(slots []slot, gap int) int {
	if gap > 0 {
		return s.afterDirectives(s.lineAfter(slots[gap-1].value), slots[0].parent.Indent())
	}
	offset := s.keyLine(slots[0])
	for offset > 0 {
		above := tree.LineStart(s.text, offset-1)
		if tree.SkipSpace(s.text[:offset], above) < offset || strings.Contains(s.text[above:offset], Directive) {
			break
		}
		offset = above
	}
	return offset
}

// Directive is in a comment that speaks of the mapping it stands in, by its indentation.
const Directive = "sclc:pods"

// afterDirectives moves an offset past the directives that follow it and are indented further than a mapping.
// They speak of what is above them, and must stay there.
func (s *splicer) afterDirectives(offset, indent int) int {
	for line := offset; line < len(s.text); line = tree.NextLine(s.text, line) {
		start := s.skipSpaces(line)
		text := s.text[start:tree.LineEnd(s.text, start)]
		if text != "" && text[0] != '#' {
			break
		}
		if start-line > indent && strings.Contains(text, Directive) {
			offset = tree.NextLine(s.text, line)
		}
	}
	return offset
}

func (s *splicer) drop(at slot) {
	line, end := s.extent(at)
	column := line + at.parent.Indent()
	switch dash := line + len(strings.TrimRight(s.text[line:column], " ")); {
	case !at.patch.emptied && s.sharesLine(at):
		s.edit(dash, end, s.lineEndAt(end)) // the dash keeps its line
	case !at.patch.emptied:
		s.edit(line, end, "")
	case s.sharesLine(at) || !isBlock(at.value):
		s.rewrite(at, dash, "", "")
	default:
		// The key's line and each thing under it are removed one by one, so that the user's comments keep their places.
		_, keyEnd := at.key.Range()
		if hash := strings.IndexByte(s.text[keyEnd:tree.LineEnd(s.text, keyEnd)], '#'); hash >= 0 {
			s.edit(column, keyEnd+hash, "")
		} else {
			s.edit(line, tree.NextLine(s.text, keyEnd), "")
		}
		if n := at.value; n.Kind() == tree.List {
			s.blockList(n, at.patch)
		} else {
			s.blockMap(n, at.patch)
		}
	}
}

// replace writes a new value in place of an alias, a null or an empty collection, or an empty one in place of a full one.
func (s *splicer) replace(at slot, v tree.Value) {
	if !at.parent.Exists() || at.parent.IsFlow() {
		s.replaceInline(at, v)
		return
	}
	start, end := at.value.Range()
	from, indent := s.afterIndicator(at), at.parent.Indent()
	// The old value is one word on the line of its key or its dash, with no tag that would stick to the new one.
	simple := !isBlock(at.value) && !strings.ContainsAny(s.text[from:end], "\n!")
	switch {
	case len(v.Items) == 0 && simple:
		s.replaceInline(at, v)
	case len(v.Items) == 0:
		s.rewrite(at, from, " "+string(v.AppendFlow(nil)), "")
	case !at.key.Exists() && !s.hasDirectives: // an item starts on the line of its dash, unless a directive may be there
		first, rest, _ := strings.Cut(s.lines(from, v, indent+s.style.Dash), s.lineEndAt(from))
		s.rewrite(at, from, first[indent+1:], rest)
	default:
		if !simple {
			s.rewrite(at, from, "", "")
		} else if start < end {
			s.edit(len(strings.TrimRight(s.text[:start], " \t")), end, "")
		}
		s.insertLines(s.afterDirectives(s.lineAfter(at.value), indent), v, indent+s.style.IndentOf(v.Kind))
	}
}

// replaceRoot writes a block in place of a document's {}, or {} in place of all of its keys. The user's comments stay.
func (s *splicer) replaceRoot(at slot, v tree.Value) {
	start, end := at.value.Range()
	switch indent := start - tree.LineStart(s.text, start); {
	case len(v.Items) == 0:
		eol := s.lineEndAt(start)
		s.edit(start, s.lineAfter(at.value), "{}"+eol+remarkLines(s.remarks(at, start, s.lineAfter(at.value)), indent, eol))
	case !s.startsLine(start):
		s.replaceInline(at, v)
	case s.skipSpaces(end) == tree.LineEnd(s.text, end):
		s.edit(start-indent, s.lineAfter(at.value), s.lines(start, v, indent))
	default: // a comment follows, which gets the line to itself
		s.edit(start, s.skipSpaces(end), "")
		s.insertLines(s.lineAfter(at.value), v, indent)
	}
}

// afterIndicator returns the offset after the colon or the dash before a value.
func (s *splicer) afterIndicator(at slot) int {
	if !at.key.Exists() {
		return at.parent.ItemLine(at.value) + at.parent.Indent() + 1
	}
	_, keyEnd := at.key.Range()
	start, _ := at.value.Range()
	return min(tree.SkipSpace(s.text, keyEnd)+1, max(start, keyEnd)) // an explicit key may have no colon
}
