package tree

import (
	"strings"

	"github.com/sclc/sclc/internal/base/limit"
)

// jsonReader builds the tree of a text that encoding/json would find valid, and gives up on any other.
// yaml.v3 would do for most JSON, but it is slow and refuses escaped surrogate pairs.
type jsonReader struct {
	*Doc
	tooDeepAt    int      // the first bracket past the limit, or 0
	outline      *outline // if only that is wanted
	keepsNothing bool
}

// readJSON reports whether the document is JSON.
func (d *Doc) readJSON() (fault *Fault, ok bool) {
	r := jsonReader{Doc: d}
	if ok = r.document(); r.tooDeepAt > 0 {
		return d.tooDeep(r.tooDeepAt), true
	}
	return nil, ok
}

func (r *jsonReader) document() bool {
	end := r.value(0, r.outerDepth())
	return end > 0 && skipBlanks(r.Text, end) == len(r.Text)
}

// token returns where the next token starts, and its first byte, or 0 at the end.
func (r *jsonReader) token(i int) (int, byte) {
	for text := r.Text; i < len(text); {
		switch c := text[i]; {
		case c == '\n':
			i = spacesEnd(text, i+1)
		case c > ' ' || !isBlank(c):
			return i, c
		default:
			i++
		}
	}
	return i, 0
}

// value reads the one that starts at an offset. Like the other methods, it returns the end, or 0 to give up.
func (r *jsonReader) value(start, depth int) int {
	start, first := r.token(start)
	switch first {
	case '"':
		return r.quoted(start)
	case '{':
		return r.collection(Map, '}', start, depth)
	case '[':
		return r.collection(List, ']', start, depth)
	}
	end := start + literalSize(r.Text[start:])
	if end == start {
		return 0
	}
	r.open(plain, start, end)
	return end
}

func (r *jsonReader) collection(kind Kind, closer byte, start, depth int) int {
	if depth == limit.YAMLNesting {
		r.tooDeepAt = start
		return 0
	}
	n := r.open(kind, start, start)
	r.nodes[n].flow = true
	if r.outline != nil && kind == List && r.outline.isItems(n, depth) {
		return r.skipItems(n, start)
	}
	i, c := r.token(start + 1)
	for more := c != closer; more; {
		if kind == Map {
			if i = r.key(i); i == 0 {
				return 0
			}
		}
		if i = r.value(i, depth+1); i == 0 {
			return 0
		}
		if i, c = r.token(i); c == ',' {
			i++
		}
		if more = c == ','; r.keepsNothing {
			r.nodes = r.nodes[:n+1]
		}
	}
	if c != closer {
		return 0
	}
	r.close(n, i+1)
	return i + 1
}

// key reads a key with its colon.
func (r *jsonReader) key(start int) int {
	if start, c := r.token(start); c == '"' {
		if end := r.quoted(start); end > 0 {
			if colon, c := r.token(end); c == ':' {
				return colon + 1
			}
		}
	}
	return 0
}

func (r *jsonReader) quoted(start int) int {
	text, ref := r.Text, int32(0)
	for i := stringStop(text, start+1); i < len(text); i = stringStop(text, i) {
		switch rest := text[i+1:]; {
		case text[i] == '"':
			r.nodes[r.open(String, start, i+1)].ref = ref
			return i + 1
		case text[i] != '\\' || rest == "":
			return 0
		case strings.IndexByte(`"\/bfnrt`, rest[0]) >= 0, rest[0] == 'u' && len(rest) > 4 && strings.Trim(rest[1:5], "0123456789abcdefABCDEF") == "":
			ref, i = unread, i+2
		default:
			return 0
		}
	}
	return 0
}

// stringStop returns the offset of the next quote, backslash or control character, or the end of the text.
func stringStop(text string, i int) int {
	for ; i+8 <= len(text); i += 8 {
		x := eight(text, i)
		if stops := below(x, ' ') | equal(x, '"') | equal(x, '\\'); stops != 0 {
			return i + firstByte(stops)
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] != '"' && text[i] != '\\' {
		i++
	}
	return i
}

// literalSize returns that of the number, boolean or null that a text starts with, or 0.
func literalSize(text string) int {
	for _, word := range [...]string{"true", "false", "null"} {
		if strings.HasPrefix(text, word) {
			return len(word)
		}
	}
	i := 0
	skip := func(either string) bool {
		found := i < len(text) && strings.IndexByte(either, text[i]) >= 0
		if found {
			i++
		}
		return found
	}
	digits := func() bool {
		start := i
		for i < len(text) && '0' <= text[i] && text[i] <= '9' {
			i++
		}
		return i > start
	}
	if skip("-"); !skip("0") && !digits() || skip(".") && !digits() {
		return 0
	}
	if skip("eE") {
		if skip("+-"); !digits() {
			return 0
		}
	}
	return i
}
