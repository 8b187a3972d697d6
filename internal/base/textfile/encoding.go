// Package textfile turns files as people save them into UTF-8 and back.
package textfile

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
)

// Encoding is how a file was saved. The zero Encoding is plain UTF-8.
type Encoding struct {
	bom     string
	charset encoding.Encoding
	bareCR  bool // every line ends in a lone carriage return
}

// Decode returns a file's text in UTF-8, without a byte-order mark, and the way back.
// It refuses a file that Encode would not give back byte for byte.
func Decode(name, data string, mostBytes int) (*diag.Source, Encoding, diag.List) {
	refuse := func(c code.Code, help, format string, args ...any) (*diag.Source, Encoding, diag.List) {
		src := &diag.Source{Name: name}
		return src, Encoding{}, diag.List{c.Error(src.Span(0, 0), format, args...).WithHelp("%s", help)}
	}
	if len(data) > mostBytes {
		return refuse(code.Limit, "split it into smaller files", "the file is larger than %d MiB", mostBytes>>20)
	}
	if strings.HasPrefix(data, "\xff\xfe\x00\x00") || strings.HasPrefix(data, "\x00\x00\xfe\xff") {
		return refuse(code.Encoding, "save it as UTF-8", "the file is saved as UTF-32")
	}
	for _, enc := range guesses(data) {
		text, ok := enc.decode(data[len(enc.bom):])
		if !ok {
			continue
		}
		if strings.IndexByte(text, 0) >= 0 {
			return refuse(code.Encoding, "name a text file, saved as UTF-8", "this is not a text file: it holds NUL bytes")
		}
		if enc.bareCR = !strings.Contains(text, "\n") && strings.Contains(text, "\r"); enc.bareCR {
			text = strings.ReplaceAll(text, "\r", "\n")
		}
		return &diag.Source{Name: name, Text: text}, enc, nil
	}
	if text, marked := strings.CutPrefix(data, "\xef\xbb\xbf"); marked {
		src := &diag.Source{Name: name, Text: strings.ToValidUTF8(text, "\ufffd")}
		at := strings.IndexRune(text, utf8.RuneError)
		return &diag.Source{Name: name}, Encoding{}, diag.List{
			code.Encoding.Error(src.Span(at, at+len("\ufffd")), "the file is marked as UTF-8, but this text is in another encoding").WithHelp("retype it, and save the file as UTF-8"),
		}
	}
	return refuse(code.Encoding, "save it as UTF-8", "the file is not valid UTF-8, UTF-16, GBK or Windows-1252 text")
}

// guesses lists the encodings to try. Keys and labels are ASCII in all of them, so taking one legacy
// encoding for another garbles at most a comment in a message, and never the file.
func guesses(data string) []Encoding {
	little := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	big := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	switch {
	case strings.HasPrefix(data, "\xef\xbb\xbf"):
		return []Encoding{{bom: data[:3]}}
	case strings.HasPrefix(data, "\xff\xfe"):
		return []Encoding{{bom: data[:2], charset: little}}
	case strings.HasPrefix(data, "\xfe\xff"):
		return []Encoding{{bom: data[:2], charset: big}}
	case len(data) >= 4 && data[0] != 0 && data[1] == 0 && data[3] == 0:
		return []Encoding{{charset: little}}
	case len(data) >= 4 && data[1] != 0 && data[0] == 0 && data[2] == 0:
		return []Encoding{{charset: big}}
	}
	return []Encoding{{}, {charset: simplifiedchinese.GB18030}, {charset: charmap.Windows1252}}
}

func (e Encoding) decode(data string) (string, bool) {
	if e.charset == nil {
		return data, utf8.ValidString(data) || strings.IndexByte(data, 0) >= 0
	}
	text, err := e.charset.NewDecoder().String(data)
	if err != nil {
		return "", false
	}
	back, err := e.charset.NewEncoder().String(text)
	return text, err == nil && back == data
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
	return e.bom + text
}

// StrayReturn reports a carriage return that ends a line on its own, in a text whose other lines end in a line feed.
// An editor shows two lines there, where sclc sees one.
func StrayReturn(in diag.Span) (diag.Diagnostic, bool) {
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

// LineEnd returns the line end that text starts out with.
func LineEnd(text string) string {
	if i := strings.IndexByte(text, '\n'); i > 0 && text[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}
