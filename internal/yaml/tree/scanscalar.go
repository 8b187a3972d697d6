package tree

import (
	"strings"
	"unicode/utf8"
)

// What a byte means to the scanner, as bits.
const (
	stopsLine   = 1 << iota // a line end, a control character, or the start of a character beyond ASCII
	stopsPlain              // and a tab, a colon or a hash
	stopsFlow               // and the punctuation of flow style
	stopsQuoted             // a quote or a backslash
	indicator               // no plain scalar starts with it, or only before a character that is not blank
	startsWord              // a plain scalar may start with it, whatever follows
)

var classes = func() (table [256]uint8) {
	for c := range table {
		if c < ' ' || c > '~' {
			table[c] = stopsLine | stopsPlain | stopsFlow | stopsQuoted
		}
	}
	table['\t'] &^= stopsLine | stopsQuoted
	for class, members := range map[uint8]string{
		stopsPlain | stopsFlow: ":#", stopsFlow: ",[]{}?", stopsQuoted: `"'\`, indicator: "-?:,[]{}#&*!|>%@` \t\r\n",
	} {
		for _, c := range members {
			table[c] |= class
		}
	}
	for c := range table {
		if table[c]&(indicator|stopsQuoted|stopsLine) == 0 && c != '<' {
			table[c] |= startsWord
		}
	}
	return table
}()

// skipUntil moves to the next ASCII byte of a class, or to the end. It stops and reports false at a character beyond ASCII
// that YAML forbids or takes for a line break.
func (s *scanner) skipUntil(class uint8) bool {
	text, i := s.Text, s.pos
	for {
		for i < len(text) && classes[text[i]]&class == 0 {
			i++
		}
		s.pos = i
		if i >= len(text) || text[i] < utf8.RuneSelf {
			return true
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if size == 1 || isControl(r) || isBreak(r) || r == '\ufeff' {
			return false
		}
		i += size
	}
}

func (s *scanner) skipLine() bool {
	if s.pos = printableEnd(s.Text, s.pos); !s.skipUntil(stopsLine) {
		return false
	}
	if strings.HasPrefix(s.Text[s.pos:], "\r\n") {
		s.pos++
	}
	if s.at(s.pos) != '\n' {
		return false
	}
	s.pos = min(s.pos+1, len(s.Text))
	return true
}

// scalar reads a quoted scalar, or the first line of a plain one.
func (s *scanner) scalar(inFlow bool) bool {
	start, first := s.pos, s.at(s.pos)
	if first == '"' || first == '\'' {
		return s.quoted(first, inFlow)
	}
	if classes[first]&indicator != 0 {
		next := s.at(start + 1)
		if isBlank(next) || first != '-' && (inFlow || first != '?' && first != ':') || inFlow && classes[next]&stopsFlow != 0 {
			return false
		}
	}
	class := uint8(stopsPlain)
	if inFlow {
		class = stopsFlow
	}
	ok := s.plainText(class)
	s.open(plain, start, s.pos)
	if s.Text[start:s.pos] == "<<" {
		s.merges, s.isOdd = true, true
	}
	return ok
}

// continuationLines reads the further lines of plain scalar i, as kubectl writes a long one.
func (s *scanner) continuationLines(i, parent int) bool {
	for s.indent > parent {
		if end := int(s.nodes[i].end); parent < 0 || skipBlanks(s.Text, end) != s.pos || strings.Contains(s.Text[end:s.pos], "\t") || !s.plainText(stopsPlain) {
			return false
		}
		s.nodes[i].kind, s.nodes[i].ref, s.nodes[i].end = String, unread, uint32(s.pos)
		if !s.endLine() {
			return false
		}
	}
	return true
}

// plainText moves to the end of plain text on this line, and reports whether there was any.
func (s *scanner) plainText(class uint8) bool {
	for start := s.pos; ; {
		if !s.skipUntil(class) {
			return false
		}
		c := s.at(s.pos)
		if next := s.at(s.pos + 1); c == ':' && !isBlank(next) && (class == stopsPlain || classes[next]&class == 0) || c == '#' && s.Text[s.pos-1] != ' ' {
			s.pos++
			continue
		}
		for s.pos > start && s.Text[s.pos-1] == ' ' {
			s.pos--
		}
		return s.pos > start
	}
}

// skipWideBreak steps over a line break beyond ASCII. An editor shows none there, and an edit would not see it.
func (s *scanner) skipWideBreak() bool {
	lineBreak, _ := cutBreak(s.Text[s.pos:])
	if len(lineBreak) <= 1 {
		return false
	}
	s.pos += len(lineBreak)
	s.line, s.isOdd = s.pos, true
	return true
}

func (s *scanner) quoted(quote byte, inFlow bool) bool {
	i := s.open(String, s.pos, s.pos)
	for s.pos++; ; s.pos++ {
		for !s.skipUntil(stopsQuoted) {
			if s.nodes[i].ref = unread; inFlow || !s.skipWideBreak() || s.atMarker(s.pos) {
				return false
			}
		}
		switch c := s.at(s.pos); {
		case c == '\\' && quote == '"':
			_, size := unescape(s.Text[s.pos+1:])
			if size == 0 && !s.breakAt(s.pos+1) {
				return false
			}
			s.nodes[i].ref = unread
			s.pos += size
		case c == '\'' && quote == c && s.at(s.pos+1) == c:
			s.nodes[i].ref = unread
			s.pos++
		case c == quote:
			s.pos++
			s.close(i, s.pos)
			return true
		case c == '\n' && !inFlow && s.pos+1 < len(s.Text) && s.blankAt(s.pos+1):
			s.nodes[i].ref = unread
			s.line = s.pos + 1
		case c == '\r' && s.pos+1 < len(s.Text) && s.Text[s.pos+1] == '\n':
		case classes[c]&stopsLine != 0:
			return false
		}
	}
}

// blockHeader reads the line with the "|" or ">". It returns the digit that gives the indentation, or 0.
func (s *scanner) blockHeader() (step int, ok bool) {
	chomps := false
	for s.pos++; ; s.pos++ {
		switch c := s.at(s.pos); {
		case !chomps && (c == '-' || c == '+'):
			chomps = true
		case step == 0 && '1' <= c && c <= '9':
			step = int(c - '0')
		default:
			return step, s.restIsEmpty() && s.skipLine()
		}
	}
}

func (s *scanner) blockScalar(parent int) bool {
	i := s.open(String, s.pos, s.pos)
	last := s.pos // an offset in the last line that has text
	step, ok := s.blockHeader()
	if !ok || parent < 0 {
		return false
	}
	indent, isKnown := parent+max(step, 1), step > 0
	for s.pos < len(s.Text) {
		line := s.pos
		s.skipSpaces()
		spaces := s.pos - line
		if !isKnown { // it is that of the first text, or of a longer blank line before it
			indent = max(indent, spaces)
		}
		if s.at(s.pos) == '\t' && (!isKnown || spaces < indent) {
			return false
		}
		if lineBreak, rest := cutBreak(s.Text[s.pos:]); lineBreak == "" && rest != "" {
			if spaces < indent {
				s.pos = line
				break
			}
			if lineBreak, rest = cutBreak(strings.TrimLeft(rest, " \t")); lineBreak == "" && rest != "" {
				last = s.pos
			}
			isKnown = true
		}
		if !s.skipLine() && !s.skipWideBreak() {
			return false
		}
	}
	s.nodes[i].ref = int32(unread - indent)
	s.close(i, blockEnd(s.Text, last))
	return s.nextLine()
}
