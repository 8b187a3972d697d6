package tree

import "strings"

// scanner reads plain block YAML in one pass, with no allocation: it notes where each node is, and leaves
// values to be read when they are asked for. It knows a subset of YAML and gives up on all else, errors included,
// so yaml.v3 stays the judge of what is valid. On what it accepts, it builds the very tree that readYAML does.
//
// It gives up on anchors, aliases, merge keys, tags, explicit keys, directives, tabs between tokens, and
// flow collections that run over a line.
type scanner struct {
	*Doc
	pos    int
	line   int // where the current line starts
	indent int // of the token at pos, if it is the first on its line; -1 at the end
	depth  int
}

// scan reports whether it was sure of the document, and where it stopped.
func (d *Doc) scan() (stop int, sure bool) {
	s := scanner{Doc: d}
	sure = s.document()
	return min(s.pos, len(d.Text)), sure
}

func (s *scanner) document() bool {
	if strings.HasPrefix(s.Text, "---") && s.blankAt(3) {
		if s.pos = 3; !s.endLine() {
			return false
		}
	} else if !s.nextLine() {
		return false
	}
	return s.indent < 0 || s.block(-1) && s.indent < 0 && (s.nodes[0].kind == Map || s.nodes[0].kind == List)
}

// at returns the byte at an offset. The end of the text reads as a line end.
func (s *scanner) at(i int) byte {
	if i < len(s.Text) {
		return s.Text[i]
	}
	return '\n'
}

func (s *scanner) breakAt(i int) bool { c := s.at(i); return c == '\n' || c == '\r' }
func (s *scanner) blankAt(i int) bool { return s.at(i) == ' ' || s.breakAt(i) }
func (s *scanner) atDash() bool       { return s.at(s.pos) == '-' && s.blankAt(s.pos+1) }

func (s *scanner) skipSpaces() {
	text, i := s.Text, s.pos
	for i < len(text) && text[i] == ' ' {
		i++
	}
	s.pos = i
}

// nextLine moves from the start of a line to the next token.
func (s *scanner) nextLine() bool {
	for {
		s.line = s.pos
		if s.skipSpaces(); s.pos >= len(s.Text) {
			s.indent = -1
			return true
		}
		if c := s.Text[s.pos]; c != '#' && c != '\n' && c != '\r' {
			s.indent = s.pos - s.line
			return s.indent > 0 || !strings.HasPrefix(s.Text[s.pos:], "---") && !strings.HasPrefix(s.Text[s.pos:], "...")
		}
		if !s.skipLine() {
			return false
		}
	}
}

// endLine moves to the next token, if nothing but a comment is left on this line.
func (s *scanner) endLine() bool {
	if s.at(s.pos) == '\n' {
		s.pos++
		return s.nextLine()
	}
	return s.restIsEmpty() && s.skipLine() && s.nextLine()
}

func (s *scanner) restIsEmpty() bool {
	s.skipSpaces()
	return s.breakAt(s.pos) || s.Text[s.pos] == '#' && s.Text[s.pos-1] == ' '
}

// block reads the node at pos, which may be a collection since it starts a line or follows a dash.
func (s *scanner) block(parent int) bool {
	const deepest = 64
	if s.depth++; s.depth > deepest {
		return false
	}
	ok := false
	switch start, first := s.pos, len(s.nodes); {
	case s.atDash():
		ok = s.list()
	case s.open(Map, start, start) == first && s.key():
		ok = s.mapping(first, start-s.line)
	default:
		s.pos, s.nodes = start, s.nodes[:first]
		ok = s.inline(parent)
	}
	s.depth--
	return ok
}

// finish closes a block collection, which ends where the last thing in it does.
func (s *scanner) finish(i, last, indent int) bool {
	s.close(i, int(s.nodes[last].end))
	return s.indent <= indent
}

// key reads a scalar and its colon.
func (s *scanner) key() bool {
	const longest = 1000 // YAML lets an implicit key run to 1024 characters
	start, line := s.pos, s.line
	if !s.scalar(false) || s.line != line {
		s.line = line
		return false
	}
	s.skipSpaces()
	s.pos++
	return s.at(s.pos-1) == ':' && s.blankAt(s.pos) && s.pos-start < longest
}

// mapping goes on after the first key.
func (s *scanner) mapping(i, indent int) bool {
	for {
		value := len(s.nodes)
		if !s.value(indent, true) {
			return false
		}
		if s.indent != indent {
			return s.finish(i, value, indent)
		}
		if !s.key() {
			return false
		}
	}
}

func (s *scanner) list() bool {
	i, indent := s.open(List, s.pos, s.pos), s.pos-s.line
	for {
		item := len(s.nodes)
		if s.pos++; !s.value(indent, false) {
			return false
		}
		if s.indent != indent || !s.atDash() {
			return s.finish(i, item, indent)
		}
	}
}

// value reads what follows a key's colon or an item's dash.
func (s *scanner) value(indent int, ofKey bool) bool {
	after := s.pos
	switch {
	case !s.restIsEmpty():
		if ofKey {
			return s.inline(indent)
		}
		return s.block(indent)
	case !s.endLine():
		return false
	case s.indent > indent, ofKey && s.indent == indent && s.atDash():
		return s.block(indent)
	}
	s.open(plain, after, after)
	return true
}

// inline reads a value that is no block collection, and moves to the next token.
func (s *scanner) inline(parent int) bool {
	switch s.Text[s.pos] {
	case '|', '>':
		return s.blockScalar(parent) && s.indent <= parent
	default:
		i := len(s.nodes)
		return s.flowNode(false) && s.endLine() && (s.indent <= parent || s.nodes[i].kind == plain && s.fold(i, parent))
	}
}

func (s *scanner) flowNode(inFlow bool) bool {
	kind, closer := List, byte(']')
	switch s.at(s.pos) {
	case '{':
		kind, closer = Map, '}'
	case '[':
	default:
		return s.scalar(inFlow)
	}
	const deepest = 128
	i := s.open(kind, s.pos, s.pos)
	s.nodes[i].flow = true
	s.pos++
	s.depth++
	for s.skipSpaces(); s.at(s.pos) != closer; s.skipSpaces() {
		if len(s.nodes) > i+1 && !s.skip(',') || s.depth > deepest || kind == Map && !s.flowKey() || !s.flowNode(true) {
			return false
		}
	}
	s.pos++
	s.depth--
	s.close(i, s.pos)
	return true
}

func (s *scanner) flowKey() bool {
	start := s.pos
	return s.scalar(true) && s.at(s.pos+1) == ' ' && s.pos-start < 1000 && s.skip(':')
}

// skip steps over a character and the spaces after it, if it is there.
func (s *scanner) skip(c byte) bool {
	if s.at(s.pos) != c {
		return false
	}
	s.pos++
	s.skipSpaces()
	return true
}
