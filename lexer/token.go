package lexer

import (
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"
)

// The token types.
const (
	Invalid lexer.TokenType = iota + 1
	Newline
	Comment
	Word
	Number // a word of digits
	Weight // a number right after "preferred:"
	Key    // a word before a colon, which is never a keyword of a selector
	Pick   // kind, name or namespace, before a parenthesis
	String
	Variable
	Colon
	Comma
	Equals
	Star
	Open
	Close
	Amp
	Caret
	At
	Greater
	Less
)

// punctuation relies on the order of the types from Colon on.
func punctuation(r rune) lexer.TokenType {
	if i := strings.IndexRune(":,=*()&^@><", r); i >= 0 {
		return Colon + lexer.TokenType(i)
	}
	return Invalid
}

// Text returns what a token says: in plain characters, and without the quotes of a string,
// the $ of a variable or the # of a comment.
func Text(t lexer.Token) string {
	switch t.Type {
	case Comment:
		_, mark := utf8.DecodeRuneInString(t.Value)
		return strings.TrimRightFunc(t.Value[mark:], isSpace)
	case String:
		return strings.Trim(strings.Map(plain, t.Value), `"`)
	case Variable:
		return strings.Map(plain, t.Value)[1:]
	}
	return strings.Map(plain, t.Value)
}

// plain folds what Chinese input methods and word processors type in place of ASCII.
func plain(r rune) rune {
	switch {
	case r < 0x80:
		return r
	case '！' <= r && r <= '～':
		return r - '！' + '!'
	case r == '、':
		return ','
	case r == '“' || r == '”':
		return '"'
	case r == '\ufeff':
		return ' '
	}
	return r
}
