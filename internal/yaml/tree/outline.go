package tree

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/parallel"
)

// This file finds the items of a List on every core, without reading them. A cut in the wrong place leaves the text
// before it with a quote or a bracket open, so it cannot go unnoticed.

// read returns where it stopped, and whether it got to the end.
func (o *outline) read(at diag.Span) (stop int, ok bool) {
	o.Doc = Doc{Text: at.Text(), at: at, JSON: StartsAsJSON(at.Text())}
	switch {
	case o.JSON && strings.Contains(o.Text, `"items"`):
		r := jsonReader{Doc: &o.Doc, outline: o}
		return 0, r.document()
	case strings.HasPrefix(o.Text, "items:") || strings.Contains(o.Text, "\nitems:"):
		s := scanner{Doc: &o.Doc, outline: o}
		return s.document()
	}
	return 0, false
}

// isItems reports whether the list that has just been opened at some depth is the items of a List.
func (o *outline) isItems(list, depth int) bool {
	return depth == 1 && o.nodes[0].kind == Map && Node{&o.Doc, int32(list - 1)}.Text() == "items"
}

// skipItems moves the scanner over list i, and notes the lines of each item.
func (s *scanner) skipItems(i, indent int) bool {
	text, first := s.Text, s.line
	starts, end := []int{first}, len(text)
	for _, line := range slices.Concat(parallel.Chunks(len(text)-first, func(from, to int) []int { return outerLines(text, first+from, first+to, indent) })...) {
		s.pos = spacesEnd(text, line)
		rest := text[s.pos:LineEnd(text, s.pos)]
		if s.pos-line == indent && s.atSign('-') {
			starts = append(starts, line)
		} else if s.pos == line && s.atMarker(line) || rest[0] == '#' && strings.Contains(rest, directive) {
			return false
		} else if rest[0] != '#' && strings.Contains(rest, ":") { // any other line is a fault, or the end of a flow collection, in its item
			end = line
			break
		}
	}
	s.outline.items = make([]diag.Span, len(starts))
	for n, next := range append(starts[1:], end) {
		s.outline.items[n] = s.Span(starts[n], next)
	}
	s.close(i, end)
	s.pos = end
	return Mentions(text[:first], directive)+Mentions(text[end:], directive) == 0 && s.nextLine() && s.indent <= indent
}

// outerLines returns the lines that follow a line end in a range, and have text at most so far in.
func outerLines(text string, from, to, indent int) (lines []int) {
	for {
		i := strings.IndexByte(text[from:to], '\n')
		if i < 0 {
			return lines
		}
		from += i + 1
		if at := spacesEnd(text, from); at-from <= indent && at < len(text) && !isBlank(text[at]) {
			lines = append(lines, from)
		}
	}
}

// skipItems notes the text of each item of array n, from the comma before it. It returns the end, or 0 to give up.
func (r *jsonReader) skipItems(n, start int) int {
	text, first, depth := r.Text, start+1, 0
	next := first // where an item or the end of the list is due
	for _, chunk := range parallel.Chunks(len(text)-first, func(from, to int) brackets { return countBrackets(text[first:], from, to) }) {
		for _, closer := range chunk.lowest {
			end := first + closer.end
			switch depth + closer.depth {
			case -1:
				if at, c := r.token(next); c != ']' || at+1 != end {
					return 0
				}
				r.close(n, end)
				return end
			case 0:
				if at, c := r.token(next); next > first && c != ',' {
					return 0
				} else if next > first {
					next = at + 1
				}
				if _, c := r.token(next); c != '{' {
					return 0
				}
				r.outline.items, next = append(r.outline.items, r.Span(next, end)), end
			}
		}
		depth += chunk.depth
	}
	return 0
}

// brackets sums up those of some lines of JSON. Depths count from the start of the lines.
type brackets struct {
	depth  int      // at their end
	lowest []closer // those that lead to a depth as low as any before, and so may end an item
}

type closer struct{ end, depth int }

// countBrackets takes the lines that follow a line end in a range, and the first line. No string runs over a line end.
func countBrackets(text string, from, to int) (b brackets) {
	if from > 0 {
		i := strings.IndexByte(text[from:to], '\n')
		if i < 0 {
			return b
		}
		from += i + 1
	}
	text = text[:NextLine(text, to)]
	lowest, outside := 0, from // the last offset that is known to be in no string
	for i := nextBracket(text, from); i < len(text); i = nextBracket(text, outside) {
		if after := strings.TrimPrefix(text[i+1:], ","); after == "" || after[0] != '\n' {
			if outside = stringsEnd(text, outside+LineStart(text[outside:], i-outside), i); outside > i {
				continue
			}
		}
		if outside = i + 1; text[i]|0x20 == '{' {
			b.depth++
		} else if b.depth--; b.depth <= lowest {
			lowest, b.lowest = b.depth, append(b.lowest, closer{i + 1, b.depth})
		}
	}
	return b
}

func nextBracket(text string, i int) int {
	for ; i+8 <= len(text); i += 8 {
		x := eight(text, i) | lowBits*0x20 // which turns square brackets into curly ones
		if stops := equal(x, '{') | equal(x, '}'); stops != 0 {
			return i + firstByte(stops)
		}
	}
	for i < len(text) && text[i]|0x20 != '{' && text[i]|0x20 != '}' {
		i++
	}
	return i
}

// stringsEnd returns the end of the last string that starts in a range, or the start of the range.
func stringsEnd(text string, from, to int) int {
	for from < to {
		quote := strings.IndexByte(text[from:to], '"')
		if quote < 0 {
			break
		}
		for from = stringStop(text, from+quote+1); from < len(text) && text[from] == '\\'; {
			from = stringStop(text, min(from+2, len(text)))
		}
		from = min(from+1, len(text))
	}
	return from
}
