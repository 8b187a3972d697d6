// Package report writes diagnostics down, for people and for programs.
package report

import (
	"bufio"
	"encoding/json"
	"io"

	"github.com/sclc/sclc/ast/diag"
)

// Format is a way to write diagnostics.
type Format string

// The formats.
const (
	Text   Format = "text"
	JSON   Format = "json"
	SARIF  Format = "sarif"
	GitHub Format = "github"
)

// Formats returns the name of every format.
func Formats() []string { return []string{string(Text), string(JSON), string(SARIF), string(GitHub)} }

// Options say how to write. The zero value is text without colour.
type Options struct {
	Format  Format
	Colour  bool   // for text
	Version string // of the program, for SARIF
}

// Write writes the findings. Without any, JSON and SARIF still give a document, and the others nothing.
func Write(w io.Writer, found diag.List, opts Options) error {
	out := bufio.NewWriter(w) // Flush reports the first error
	switch opts.Format {
	case JSON:
		return Encode(w, struct {
			Diagnostics []Diagnostic `json:"diagnostics"`
		}{Diagnostics(found)})
	case SARIF:
		return Encode(w, newSARIF(found, opts.Version))
	case GitHub:
		for _, d := range found {
			_, _ = out.WriteString(annotation(d))
		}
	default:
		for i, d := range found {
			if i > 0 {
				_ = out.WriteByte('\n')
			}
			_, _ = out.WriteString(painter(opts.Colour).diagnostic(d))
		}
	}
	return out.Flush()
}

// Encode writes a document as indented JSON.
func Encode[T any](w io.Writer, document T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

// end returns the place just after a span.
func end(at diag.Span) diag.Span { return at.Source.Span(max(at.Start, at.End), max(at.Start, at.End)) }
