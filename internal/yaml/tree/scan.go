package tree

import "strings"

// scanner reads plain block YAML in one pass, with no allocation: it notes where each node is, and leaves
// values to be read when they are asked for. It knows a subset of YAML and gives up on all else, errors included,
// so yaml.v3 alone decides what is valid. On what it accepts, it builds the same tree that readYAML does.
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

// scan returns where the scanner stopped, and whether it accepted the document.
func (d *Doc) scan() (stop int, ok bool) {
	s := scanner{Doc: d}
	if strings.HasPrefix(s.Text, "---") && s.blankAt(3) {
		s.pos = 3
		ok = s.endLine()
	} else {
		ok = s.nextLine()
	}
	if ok && s.indent >= 0 {
		ok = s.block(-1) && s.indent < 0 && (s.nodes[0].kind == Map || s.nodes[0].kind == List)
	}
	return min(s.pos, len(d.Text)), ok
}

const (
	maxBlockDepth = 64
	maxFlowDepth  = 128
	maxKeyBytes   = 1000 // YAML lets an implicit key run to 1024 characters
)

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
		s.skipSpaces()
		if s.pos >= len(s.Text) {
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
	return s.restIsEmpty() && s.skipLine() && s.nextLine()
}

func (s *scanner) restIsEmpty() bool {
	s.skipSpaces()
	return s.breakAt(s.pos) || s.Text[s.pos] == '#' && s.Text[s.pos-1] == ' '
}

// block reads the node at pos, which may be a collection since it starts a line or follows a dash.
func (s *scanner) block(parent int) bool {
	s.depth++
	defer func() { s.depth-- }()
	if s.depth > maxBlockDepth {
		return false
	}
	if s.atDash() {
		return s.list()
	}
	start := s.pos
	i := s.open(Map, start, start)
	if s.key() {
		return s.mapping(i, start-s.line)
	}
	s.pos, s.nodes = start, s.nodes[:i] // no mapping after all: backtrack
	return s.inline(parent)
}

// closeBlock closes a block collection, which ends where the last thing in it does.
func (s *scanner) closeBlock(i, last, indent int) bool {
	s.close(i, int(s.nodes[last].end))
	return s.indent <= indent
}

func (s *scanner) key() bool {
	start, line := s.pos, s.line
	if !s.scalar(false) || s.line != line {
		s.line = line
		return false
	}
	s.skipSpaces()
	s.pos++
	return s.at(s.pos-1) == ':' && s.blankAt(s.pos) && s.pos-start < maxKeyBytes
}

// mapping reads the rest of mapping i, whose first key has been read.
func (s *scanner) mapping(i, indent int) bool {
	for {
		value := len(s.nodes)
		if !s.value(indent, true) {
			return false
		}
		if s.indent != indent {
			return s.closeBlock(i, value, indent)
		}
		if !s.key() {
			return false
		}
	}
}

func (s *scanner) list() bool {
	i := s.open(List, s.pos, s.pos)
	indent := s.pos - s.line
	for {
		item := len(s.nodes)
		s.pos++
		if !s.value(indent, false) {
			return false
		}
		if s.indent != indent || !s.atDash() {
			return s.closeBlock(i, item, indent)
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
	if c := s.Text[s.pos]; c == '|' || c == '>' {
		return s.blockScalar(parent) && s.indent <= parent
	}
	i := len(s.nodes)
	return s.flowNode(false) && s.endLine() && (s.indent <= parent || s.nodes[i].kind == plain && s.continuationLines(i, parent))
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
	i := s.open(kind, s.pos, s.pos)
	s.nodes[i].flow = true
	s.pos++
	s.depth++
	for s.skipSpaces(); s.at(s.pos) != closer; s.skipSpaces() {
		if len(s.nodes) > i+1 && !s.skip(',') || s.depth > maxFlowDepth || kind == Map && !s.flowKey() || !s.flowNode(true) {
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
	return s.scalar(true) && s.at(s.pos+1) == ' ' && s.pos-start < maxKeyBytes && s.skip(':')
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
