package diag

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// Source is a named UTF-8 text that spans point into.
type Source struct {
	Name string
	Text string

	once   sync.Once
	counts []int // of the line ends before each block; built on first use, since most runs report nothing
}

// block is the number of bytes in which lines are counted anew each time. An index of every line would be a seventh of a dump.
const block = 1024

// Span returns the bytes of s from start up to end.
func (s *Source) Span(start, end int) Span { return Span{Source: s, Start: start, End: end} }

// Line returns line n, counted from 1, without its line end. Past either end of the text it is empty.
func (s *Source) Line(n int) Span {
	if n < 1 {
		return s.Span(0, 0)
	}
	counts := s.lineCounts()
	i, _ := slices.BinarySearch(counts, n-1)
	i = max(i-1, 0)
	rest := s.Text[i*block:]
	for line := counts[i] + 1; line < n && rest != ""; line++ {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	start := len(s.Text) - len(rest)
	rest, _, _ = strings.Cut(rest, "\n")
	return s.Span(start, start+len(strings.TrimRight(rest, "\r")))
}

func (s *Source) lineCounts() []int {
	s.once.Do(func() {
		s.counts = make([]int, len(s.Text)/block+1)
		for i := 1; i < len(s.counts); i++ {
			s.counts[i] = s.counts[i-1] + strings.Count(s.Text[(i-1)*block:i*block], "\n")
		}
	})
	return s.counts
}

// Span is a range of bytes in a source. The zero Span is no place at all.
type Span struct {
	Source     *Source
	Start, End int
}

// File returns the name of the span's source.
func (s Span) File() string {
	if s.Source == nil {
		return ""
	}
	return s.Source.Name
}

// Text returns what the span covers.
func (s Span) Text() string {
	if s.Source == nil {
		return ""
	}
	return s.Source.Text[s.Start:s.End]
}

// Line returns the line on which the span starts, counted from 1.
func (s Span) Line() int {
	if s.Source == nil {
		return 0
	}
	i := s.Start / block
	return s.Source.lineCounts()[i] + strings.Count(s.Source.Text[i*block:s.Start], "\n") + 1
}

// Column returns the character at which the span starts in its line, counted from 1.
func (s Span) Column() int {
	if s.Source == nil {
		return 0
	}
	before := s.Source.Text[:s.Start]
	return utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
}

// To returns the span from the start of s to the end of last.
func (s Span) To(last Span) Span { return s.Source.Span(s.Start, last.End) }
