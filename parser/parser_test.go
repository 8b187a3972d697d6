package parser_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sclc/sclc/ast/printer"
	"github.com/sclc/sclc/internal/test/testenv"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

// Good lines with a few slips either get an error with a place and a fix, or format to a line that is as good.
func TestSlipsOfTheHand(t *testing.T) {
	lines := []string{
		"required : a ^ b", "preferred : 80 a & ( b , c : d ) per zone in * same k", "let $v = not a and k : *", "default per zone",
		"required : kind ( Job , Pod ) @ cores > 7", "required : a tolerates k = v : NoExecute for 5 , *", "preferred : a spread 2 of self with tainted",
	}
	words := strings.Fields(strings.Join(lines, " ") + ` max or other label name "" "not" "a b" " ： ＃ # $ 007 -1 < ! 中 \ ” 　`)
	testenv.Check(t, func(t *rapid.T) {
		line := strings.Fields(rapid.SampledFrom(lines).Draw(t, "line"))
		for range rapid.IntRange(1, 3).Draw(t, "slips") {
			i := rapid.IntRange(0, len(line)-1).Draw(t, "place")
			word := rapid.SampledFrom(words).Draw(t, "word")
			line[i] = rapid.SampledFrom([]string{"", word, word + line[i], line[i] + " " + word}).Draw(t, "slip")
		}
		text := strings.Join(line, " ")
		file, found := parser.Parse("SCFile", []byte(text))
		_, meaning := sema.Analyze(file)
		for _, d := range append(found, meaning...) {
			if d.Span.Line() != 1 || d.Span.End < d.Span.Start || d.Help == "" {
				t.Fatalf("%s: %v lacks a place or a fix", text, d)
			}
		}
		once := printer.Format(file)
		again, more := parser.Parse("SCFile", once)
		_, meaningAgain := sema.Analyze(again)
		if twice := printer.Format(again); string(twice) != string(once) || len(more) != len(found) || len(meaningAgain) != len(meaning) {
			t.Fatalf("%s\n%v %v\n%s%v %v\n%s", text, found, meaning, once, more, meaningAgain, twice)
		}
	})
}

func TestAStrayCarriageReturnHidesNoRule(t *testing.T) {
	if _, found := parser.Parse("SCFile", []byte("# why\rrequired: a ^ b\nrequired: a ^ c\n")); !found.HasErrors() {
		t.Error("the first rule is silently taken for part of the comment")
	}
}
