package tree

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"
)

// unread is the ref of a scalar whose value differs from its text, and is decoded when it is asked for.
// The ref of a block scalar is less by the indentation of its text.
const unread = -1

func (d *Doc) value(i int32) string {
	n := &d.nodes[i]
	switch text := d.Text[n.start:n.end]; {
	case n.ref > 0:
		return d.values[n.ref-1]
	case d.JSON:
		var value string
		_ = json.Unmarshal([]byte(text), &value) // the reader has found it valid
		return value
	case n.ref < unread:
		return blockValue(d.Text[n.start:], int(unread-n.ref))
	case text[0] == '"' || text[0] == '\'':
		return flowValue(text[1:len(text)-1], text[0])
	default:
		return flowValue(text, 0)
	}
}

// cutBreak returns the line break that a text starts with, as it goes into a value, and the rest.
// YAML 1.1 has two beyond ASCII that kubectl prints as they are.
func cutBreak(text string) (lineBreak, rest string) {
	switch {
	case strings.HasPrefix(text, "\n"):
		return "\n", text[1:]
	case strings.HasPrefix(text, "\r\n"):
		return "\n", text[2:]
	case strings.HasPrefix(text, "\u2028"), strings.HasPrefix(text, "\u2029"):
		return text[:3], text[3:]
	}
	return "", text
}

// flowValue decodes the text between two quotes, or with no quote that of a plain scalar.
func flowValue(text string, quote byte) string {
	var value strings.Builder
	value.Grow(len(text))
	for text != "" {
		afterBlanks := strings.TrimLeft(text, " \t")
		switch lineBreak, rest := cutBreak(afterBlanks); {
		case lineBreak != "":
			var more string
			if more, text = cutBlankLines(rest); lineBreak != "\n" {
				value.WriteString(lineBreak)
			} else if more == "" {
				value.WriteByte(' ')
			}
			value.WriteString(more)
		case len(afterBlanks) < len(text):
			value.WriteString(text[:len(text)-len(afterBlanks)])
			text = afterBlanks
		case text[0] == '\'' && quote == '\'':
			value.WriteByte('\'')
			text = text[2:]
		case text[0] != '\\' || quote != '"':
			value.WriteByte(text[0])
			text = text[1:]
		default:
			r, size := unescape(text[1:])
			if text = text[1+size:]; size > 0 {
				value.WriteRune(r)
				continue
			}
			_, rest = cutBreak(text) // which is escaped, and so leaves no space
			lineBreak, text = cutBlankLines(rest)
			value.WriteString(lineBreak)
		}
	}
	return value.String()
}

// cutBlankLines returns the line breaks in the white space that a text starts with, and the rest.
func cutBlankLines(text string) (breaks, rest string) {
	var all strings.Builder
	for {
		lineBreak, rest := cutBreak(strings.TrimLeft(text, " \t"))
		if lineBreak == "" {
			return all.String(), rest
		}
		all.WriteString(lineBreak)
		text = rest
	}
}

var escapes = map[byte]rune{
	'0': 0, 'a': '\a', 'b': '\b', 't': '\t', '\t': '\t', 'n': '\n', 'v': '\v', 'f': '\f', 'r': '\r', 'e': 0x1b,
	' ': ' ', '"': '"', '\'': '\'', '\\': '\\', 'N': 0x85, '_': 0xa0, 'L': 0x2028, 'P': 0x2029,
}

// unescape reads what follows a backslash. The size is 0 if that stands for no character.
func unescape(text string) (r rune, size int) {
	if text == "" {
		return 0, 0
	}
	if r, known := escapes[text[0]]; known {
		return r, 1
	}
	i := strings.IndexByte("xuU", text[0])
	if i < 0 || len(text) <= 2<<i {
		return 0, 0
	}
	size = 1 + 2<<i
	if code, err := strconv.ParseUint(text[1:size], 16, 31); err == nil && utf8.ValidRune(rune(code)) {
		return rune(code), size
	}
	return 0, 0
}

// blockValue decodes the "|" or ">" scalar that a text starts with.
func blockValue(text string, indent int) string {
	header := text[:len(text)-len(strings.TrimLeft(text[1:], "+-123456789"))]
	text = text[NextLine(text, 0):]
	var value, blankLines strings.Builder
	lineBreak, wasIndented := "", false // of the last line with text
	for {
		spaces := spacesEnd(text[:min(indent, len(text))], 0)
		blank, rest := cutBreak(text[spaces:])
		if text = rest; blank != "" {
			blankLines.WriteString(blank)
			continue
		}
		if spaces < indent || text == "" {
			break
		}
		isIndented := text[0] == ' ' || text[0] == '\t'
		if header[0] == '|' || wasIndented || isIndented || lineBreak != "\n" {
			value.WriteString(lineBreak)
		} else if blankLines.Len() == 0 {
			value.WriteByte(' ')
		}
		end := strings.IndexFunc(text, isBreak)
		if end < 0 {
			end = len(text)
		}
		value.WriteString(blankLines.String())
		value.WriteString(text[:end])
		blankLines.Reset()
		lineBreak, text = cutBreak(text[end:])
		wasIndented = isIndented
	}
	if !strings.Contains(header, "-") {
		value.WriteString(lineBreak)
	}
	if strings.Contains(header, "+") {
		value.WriteString(blankLines.String())
	}
	return value.String()
}
