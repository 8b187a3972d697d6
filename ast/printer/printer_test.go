package printer_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	plex "github.com/alecthomas/participle/v2/lexer"

	"github.com/sclc/sclc/ast/printer"
	"github.com/sclc/sclc/lexer"
	"github.com/sclc/sclc/parser"
)

func words(text string) (all []string) {
	scanner, _ := lexer.Definition{}.LexString("", text)
	tokens, _ := plex.ConsumeAll(scanner)
	for _, t := range tokens {
		if t.Type != lexer.Newline {
			all = append(all, lexer.Text(t))
		}
	}
	return all
}

// FuzzFormat checks that formatting is idempotent, and keeps every word and comment but for letter case.
func FuzzFormat(f *testing.F) {
	f.Add([]byte("REQUIRED：a＆b OR c,not(d)  ＃ why\r\n\n\n# alone\npreferred:80 KIND(Job)spread 2 of\"x\":* per zone with tainted\n"))
	f.Add([]byte("let $v=*\ndefault label k\nrequired:a tolerates*:NoExecute for 1,k=v\nrequired:a@c>1"))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, found := parser.Parse("SCFile", data)
		if found.HasErrors() {
			return
		}
		once := printer.Format(file)
		again, found := parser.Parse("SCFile", once)
		if twice := printer.Format(again); found.HasErrors() || !bytes.Equal(once, twice) {
			t.Fatalf("%q became %q, then %q: %v", data, once, twice, found)
		}
		if !slices.EqualFunc(words(file.Source.Text), words(string(once)), strings.EqualFold) {
			t.Fatalf("%q became %q", data, once)
		}
	})
}
