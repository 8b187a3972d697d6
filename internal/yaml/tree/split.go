package tree

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/parallel"
)

const byteOrderMark = "\ufeff"

// Split cuts a file into its documents, leaving no byte out. There is always at least one.
func Split(src *diag.Source) []diag.Span {
	text := src.Text
	if spans := splitJSON(src); spans != nil {
		return spans
	}
	markers := slices.Concat(parallel.Chunks(len(text), func(from, to int) []int { return dashLines(text, from, to) })...)
	spans, start := make([]diag.Span, 0, len(markers)+1), 0
	cut := func(end int) {
		spans = append(spans, src.Span(start, end))
		start = end
	}
	cutAfterMark := func(at int) { // kubectl reads each document as a file, which may start with a byte-order mark
		if next := NextLine(text, at); strings.HasPrefix(text[next:], byteOrderMark) && SkipSpace(text[:next], at) == next {
			cut(next + len(byteOrderMark))
		}
	}
	if strings.HasPrefix(text, "---") {
		cutAfterMark(3)
	}
	for _, marker := range markers {
		if after := marker + len("---"); marker == 0 || after < len(text) && !isBlank(text[after]) {
			continue
		}
		if end := start + beforeDirectives(text[start:marker]); end > start {
			cut(end)
		}
		cutAfterMark(marker + len("---"))
	}
	return append(spans, src.Span(start, len(text)))
}

// dashLines returns the offsets in a range at which a line starts with "---".
func dashLines(text string, from, to int) (found []int) {
	for at := from; at < to; at += 8 {
		for at < to && at+1+16 <= len(text) && twoDashes(eight(text, at+1))|twoDashes(eight(text, at+9)) == 0 {
			at += 16 // single dashes and line ends are too many to stop at
		}
		for i := at; i < min(at+8, to); i++ {
			if text[i] == '-' && (i == 0 || text[i-1] == '\n') && strings.HasPrefix(text[i:], "---") {
				found = append(found, i)
			}
		}
	}
	return found
}

// twoDashes is not 0 if one of four pairs of bytes is "--". Of three dashes in a row, two are such a pair.
func twoDashes(x uint64) uint64 {
	x ^= lowBits * '-'
	return (x - 0x0001000100010001) &^ x & 0x8000800080008000
}

// beforeDirectives returns where the lines such as "%YAML 1.1" at the end of a document start:
// they belong to the next one.
func beforeDirectives(text string) int {
	cut := len(text)
	for end := cut; end > 0; end = LineStart(text, end-1) {
		start := LineStart(text, end-1)
		switch line := strings.TrimSpace(text[start:end]); {
		case text[start] == '%':
			cut = start
		case line == "...":
			return cut
		case line != "" && line[0] != '#':
			return len(text)
		}
	}
	return cut
}

// splitJSON cuts a run of JSON values, as jq prints and kubectl takes.
func splitJSON(src *diag.Source) []diag.Span {
	if !StartsAsJSON(src.Text) {
		return nil
	}
	var spans []diag.Span
	r := jsonReader{Doc: &Doc{Text: src.Text}, keepsNothing: true}
	for start := 0; start < len(src.Text); r.nodes = r.nodes[:0] {
		end := r.value(start, 0)
		if end == 0 {
			return nil
		}
		end = skipBlanks(src.Text, end)
		spans, start = append(spans, src.Span(start, end)), end
	}
	return spans
}
