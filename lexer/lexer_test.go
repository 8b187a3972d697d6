package lexer_test

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	plex "github.com/alecthomas/participle/v2/lexer"

	"github.com/sclc/sclc/lexer"
)

func tokens(t *testing.T, text string) []plex.Token {
	scanner, err := lexer.Definition{}.Lex("SCFile", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	all, err := plex.ConsumeAll(scanner)
	if err != nil {
		t.Fatal(err)
	}
	return all[:len(all)-1]
}

func TestFullWidthReadsAsPlain(t *testing.T) {
	alike := func(a, b plex.Token) bool { return a.Type == b.Type && lexer.Text(a) == lexer.Text(b) }
	wide := tokens(t, "\ufeffpreferred：８０\u3000（a、b，c）＆“d”＾＊＠\u00a0$x ＃ why \r\n")
	if plain := tokens(t, "preferred:80 (a,b,c)&\"d\"^*@ $x # why\n"); !slices.EqualFunc(wide, plain, alike) {
		t.Errorf("got %v, want %v", wide, plain)
	}
	if wide[2].Type != lexer.Weight {
		t.Errorf("%v is no weight", wide[2])
	}
}

// FuzzLexer checks that the tokens are the text, in order, with nothing but space left out.
func FuzzLexer(f *testing.F) {
	f.Add("preferred：80 kind(Job) and not a:\"b\" @ c > 1 # x\r\nlet $v = *")
	f.Add("\"open $ \x00 中文")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		end := 0
		for _, token := range append(tokens(t, text), plex.Token{Pos: plex.Position{Offset: len(text)}}) {
			gap := strings.TrimFunc(text[end:token.Pos.Offset], func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
			if end = token.Pos.Offset + len(token.Value); gap != "" || text[token.Pos.Offset:end] != token.Value {
				t.Fatalf("token %q at %d, after %q", token.Value, token.Pos.Offset, gap)
			}
			lexer.Text(token)
		}
	})
}
