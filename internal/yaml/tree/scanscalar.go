package tree

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// unread is the ref of a scalar whose value is decoded by yaml.v3, on demand.
const unread = -1

// What a byte means to the scanner, as bits.
const (
	stopsLine   = 1 << iota // a line end, a control character, or the start of a character beyond ASCII
	stopsPlain              // and a tab, a colon or a hash
	stopsFlow               // and the punctuation of flow style
	stopsQuoted             // a quote or a backslash
	indicator               // no plain scalar starts with it, or none that the scanner knows
)

var classes = func() (table [256]uint8) {
	for c := range table {
		if c < ' ' || c > '~' {
			table[c] = stopsLine | stopsPlain | stopsFlow | stopsQuoted
		}
	}
	table['\t'] &^= stopsLine | stopsQuoted
	for class, members := range map[uint8]string{
		stopsPlain | stopsFlow: ":#", stopsFlow: ",[]{}?", stopsQuoted: `"'\`, indicator: "?:,[]{}#&*!|>%@`< \t\r\n",
	} {
		for _, c := range members {
			table[c] |= class
		}
	}
	return table
}()

// skipUntil moves to the next ASCII byte of a class, or to the end. It reports false at a character beyond ASCII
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
	if !s.skipUntil(stopsLine) {
		return false
	}
	if strings.HasPrefix(s.Text[s.pos:], "\r\n") {
		s.pos++
	}
	s.pos++
	return s.at(s.pos-1) == '\n'
}

// scalar reads a quoted scalar, or the first line of a plain one.
func (s *scanner) scalar(inFlow bool) bool {
	start, first := s.pos, s.at(s.pos)
	if first == '"' || first == '\'' {
		return s.quoted(first, inFlow)
	}
	if classes[first]&indicator != 0 || first == '-' && (s.blankAt(start+1) || inFlow && classes[s.at(start+1)]&stopsFlow != 0) {
		return false
	}
	class := uint8(stopsPlain)
	if inFlow {
		class = stopsFlow
	}
	ok := s.plainText(class)
	s.open(plain, start, s.pos)
	return ok
}

// continuationLines reads the further lines of plain scalar i, as kubectl writes a long one.
func (s *scanner) continuationLines(i, parent int) bool {
	for s.indent > parent {
		if end := int(s.nodes[i].end); parent < 0 || skipBlanks(s.Text, end) != s.pos || strings.Contains(s.Text[end:s.pos], "\t") || !s.plainText(stopsPlain) {
			return false
		}
		s.nodes[i].kind, s.nodes[i].ref, s.nodes[i].end = String, unread, int32(s.pos)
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
		if c == ':' && !s.blankAt(s.pos+1) && classes[s.at(s.pos+1)]&class&^stopsLine == 0 || c == '#' && s.Text[s.pos-1] != ' ' {
			s.pos++
			continue
		}
		for s.pos > start && s.Text[s.pos-1] == ' ' {
			s.pos--
		}
		return s.pos > start
	}
}

func (s *scanner) quoted(quote byte, inFlow bool) bool {
	i := s.open(String, s.pos, s.pos)
	s.pos++
	for ; s.skipUntil(stopsQuoted); s.pos++ {
		switch c := s.at(s.pos); {
		case c == '\\' && quote == '"':
			s.nodes[i].ref = unread
			if !s.escape() {
				return false
			}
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
		case c == '\r' && s.pos < len(s.Text) && s.at(s.pos+1) == '\n':
		case classes[c]&stopsLine != 0:
			return false
		}
	}
	return false
}

// escape moves from a backslash to the last character of its escape.
func (s *scanner) escape() bool {
	if s.breakAt(s.pos + 1) {
		return true
	}
	s.pos++
	if s.at(s.pos) != 'u' {
		return strings.IndexByte(`"\nrt `, s.at(s.pos)) >= 0
	}
	r, err := strconv.ParseUint(s.Text[s.pos+1:min(s.pos+5, len(s.Text))], 16, 16)
	s.pos += 4
	return err == nil && s.pos < len(s.Text) && utf8.ValidRune(rune(r))
}

// blockScalar reads a "|" or ">" scalar whose first line of text sets its indentation.
func (s *scanner) blockScalar(parent int) bool {
	i := s.open(String, s.pos, s.pos)
	s.pos++
	if s.at(s.pos) == '-' || s.at(s.pos) == '+' {
		s.pos++
	}
	last, indent := s.pos, 0 // last is an offset in the last line that has text
	if parent < 0 || !s.restIsEmpty() || !s.skipLine() {
		return false
	}
	for s.pos < len(s.Text) {
		line := s.pos
		s.skipSpaces()
		spaces, blank := s.pos-line, s.breakAt(s.pos)
		if indent == 0 && (blank && spaces > 0 || s.at(s.pos) == '\t') {
			return false
		}
		if !blank && spaces < max(indent, parent+1) {
			s.pos = line
			break
		}
		if !blank {
			last = s.pos
			indent = cmp.Or(indent, spaces)
		}
		if !s.skipLine() {
			return false
		}
	}
	s.nodes[i].ref = unread
	s.close(i, blockEnd(s.Text, last))
	return s.nextLine()
}
