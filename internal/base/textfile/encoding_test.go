package textfile_test

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/textfile"
	"github.com/sclc/sclc/internal/test/testenv"
)

const maxBytes = 1 << 20

func inUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestDecodeAndEncode(t *testing.T) {
	const text = "a: 中é😀\n"
	long := strings.Repeat(text, 500)
	little, big := binary.LittleEndian, binary.BigEndian
	for name, c := range map[string]struct{ data, text, added string }{
		"empty":                  {"", "", "b\n"},
		"UTF-8":                  {text, text, "b\n"},
		"marked UTF-8":           {"\ufeff" + long, long, "b\n"},
		"only a mark":            {"\ufeff", "", "b\n"},
		"two marks":              {"\ufeff\ufeffa", "\ufeffa", "b\n"},
		"marked U+FFFD":          {"\ufeff\ufffd", "\ufffd", "b\n"},
		"UTF-16LE":               {inUTF16(little, text), text, "b\x00\n\x00"},
		"UTF-16BE":               {inUTF16(big, text), text, "\x00b\x00\n"},
		"marked UTF-16LE":        {inUTF16(little, "\ufeff中"+long), "中" + long, "b\x00\n\x00"},
		"marked UTF-16BE":        {inUTF16(big, "\ufeff中"+long), "中" + long, "\x00b\x00\n"},
		"only a UTF-16 mark":     {"\xff\xfe", "", "b\x00\n\x00"},
		"GB18030":                {"# \xd6\xd0\xce\xc4\n", "# 中文\n", "b\n"},
		"Windows-1252":           {"# caf\xe9 \x80\n", "# café €\n", "b\n"},
		"lone CR":                {"a\rb\r", "a\nb\n", "b\r"},
		"lone CR in UTF-16":      {inUTF16(big, "\ufeffa\r"), "a\n", "\x00b\x00\r"},
		"CRLF and a stray CR":    {"a\r\nb\rc\r\n", "a\r\nb\rc\r\n", "b\n"},
		"a file of the max size": {strings.Repeat("a", maxBytes), strings.Repeat("a", maxBytes), "b\n"},
	} {
		src, enc, found := textfile.Decode("f", c.data, maxBytes)
		if len(found) > 0 || src.Text != c.text {
			t.Errorf("%s: got %.40q, %v; want %.40q", name, src.Text, found, c.text)
		}
		if got := enc.Encode(c.text + "b\n"); got != c.data+c.added {
			t.Errorf("%s: written as %.40q", name, got)
		}
		if enc.IsPlain() != (c.data == c.text) {
			t.Errorf("%s: IsPlain is %t", name, enc.IsPlain())
		}
	}
}

func TestDecodeRefuses(t *testing.T) {
	for _, c := range []struct{ data, message string }{
		{strings.Repeat("a", maxBytes+1), "larger than 1 MiB"},
		{"\xff\xfe\x00\x00a\x00\x00\x00", "saved as UTF-32"},
		{"\x00\x00\xfe\xff\x00\x00\x00a", "saved as UTF-32"},
		{"abc\x00", "NUL bytes"},
		{"\x81\x20\x8d\x00", "NUL bytes"},
		{"\ufeff\xff\x00", "NUL bytes"},
		{"\xfe\xff\x00a\x00\x00", "NUL bytes"},
		{"\ufeffcaf\xe9\n", "marked as UTF-8"},
		{"\xff\xfea\x00b", "not valid"},        // half a code unit
		{"\xfe\xff\xd8\x00\x00a", "not valid"}, // half a surrogate pair
		{"a \x81 \x8d ", "not valid"},
	} {
		src, enc, found := textfile.Decode("f", c.data, maxBytes)
		if len(found) != 1 || !strings.Contains(found[0].Message, c.message) || src.Text != "" || !enc.IsPlain() {
			t.Errorf("%.20q: got %v, want %q", c.data, found, c.message)
		}
	}
}

func TestBadBytesInMarkedUTF8AreLocated(t *testing.T) {
	_, _, found := textfile.Decode("f", "\ufeffa\nbc\xe9\xe9d\n", maxBytes)
	if at := found[0].Span; at.Line() != 2 || at.Column() != 3 || at.Source.Text != "a\nbc\ufffdd\n" {
		t.Errorf("got %d:%d in %q", at.Line(), at.Column(), at.Source.Text)
	}
}

func TestPlainUTF8IsNotCopied(t *testing.T) {
	data := strings.Repeat("a: 中\r\n", 100)
	src, enc, _ := textfile.Decode("f", data, maxBytes)
	if unsafe.StringData(src.Text) != unsafe.StringData(data) || unsafe.StringData(enc.Encode(data)) != unsafe.StringData(data) {
		t.Error("the text was copied")
	}
}

func TestWhatIsReadIsWrittenBackByteForByte(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"\ufeff", "\xff\xfe", "\xfe\xff", "a", "a\x00", "\x00a", "\r", "\n", "é", "\xe9", "\xd6\xd0", "\x81", "\xd8"})
	converted := 0
	testenv.Check(t, func(t *rapid.T) {
		for range 20 {
			data := strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "pieces"), "")
			src, enc, found := textfile.Decode("f", data, maxBytes)
			if back := enc.Encode(src.Text); len(found) == 0 && back != data {
				t.Fatalf("%q is written back as %q", data, back)
			}
			if !enc.IsPlain() {
				converted++
			}
		}
	})
	if converted < 300 {
		t.Errorf("only %d files were not plain UTF-8", converted)
	}
}

func TestStrayReturn(t *testing.T) {
	for text, want := range map[string]int{"a\r\nb\r\n": -1, "a \r \r\n": -1, "a\nb\rc\n": 3} {
		fault, stray := textfile.FindLoneCR((&diag.Source{Text: text}).Span(0, len(text)))
		if stray != (want >= 0) || stray && fault.Span.Start != want {
			t.Errorf("%q: got %t at %d, want %d", text, stray, fault.Span.Start, want)
		}
	}
}

func TestLineEnd(t *testing.T) {
	for text, want := range map[string]string{"": "\n", "\n": "\n", "a\r\nb\n": "\r\n", "a\nb\r\n": "\n"} {
		if got := textfile.LineEnd(text); got != want {
			t.Errorf("LineEnd(%q) = %q", text, got)
		}
	}
}

func TestWidth(t *testing.T) {
	for text, want := range map[string]int{"ab": 2, "中：": 4, "e\u0301": 1, "a\u200bb": 2} {
		if got := textfile.Width(text); got != want {
			t.Errorf("Width(%q) = %d, want %d", text, got, want)
		}
	}
}

// A large file is checked in chunks, whose edges fall within characters.
func TestDecodeLargeFile(t *testing.T) {
	for pad := range 4 {
		text := strings.Repeat("#", pad) + strings.Repeat("😀", 1<<19)
		if src, enc, found := textfile.Decode("f", text, 1<<22); len(found) > 0 || !enc.IsPlain() || src.Text != text {
			t.Errorf("after %d bytes, valid UTF-8 is not taken as it is: %v", pad, found)
		}
		for _, bad := range []string{"\x00", "\x80"} {
			if _, enc, found := textfile.Decode("f", text[:1<<20]+bad+text[1<<20:], 1<<22); len(found) == 0 && enc.IsPlain() {
				t.Errorf("after %d bytes, %q is taken for UTF-8 text", pad, bad)
			}
		}
	}
}
