package tree

import (
	"strings"

	"github.com/sclc/sclc/internal/base/limit"
)

// scanner reads plain block YAML in one pass, with no allocation: it notes where each node is, and leaves
// values to be read when they are asked for. It knows a subset of YAML and gives up on all else, errors included,
// so yaml.v3 alone decides what is valid. On what it accepts, it builds the same tree that readYAML does.
//
// It takes all that kubectl prints. It gives up on anchors, aliases, tags, directives, tabs between tokens, and
// flow collections that run over a line.
type scanner struct {
	*Doc
	pos     int
	line    int // where the current line starts
	indent  int // of the token at pos, if it is the first on its line; -1 at the end
	depth   int
	outline *outline // if only that is wanted
	isOdd   bool     // it has met something that an edit must take care around
}

// scan returns where the scanner stopped, and whether it accepted the document.
func (d *Doc) scan() (stop int, ok bool) {
	s := scanner{Doc: d, depth: d.outerDepth()}
	return s.document()
}

func (s *scanner) document() (stop int, ok bool) {
	if strings.HasPrefix(s.Text, "---") && s.blankAt(3) {
		s.pos = 3
		ok = s.endLine()
	} else {
		ok = s.nextLine()
	}
	if ok && s.indent >= 0 {
		ok = s.block(-1) && s.indent < 0 && (s.nodes[0].kind == Map || s.nodes[0].kind == List)
	}
	s.PlainBlock = ok && !s.isOdd
	return min(s.pos, len(s.Text)), ok
}

const maxKeyBytes = 1000 // YAML lets an implicit key run to 1024 characters

// at returns the byte at an offset. The end of the text reads as a line end.
func (s *scanner) at(i int) byte {
	if text := s.Text; uint(i) < uint(len(text)) {
		return text[i]
	}
	return '\n'
}

func (s *scanner) breakAt(i int) bool { c := s.at(i); return c == '\n' || c == '\r' }
func (s *scanner) blankAt(i int) bool { c := s.at(i); return c == ' ' || c == '\n' || c == '\r' }

// atSign reports whether the token at pos is one such as the dash of an item.
func (s *scanner) atSign(c byte) bool { return s.at(s.pos) == c && s.blankAt(s.pos+1) }

func (s *scanner) skipSpaces() { s.pos = spacesEnd(s.Text, s.pos) }

// nextLine moves from the start of a line to the next token.
func (s *scanner) nextLine() bool {
	for text := s.Text; ; {
		line := s.pos
		i := spacesEnd(text, line)
		s.line, s.pos, s.indent = line, i, i-line
		if i >= len(text) {
			s.indent = -1
			return true
		}
		if c := text[i]; c > '#' || c != '#' && c != '\n' && c != '\r' {
			return i > line || c > '.' || !s.atMarker(i)
		}
		if !s.skipLine() {
			return false
		}
	}
}

func (s *scanner) atMarker(i int) bool {
	return strings.HasPrefix(s.Text[i:], "---") || strings.HasPrefix(s.Text[i:], "...")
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
	start, indent := s.pos, s.pos-s.line
	i := s.open(Map, start, start)
	if s.atSign('-') {
		s.nodes[i].kind = List
		return s.list(i, indent)
	}
	if s.key() {
		return s.mapping(i, indent, false)
	}
	if s.pos, s.nodes = start, s.nodes[:i+1]; s.atSign('?') {
		return s.mapping(i, indent, true)
	}
	s.nodes = s.nodes[:i] // no mapping after all: backtrack
	return s.inline(parent)
}

// closeBlock closes a block collection, which ends where the last thing in it does.
func (s *scanner) closeBlock(i, last, indent int) bool {
	s.depth--
	s.close(i, int(s.nodes[last].end))
	return s.indent <= indent
}

// key and value first try for a word of visible ASCII, since most are no more than that.
func (s *scanner) key() bool {
	text, start, line := s.Text, s.pos, s.line
	if end := wordEnd(text, start); end+1 < len(text) && text[end] == ':' && (text[end+1] == ' ' || text[end+1] == '\n') &&
		classes[text[start]]&startsWord != 0 && end-start < maxKeyBytes {
		s.open(plain, start, end)
		s.pos = end + 1
		return true
	}
	if !s.scalar(false) || s.line != line {
		s.line = line
		return false
	}
	s.skipSpaces()
	s.pos++
	return s.at(s.pos-1) == ':' && s.blankAt(s.pos) && s.pos-start < maxKeyBytes
}

// explicitKey reads from a "?" to the colon on a later line, as kubectl writes a long key.
func (s *scanner) explicitKey(indent int) bool {
	s.pos++
	s.isOdd = true
	if s.restIsEmpty() || !s.inline(indent) || s.indent != indent || !s.atSign(':') {
		return false
	}
	s.pos++
	return !s.restIsEmpty()
}

// mapping reads the rest of mapping i, whose first key has been read unless it is explicit.
func (s *scanner) mapping(i, indent int, isExplicit bool) bool {
	for s.depth++; s.depth <= limit.YAMLNesting; {
		if isExplicit && !s.explicitKey(indent) {
			return false
		}
		value := len(s.nodes)
		if !s.value(indent, !isExplicit) {
			return false
		}
		if s.indent != indent {
			return s.closeBlock(i, value, indent)
		}
		if isExplicit = s.atSign('?'); !isExplicit && !s.key() {
			return false
		}
	}
	return false
}

func (s *scanner) list(i, indent int) bool {
	if s.outline != nil && s.outline.isItems(i, s.depth) {
		return spacesEnd(s.Text, s.line) == s.pos && s.skipItems(i, indent)
	}
	for s.depth++; s.depth <= limit.YAMLNesting; {
		item := len(s.nodes)
		s.pos++
		if !s.value(indent, false) {
			return false
		}
		if s.indent != indent || !s.atSign('-') {
			return s.closeBlock(i, item, indent)
		}
	}
	return false
}

// value reads what follows a key's colon or an item's dash.
func (s *scanner) value(indent int, ofKey bool) bool {
	text, after := s.Text, s.pos
	if after+1 < len(text) && text[after] == ' ' && classes[text[after+1]]&startsWord != 0 {
		if end := wordEnd(text, after+1); end < len(text) && text[end] == '\n' {
			i := s.open(plain, after+1, end)
			if next := spacesEnd(text, end+1); next < len(text) && text[next] > '.' && next-(end+1) <= indent { // as nextLine would find
				s.line, s.pos, s.indent = end+1, next, next-(end+1)
				return true
			}
			s.pos = end + 1
			return s.nextLine() && (s.indent <= indent || s.continuationLines(i, indent))
		}
	}
	switch {
	case s.at(after) == '\n':
		s.pos = min(after+1, len(s.Text))
	case s.restIsEmpty():
		if !s.skipLine() {
			return false
		}
	case ofKey:
		return s.inline(indent)
	default:
		return s.block(indent)
	}
	if !s.nextLine() {
		return false
	}
	if s.indent > indent || ofKey && s.indent == indent && s.atSign('-') {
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
	if s.depth++; s.depth > limit.YAMLNesting {
		return false
	}
	for s.skipSpaces(); s.at(s.pos) != closer; s.skipSpaces() {
		if len(s.nodes) > i+1 && !s.skip(',') || kind == Map && !s.flowKey() || !s.flowNode(true) {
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
