package kuscia

import (
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Places maps the bytes of a string to those of its scalar, whether that is a block, folded or in quotes.
type Places struct {
	whole   diag.Span
	offsets []int // in the file, of each byte
}

// PlacesOf matches the visible ASCII of the two in order, since YAML adds to that but changes only the rest.
func PlacesOf(n tree.Node) Places {
	text := n.Text()
	n, _ = n.Written()
	n = n.Target()
	p := Places{whole: n.Span()}
	start, end := n.Range()
	raw, at := p.whole.Source.Text[:p.whole.Start+end-start], p.whole.Start
	if p.whole.End < len(raw) && strings.IndexAny(raw[at:], "|>") == 0 {
		at = tree.NextLine(raw, at)
	}
	for i := range len(text) {
		if text[i] <= ' ' || text[i] > '~' {
			p.offsets = append(p.offsets, -1)
			continue
		}
		skip := strings.IndexByte(raw[at:], text[i])
		if skip < 0 {
			break
		}
		at += skip + 1
		p.offsets = append(p.offsets, at-1)
	}
	return p
}

// Span returns the first line of a range of the string.
func (p Places) Span(start, end int) diag.Span {
	for start < len(p.offsets) && p.offsets[start] < 0 {
		start++
	}
	if start >= len(p.offsets) {
		return p.whole
	}
	from := p.offsets[start]
	to := from + 1
	for _, at := range p.offsets[start:max(start, min(end, len(p.offsets)))] {
		to = max(to, at+1)
	}
	return p.whole.Source.Span(from, from+tree.LineEnd(p.whole.Source.Text[from:to], 0))
}
