// Package lexer turns sclang text into tokens, as a participle lexer definition.
//
// It never fails: text that fits no token becomes an Invalid one, for the parser to explain. A token's Value is its
// source text, so it ends at Pos.Offset+len(Value); Text gives its plain form.
package lexer

import (
	"io"
	"strings"
	"unicode"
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

const signs = ":,=*()&^@><" // in the order of the types from Colon on

// Definition is the lexer, for participle.Lexer.
type Definition struct{}

// Symbols names the token types for the grammar.
func (Definition) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF": lexer.EOF, "Invalid": Invalid, "Newline": Newline, "Comment": Comment,
		"Word": Word, "Number": Number, "Weight": Weight, "Key": Key, "Pick": Pick, "String": String, "Variable": Variable,
		"Colon": Colon, "Comma": Comma, "Equals": Equals, "Star": Star, "Open": Open, "Close": Close,
		"Amp": Amp, "Caret": Caret, "At": At, "Greater": Greater, "Less": Less,
	}
}

// Lex reads all of r, which must be UTF-8.
func (d Definition) Lex(filename string, r io.Reader) (lexer.Lexer, error) {
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	return d.LexString(filename, string(text))
}

// LexString is Lex without the copy.
func (Definition) LexString(filename, text string) (lexer.Lexer, error) {
	return &scanner{text: text, pos: lexer.Position{Filename: filename, Line: 1, Column: 1}}, nil
}

type scanner struct {
	text string
	pos  lexer.Position
	head int // how many tokens of "preferred:" the line has begun with, or -1 after any other token
}

func (s *scanner) Next() (lexer.Token, error) {
	s.advance(prefixLen(s.text[s.pos.Offset:], isSpace))
	rest := s.text[s.pos.Offset:]
	if rest == "" {
		return lexer.EOFToken(s.pos), nil
	}
	kind, size := classify(rest)
	token := lexer.Token{Type: kind, Value: rest[:size], Pos: s.pos}
	s.advance(size)
	if s.head == 2 && isNumber(token.Value) {
		token.Type = Weight
	}
	switch {
	case kind == Newline:
		s.pos.Line++
		s.pos.Column = 1
		s.head = 0
	case s.head == 0 && strings.EqualFold(token.Value, "preferred"), s.head == 1 && kind == Colon:
		s.head++
	default:
		s.head = -1
	}
	return token, nil
}

func (s *scanner) advance(size int) {
	s.pos.Column += utf8.RuneCountInString(s.text[s.pos.Offset : s.pos.Offset+size])
	s.pos.Offset += size
}

// classify returns the type and the size of the token that text starts with.
func classify(text string) (lexer.TokenType, int) {
	first, size := utf8.DecodeRuneInString(text)
	switch r := toASCII(first); {
	case r == '\n':
		return Newline, size
	case r == '#':
		return Comment, prefixLen(text, func(r rune) bool { return r != '\n' })
	case r == '"':
		size += prefixLen(text[size:], func(r rune) bool { return r != '"' && r != '\n' })
		if last, n := utf8.DecodeRuneInString(text[size:]); toASCII(last) == '"' {
			return String, size + n
		}
		return Invalid, size
	case r == '$':
		if n := prefixLen(text[size:], isWord); n > 0 {
			return Variable, size + n
		}
		return Invalid, size
	case isWord(r):
		size = prefixLen(text, isWord)
		return wordType(text[:size], text[size:]), size
	case strings.ContainsRune(signs, r):
		return Colon + lexer.TokenType(strings.IndexRune(signs, r)), size
	}
	return Invalid, size
}

// wordType tells words apart by what follows them, which lets the grammar decide on one token.
func wordType(word, rest string) lexer.TokenType {
	first, _ := utf8.DecodeRuneInString(rest[prefixLen(rest, isSpace):])
	switch next := toASCII(first); {
	case next == ':':
		return Key
	case next == '(' && (strings.EqualFold(word, "kind") || strings.EqualFold(word, "name") || strings.EqualFold(word, "namespace")):
		return Pick
	case isNumber(word):
		return Number
	}
	return Word
}

// prefixLen returns the size of the longest prefix whose characters, folded to ASCII, all pass the test.
func prefixLen(text string, test func(rune) bool) int {
	for i, r := range text {
		if !test(toASCII(r)) {
			return i
		}
	}
	return len(text)
}

func isNumber(word string) bool {
	return prefixLen(word, func(r rune) bool { return '0' <= r && r <= '9' }) == len(word)
}

func isSpace(r rune) bool { return r != '\n' && unicode.IsSpace(r) }

// isWord admits every letter, so that a label in Chinese is one bad label and not many bad characters.
func isWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_' || r == '.' || r == '/'
}

// Text returns a token with full-width characters folded to ASCII, and without the quotes of a string,
// the $ of a variable or the # of a comment.
func Text(t lexer.Token) string {
	switch t.Type {
	case Comment:
		_, mark := utf8.DecodeRuneInString(t.Value)
		return strings.TrimRightFunc(t.Value[mark:], isSpace)
	case String:
		return strings.Trim(strings.Map(toASCII, t.Value), `"`)
	case Variable:
		return strings.Map(toASCII, t.Value)[1:]
	}
	return strings.Map(toASCII, t.Value)
}

// toASCII folds what Chinese input methods and word processors type in place of ASCII.
func toASCII(r rune) rune {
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
