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
	starts []uint32 // of each line; built on first use, since most runs report nothing
}

// Span returns the bytes of s from start up to end.
func (s *Source) Span(start, end int) Span { return Span{Source: s, Start: start, End: end} }

// Line returns line n, counted from 1, without its line end. Past either end of the text it is empty.
func (s *Source) Line(n int) Span {
	starts := s.lineStarts()
	if n < 1 {
		return s.Span(0, 0)
	}
	if n > len(starts) {
		return s.Span(len(s.Text), len(s.Text))
	}
	start, end := int(starts[n-1]), len(s.Text)
	if n < len(starts) {
		end = int(starts[n])
	}
	return s.Span(start, start+len(strings.TrimRight(s.Text[start:end], "\r\n")))
}

func (s *Source) lineStarts() []uint32 {
	s.once.Do(func() {
		s.starts = make([]uint32, 0, strings.Count(s.Text, "\n")+1)
		at := 0
		for line := range strings.SplitAfterSeq(s.Text, "\n") {
			s.starts = append(s.starts, uint32(at))
			at += len(line)
		}
	})
	return s.starts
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
	line, _ := slices.BinarySearch(s.Source.lineStarts(), uint32(s.Start+1))
	return line
}

// Column returns the character at which the span starts in its line, counted from 1.
func (s Span) Column() int {
	if s.Source == nil {
		return 0
	}
	return utf8.RuneCountInString(s.Source.Text[s.Source.lineStarts()[s.Line()-1]:s.Start]) + 1
}

// To returns the span from the start of s to the end of last.
func (s Span) To(last Span) Span { return s.Source.Span(s.Start, last.End) }
