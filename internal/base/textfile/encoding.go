// Package textfile turns files as people save them into UTF-8 and back.
package textfile

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/parallel"
)

// Encoding is how a file was saved. The zero Encoding is plain UTF-8.
type Encoding struct {
	charset encoding.Encoding // reads and writes the byte-order mark too, if the file has one
	bareCR  bool              // every line ends in a lone carriage return
}

// Decode returns a file's text in UTF-8, without a byte-order mark, and the Encoding that restores it.
// It refuses a file that Encode would not give back byte for byte.
func Decode(name, data string, maxBytes int) (*diag.Source, Encoding, diag.List) {
	refuse := func(c code.Code, help, format string, args ...any) (*diag.Source, Encoding, diag.List) {
		src := &diag.Source{Name: name}
		return src, Encoding{}, diag.List{c.Error(src.Span(0, 0), format, args...).WithHelp("%s", help)}
	}
	if len(data) > maxBytes {
		return refuse(code.Limit, "split it into smaller files", "the file is larger than %d MiB", maxBytes>>20)
	}
	if marked(data, utf32.UTF32(utf32.LittleEndian, utf32.ExpectBOM)) || marked(data, utf32.UTF32(utf32.BigEndian, utf32.ExpectBOM)) {
		return refuse(code.Encoding, "save it as UTF-8", "the file is saved as UTF-32")
	}
	for _, charset := range candidates(data) {
		text, exact := decode(data, charset)
		switch {
		case (exact || charset == nil || charset == unicode.UTF8BOM) && hasNUL(text):
			return refuse(code.Encoding, "name a text file, saved as UTF-8", "this is not a text file: it holds NUL bytes")
		case exact:
			bareCR := !strings.Contains(text, "\n") && strings.Contains(text, "\r")
			if bareCR {
				text = strings.ReplaceAll(text, "\r", "\n")
			}
			return &diag.Source{Name: name, Text: text}, Encoding{charset, bareCR}, nil
		case charset == unicode.UTF8BOM:
			text, _ = decode(strings.ToValidUTF8(data, "\ufffd"), charset) // one U+FFFD for each run of bad bytes
			src, at := &diag.Source{Name: name, Text: text}, strings.IndexRune(text, utf8.RuneError)
			fault := code.Encoding.Error(src.Span(at, at+len("\ufffd")), "the file is marked as UTF-8, but this text is in another encoding")
			return &diag.Source{Name: name}, Encoding{}, diag.List{fault.WithHelp("retype it, and save the file as UTF-8")}
		}
	}
	return refuse(code.Encoding, "save it as UTF-8", "the file is not valid UTF-8, UTF-16, GBK or Windows-1252 text")
}

// marked reports whether data starts with a charset's byte-order mark, which is all that it writes for an empty text.
func marked(data string, charset encoding.Encoding) bool {
	return strings.HasPrefix(data, Encoding{charset: charset}.Encode(""))
}

var markedCharsets = []encoding.Encoding{
	unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM), unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM),
}

// candidates lists the charsets to try; nil is plain UTF-8. Keys and labels are ASCII in all of them, so taking one
// legacy encoding for another garbles at most a comment in a message, and never the file.
func candidates(data string) []encoding.Encoding {
	switch i := slices.IndexFunc(markedCharsets, func(c encoding.Encoding) bool { return marked(data, c) }); {
	case i >= 0:
		return markedCharsets[i : i+1]
	case len(data) >= 4 && data[0] != 0 && data[1] == 0 && data[3] == 0:
		return []encoding.Encoding{unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)}
	case len(data) >= 4 && data[1] != 0 && data[0] == 0 && data[2] == 0:
		return []encoding.Encoding{unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}
	}
	return []encoding.Encoding{nil, simplifiedchinese.GB18030, charmap.Windows1252}
}

// decode returns data as UTF-8, and whether encoding that text gives data again.
func decode(data string, charset encoding.Encoding) (text string, exact bool) {
	if charset == nil {
		return data, isUTF8(data)
	}
	if charset == unicode.UTF8BOM && isUTF8(data) { // with no copy, as it may be a large dump
		return strings.TrimPrefix(data, "\ufeff"), true
	}
	text, decodeErr := charset.NewDecoder().String(data)
	back, encodeErr := charset.NewEncoder().String(text)
	return text, decodeErr == nil && encodeErr == nil && back == data
}

func hasNUL(text string) bool {
	return slices.Contains(parallel.Chunks(len(text), func(from, to int) bool { return strings.Contains(text[from:to], "\x00") }), true)
}

func isUTF8(data string) bool {
	runeStart := func(i int) int {
		for last := min(i+utf8.UTFMax, len(data)); i > 0 && i < last && !utf8.RuneStart(data[i]); {
			i++
		}
		return i
	}
	return !slices.Contains(parallel.Chunks(len(data), func(from, to int) bool { return utf8.ValidString(data[runeStart(from):runeStart(to)]) }), false)
}

// IsPlain reports whether Encode changes nothing.
func (e Encoding) IsPlain() bool { return e == Encoding{} }

// Encode returns text as the file had it. The compiler adds only ASCII and copies of the file's own text,
// which every encoding can hold.
func (e Encoding) Encode(text string) string {
	if e.bareCR {
		text = strings.ReplaceAll(text, "\n", "\r")
	}
	if e.charset != nil {
		text, _ = encoding.ReplaceUnsupported(e.charset.NewEncoder()).String(text)
	}
	return text
}

// FindLoneCR reports a carriage return that ends a line on its own, in a text whose other lines end in a line feed.
// An editor shows two lines there, where sclc sees one.
func FindLoneCR(in diag.Span) (diag.Diagnostic, bool) {
	at := in.Start
	for line := range strings.Lines(in.Text()) {
		if i := strings.IndexByte(strings.TrimRight(line, " \t\r\n"), '\r'); i >= 0 {
			return code.Encoding.Error(in.Source.Span(at+i, at+i+1), "a line ends here in a lone carriage return, while others end in a line feed").
				WithHelp("save the file with one kind of line end, LF or CRLF"), true
		}
		at += len(line)
	}
	return diag.Diagnostic{}, false
}

// LineEnd returns the first line end in text, LF or CRLF. It is LF if there is none.
func LineEnd(text string) string {
	if i := strings.IndexByte(text, '\n'); i > 0 && text[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}
