package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/textfile"
	"github.com/sclc/sclc/internal/base/xslices"
)

const (
	mostSnippets = 20  // related places beyond these get a line each
	wholeLine    = 160 // bytes of a source line that are shown without a cut
	aroundSpan   = 40  // bytes kept on each side of the span in a longer line
)

const (
	bold   = "1"
	red    = "1;31"
	yellow = "1;33"
	blue   = "1;34"
	cyan   = "1;36"
)

var severityStyles = map[diag.Severity]string{diag.Error: red, diag.Warning: yellow}

// painter writes text diagnostics, in colour if it is true.
type painter bool

func (p painter) paint(style, text string) string {
	if !p || text == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (p painter) diagnostic(d diag.Diagnostic) string {
	style := cmp.Or(severityStyles[d.Severity], cyan)
	last := d.Span.Line()
	for _, r := range d.Related[:min(len(d.Related), mostSnippets)] {
		last = max(last, r.Span.Line())
	}
	gutter := len(strconv.Itoa(last)) + 2

	var out strings.Builder
	fmt.Fprintf(&out, "%s%s %s [%s]\n", p.paint(bold, Visible(Position(d.Span))), p.paint(style, string(d.Severity)+":"), indentLines(d.Message), d.Code)
	out.WriteString(p.snippet(d.Span, gutter, style, "^"))
	for i, r := range d.Related {
		fmt.Fprintf(&out, "  %s%s\n", p.paint(bold, Visible(Position(r.Span))), indentLines(r.Message))
		if i < mostSnippets {
			out.WriteString(p.snippet(r.Span, gutter, blue, "-"))
		}
	}
	if d.Help != "" {
		fmt.Fprintf(&out, "  %s %s\n", p.paint(cyan, "help:"), indentLines(d.Help))
	}
	return out.String()
}

// Position returns "file:line:column: ", or nothing for no place.
func Position(at diag.Span) string {
	if at.Source == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d:%d: ", at.File(), at.Line(), at.Column())
}

// Excerpt is the line on which a span starts, cut short if it is long, and made Visible. It is zero if there is none.
type Excerpt struct{ Before, Span, After string }

func ExcerptOf(at diag.Span) Excerpt {
	if at.Source == nil {
		return Excerpt{}
	}
	line := at.Source.Line(at.Line())
	if line.Start == line.End {
		return Excerpt{}
	}
	start := min(at.Start, line.End)
	stop := min(max(at.End, start), line.End)
	before, span, after := at.Source.Text[line.Start:start], at.Source.Text[start:stop], at.Source.Text[stop:line.End]
	if line.End-line.Start > wholeLine {
		before, after = tail(before, aroundSpan), head(after, aroundSpan)
		if most := wholeLine - 2*aroundSpan; len(span) > most {
			span, after = head(span, most), ""
		}
	}
	return Excerpt{Visible(before), Visible(span), Visible(after)}
}

// snippet returns the line on which a span starts, and the underline.
func (p painter) snippet(at diag.Span, gutter int, style, mark string) string {
	e := ExcerptOf(at)
	if e == (Excerpt{}) {
		return ""
	}
	return fmt.Sprintf("%s %s\n%s %s%s\n",
		p.paint(blue, fmt.Sprintf("%*d |", gutter, at.Line())), e.Before+e.Span+e.After,
		p.paint(blue, strings.Repeat(" ", gutter)+" |"), strings.Repeat(" ", textfile.Width(e.Before)),
		p.paint(style, strings.Repeat(mark, max(1, textfile.Width(e.Span)))))
}

func head(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "..."
}

func tail(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return "..." + strings.ToValidUTF8(text[len(text)-most:], "")
}

// indentLines indents the later lines of a message, so that none passes for a diagnostic of its own.
func indentLines(text string) string {
	return strings.Join(xslices.Map(strings.Split(text, "\n"), Visible), "\n    ")
}

// Visible spells out the characters that a terminal would obey or hide, and turns a tab into spaces.
func Visible(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\t':
			out.WriteString("    ")
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp):
			fmt.Fprintf(&out, "<%U>", r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
