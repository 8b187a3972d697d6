// Package report writes diagnostics down, for people and for programs.
package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/sema"
)

type Format string

const (
	Text   Format = "text"
	JSON   Format = "json"
	SARIF  Format = "sarif"
	GitHub Format = "github"
)

func Formats() []string { return []string{string(Text), string(JSON), string(SARIF), string(GitHub)} }

// Options say how to write. The zero value is text without colour.
type Options struct {
	Format  Format
	Colour  bool       // for text
	Subject string     // for SARIF, the file that stands in for the place of a finding that has none
	Version string     // of the program, for SARIF
	Seen    *sema.Seen // for JSON, from the commands that say what they saw
	Fixed   diag.List  // for JSON, the findings that check --fix has mended; nil without that flag
}

// document is what --format json gives. Its fields are a contract.
type document struct {
	Diagnostics []Diagnostic `json:"diagnostics"`
	Fixed       []Diagnostic `json:"fixed,omitzero"`
	Seen        *sema.Seen   `json:"seen,omitempty"`
}

// Write writes the findings. Without any, JSON and SARIF still give a document, and the others nothing.
func Write(w io.Writer, found diag.List, opts Options) error {
	out := bufio.NewWriter(w) // Flush reports the first error
	switch opts.Format {
	case JSON:
		doc := document{Diagnostics: Diagnostics(found), Seen: opts.Seen}
		if opts.Fixed != nil {
			doc.Fixed = Diagnostics(opts.Fixed)
		}
		return Encode(w, doc)
	case SARIF:
		return Encode(w, newSARIF(found, opts))
	case GitHub:
		_, _ = out.WriteString(strings.Join(xslices.Map(found, annotation), ""))
	default:
		_, _ = out.WriteString(strings.Join(xslices.Map(found, painter(opts.Colour).diagnostic), "\n"))
	}
	return out.Flush()
}

func Encode[T any](w io.Writer, document T) error {
	encoder := json.NewEncoder(indenter{w})
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

// indenter takes one whole document. Unlike Encoder.SetIndent, it makes room for a large one at once.
type indenter struct{ to io.Writer }

func (w indenter) Write(compact []byte) (int, error) {
	var indented bytes.Buffer
	if err := json.Indent(&indented, compact, "", "  "); err != nil {
		return 0, err
	}
	_, err := indented.WriteTo(w.to)
	return len(compact), err
}

// Diagnostic is a finding as --format json gives it. Its fields are a contract.
type Diagnostic struct {
	Code     string        `json:"code"`
	Severity diag.Severity `json:"severity"`
	Message  string        `json:"message"`
	Place
	Related []Related `json:"related"`
	Help    string    `json:"help"`
	Fixes   []Fix     `json:"fixes"`
}

type Fix struct {
	Title string `json:"title"`
	Safe  bool   `json:"safe"`
	Edits []Edit `json:"edits"`
}

type Edit struct {
	Place
	Text string `json:"text"`
}

type Related struct {
	Place
	Message string `json:"message"`
}

// Place counts lines and characters from 1, and ends just after its last character. It is zero for no place.
type Place struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
}

func place(at diag.Span) Place {
	end := diag.Span{Source: at.Source, Start: max(at.Start, at.End)}
	return Place{at.File(), at.Line(), at.Column(), end.Line(), end.Column()}
}

// Diagnostics returns the findings in their JSON form. No list in it is null.
func Diagnostics(found diag.List) []Diagnostic {
	return xslices.Map(found, func(d diag.Diagnostic) Diagnostic {
		related := xslices.Map(d.Related, func(r diag.Related) Related { return Related{place(r.Span), r.Message} })
		fixes := xslices.Map(d.Fixes, func(f diag.Fix) Fix {
			return Fix{f.Title, f.Safe, xslices.Map(f.Edits, func(e diag.Edit) Edit { return Edit{place(e.Span), e.Text} })}
		})
		return Diagnostic{d.Code, d.Severity, d.Message, place(d.Span), related, d.Help, fixes}
	})
}

// annotation returns a GitHub Actions workflow command, which is always one line.
func annotation(d diag.Diagnostic) string {
	level := string(d.Severity)
	if d.Severity == diag.Note {
		level = "notice"
	}
	properties := ""
	if at := place(d.Span); at.Line > 0 {
		file := strings.NewReplacer(":", "%3A", ",", "%2C").Replace(escapeData(filepath.ToSlash(filepath.Clean(at.File))))
		properties = fmt.Sprintf("file=%s,line=%d,endLine=%d,", file, at.Line, at.EndLine)
		if at.Line == at.EndLine { // GitHub takes columns on one line only
			properties += fmt.Sprintf("col=%d,endColumn=%d,", at.Column, max(at.Column, at.EndColumn-1))
		}
	}
	message := d.Message
	for _, r := range d.Related {
		message += "\n" + Position(r.Span) + r.Message
	}
	return fmt.Sprintf("::%s %stitle=%s::%s\n", level, properties, d.Code, escapeData(message+Help("\n", d)))
}

// Help returns the separator and a finding's fix, to go after its message. It is empty if there is no fix.
func Help(separator string, d diag.Diagnostic) string {
	if d.Help == "" {
		return ""
	}
	return separator + "help: " + d.Help
}

var escapeData = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace
