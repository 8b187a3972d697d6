package tree

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

type Style struct {
	Step       int // by which a nested mapping is indented
	ListIndent int // by which a list's dashes are indented under its key
	Dash       int // from a dash to its item
	EOL        string
	Quoted     bool // text of several lines is quoted, and not written as a "|" block
}

// DefaultStyle is for files that sclc writes from nothing.
var DefaultStyle = Style{Step: 2, ListIndent: 2, Dash: 2, EOL: "\n"}

// YAML returns a mapping or a list as a document in the default style.
func (v Value) YAML() string {
	if len(v.Items) == 0 {
		return string(v.AppendFlow(nil)) + "\n"
	}
	return string(DefaultStyle.AppendBlock(nil, v, 0))
}

func (s Style) AppendBlock(out []byte, v Value, indent int) []byte {
	return s.block(appendSpaces(out, indent), v, indent, "")
}

// block is AppendBlock for a first line that is already indented. The comment ends that line.
func (s Style) block(out []byte, v Value, indent int, comment string) []byte {
	for i := range v.Items {
		item := &v.Items[i]
		if i > 0 {
			out = appendSpaces(out, indent)
			comment = ""
		}
		if v.Kind == List {
			out = appendSpaces(append(out, '-'), s.Dash-1)
			if len(item.Items) > 0 {
				out = s.block(out, *item, indent+s.Dash, item.Comment)
			} else {
				out = s.endLine(item.AppendFlow(out), item.Comment)
			}
			continue
		}
		if item.Kind == Alias {
			out = append(out, "<<:"...)
		} else {
			out = append(appendString(out, item.Key), ':')
		}
		switch {
		case len(item.Items) > 0:
			out = s.AppendBlock(s.endLine(out, comment), *item, indent+s.IndentOf(item.Kind))
		case item.Kind == String && !s.Quoted && fitsLiteral(item.Text):
			out = s.literal(out, item.Text, indent+s.Step, comment)
		default:
			out = s.endLine(item.AppendFlow(append(out, ' ')), comment)
		}
	}
	return out
}

func (s Style) IndentOf(kind Kind) int {
	if kind == List {
		return s.ListIndent
	}
	return s.Step
}

func (s Style) endLine(out []byte, comment string) []byte {
	if comment != "" {
		out = append(append(out, " # "...), comment...)
	}
	return append(out, s.EOL...)
}

// fitsLiteral reports whether text has several lines, and reads back the same from a plain "|" or "|-" block.
func fitsLiteral(text string) bool {
	body := strings.TrimSuffix(text, "\n")
	return strings.Contains(text, "\n") && body != "" && body == strings.TrimSpace(body) &&
		!strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) })
}

func (s Style) literal(out []byte, text string, indent int, comment string) []byte {
	out = append(out, " |"...)
	body, ended := strings.CutSuffix(text, "\n")
	if !ended {
		out = append(out, '-')
	}
	out = s.endLine(out, comment)
	for line := range strings.SplitSeq(body, "\n") {
		if line != "" {
			out = append(appendSpaces(out, indent), line...)
		}
		out = append(out, s.EOL...)
	}
	return out
}

func appendSpaces(out []byte, n int) []byte { return append(out, strings.Repeat(" ", n)...) }

// AppendFlow appends v as YAML on one line.
func (v Value) AppendFlow(out []byte) []byte {
	switch v.Kind {
	case Null:
		return append(out, "null"...)
	case String:
		return appendString(out, v.Text)
	case Map, List:
		out = append(out, v.brackets()[0])
		for i, item := range v.Items {
			if i > 0 {
				out = append(out, ", "...)
			}
			if v.Kind == Map {
				out = append(appendString(out, item.Key), ": "...)
			}
			out = item.AppendFlow(out)
		}
		return append(out, v.brackets()[1])
	default:
		return append(out, v.Text...)
	}
}

func (v Value) brackets() string {
	if v.Kind == Map {
		return "{}"
	}
	return "[]"
}

// appendString quotes all but a word that starts with a letter or a slash and that every YAML reads as a string.
func appendString(out []byte, text string) []byte {
	for i := range len(text) {
		c := text[i]
		if letter := 'a' <= c|0x20 && c|0x20 <= 'z' || c == '/'; !letter && (i == 0 || (c < '-' || c > '9') && c != '_') {
			return appendQuoted(out, text)
		}
	}
	if resolve(text) != String {
		return appendQuoted(out, text)
	}
	return append(out, text...)
}

// appendQuoted uses only the escapes that JSON and YAML share.
func appendQuoted(out []byte, text string) []byte {
	out = append(out, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case r > 0xffff || unicode.IsPrint(r):
			out = append(out, string(r)...)
		default:
			out = fmt.Appendf(out, `\u%04x`, r)
		}
	}
	return append(out, '"')
}

// JSON returns v as indented JSON, with a final line end.
func (v Value) JSON() string { return string(v.AppendJSON(nil, "\n", "  ")) + "\n" }

func (v Value) CompactJSON() string { return string(v.AppendJSON(nil, "", "")) }

// AppendJSON appends v as JSON. Each nested line starts with the margin and more steps; with no margin, all is on one line.
func (v Value) AppendJSON(out []byte, margin, step string) []byte {
	switch v.Kind {
	case String:
		return appendQuoted(out, v.Text)
	case Bool:
		return strconv.AppendBool(out, isTrue(v.Text))
	case Int, Float:
		return appendNumber(out, v.Text)
	case Map, List:
		out = append(out, v.brackets()[0])
		for i, item := range v.Items {
			if i > 0 {
				out = append(out, ',')
			}
			out = item.AppendJSONEntry(append(out, margin+step...), v.Kind, margin+step, step)
		}
		if len(v.Items) > 0 {
			out = append(out, margin...)
		}
		return append(out, v.brackets()[1])
	default:
		return append(out, "null"...)
	}
}

// AppendJSONEntry is AppendJSON, after the key if v stands in a mapping.
func (v Value) AppendJSONEntry(out []byte, in Kind, margin, step string) []byte {
	if in == Map {
		out = append(appendQuoted(out, v.Key), ':')
		if margin != "" {
			out = append(out, ' ')
		}
	}
	return v.AppendJSON(out, margin, step)
}

// appendNumber writes YAML's 0x1F, 0644 and 1_000 as JSON has them.
func appendNumber(out []byte, text string) []byte {
	text = strings.ReplaceAll(text, "_", "")
	if i, err := strconv.ParseInt(text, 0, 64); err == nil {
		return strconv.AppendInt(out, i, 10)
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		return strconv.AppendFloat(out, f, 'g', -1, 64)
	}
	return appendQuoted(out, text)
}
