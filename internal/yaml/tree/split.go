package tree

import (
	"encoding/json"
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
	var spans []diag.Span
	start := 0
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
	for _, marker := range slices.Concat(parallel.Chunks(len(text), func(from, to int) []int { return markers(text, from, to) })...) {
		if end := start + beforeDirectives(text[start:marker]); end > start {
			cut(end)
		}
		cutAfterMark(marker + len("---"))
	}
	return append(spans, src.Span(start, len(text)))
}

// markers returns the offsets in a range at which "---" starts a document, but for the first line.
func markers(text string, from, to int) (found []int) {
	isMarker := func(at int) bool {
		return at > 0 && text[at-1] == '\n' && strings.HasPrefix(text[at:], "---") && (at+3 == len(text) || isBlank(text[at+3]))
	}
	at := from
	for ; at+8 <= to && at+9 <= len(text); at += 8 { // single dashes and line ends are everywhere, and two dashes are rare
		if equal(eight(text, at)^lowBits*'-'|(eight(text, at+1)^lowBits*'-'), 0) == 0 {
			continue
		}
		for i := at; i < at+8; i++ {
			if isMarker(i) {
				found = append(found, i)
			}
		}
	}
	for ; at < to; at++ {
		if isMarker(at) {
			found = append(found, at)
		}
	}
	return found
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
	if !StartsAsJSON(src.Text) || json.Valid([]byte(src.Text)) {
		return nil
	}
	var spans []diag.Span
	decoder := json.NewDecoder(strings.NewReader(src.Text))
	for start := 0; start < len(src.Text); {
		if decoder.Decode(new(json.RawMessage)) != nil {
			return nil
		}
		end := skipBlanks(src.Text, int(decoder.InputOffset()))
		spans = append(spans, src.Span(start, end))
		start = end
	}
	return spans
}
