package parser

import (
	"sync"

	"github.com/alecthomas/participle/v2"
	plex "github.com/alecthomas/participle/v2/lexer"

	"github.com/sclc/sclc/lexer"
)

// The grammar of one line. It never backtracks, so the token that it stops at is the one to blame.
// It takes any clause after any relation: sema says which belong where, and says it better.

type token = plex.Token

type line struct {
	Rule    *rule        `parser:"  @@"`
	Let     *let         `parser:"| @@"`
	Default *defaultLine `parser:"| @@"`
}

type defaultLine struct {
	Setting token `parser:"'default':Word @('label':Word | 'per':Word)"`
	Key     token `parser:"@(Word | Number | String)"`
}

type let struct {
	Name  token `parser:"'let':Word @Variable Equals"`
	Value or    `parser:"@@"`
}

type rule struct {
	Level   token    `parser:"@('required':Key | 'preferred':Key) Colon"`
	Weight  token    `parser:"@Weight?"`
	Primary or       `parser:"@@"`
	Op      token    `parser:"( @(Amp | Caret | At)"`
	Target  *or      `parser:"  @@"`
	Spread  token    `parser:"| ( @'spread':Word"`
	Skew    token    `parser:"    @Number?"`
	Max     token    `parser:"  | @'max':Word"`
	Cap     token    `parser:"    @Number )"`
	Of      *or      `parser:"  ('of':Word @@)?"`
	Accept  token    `parser:"| @'tolerates':Word"`
	Taints  []taint  `parser:"  @@ (Comma @@)* )"`
	Clauses []clause `parser:"@@*"`
}

type clause struct {
	Keyword    token `parser:"  @('per':Word | 'same':Word | 'other':Word)"`
	Key        token `parser:"  @(Word | Number | String)"`
	In         token `parser:"| @'in':Word"`
	Namespaces *or   `parser:"  @@"`
	With       token `parser:"| @'with':Word"`
	Tainted    token `parser:"  @'tainted':Word"`
}

type taint struct {
	Star    token `parser:"( @Star"`
	Key     token `parser:"| @(Word | Key | Number | String)"`
	Value   token `parser:"  (Equals @(Word | Key | Number | String))? )"`
	Effect  token `parser:"(Colon @Word)?"`
	Seconds token `parser:"('for':Word @Number)?"`
}

// or is flat, and convert gives "and" its precedence: each level of the grammar costs time on every word.
type or struct {
	First unary  `parser:"@@"`
	Rest  []next `parser:"@@*"`
}

type next struct {
	Joiner  token `parser:"@(Comma | 'and':Word | 'or':Word)"`
	Operand unary `parser:"@@"`
}

type unary struct {
	Prefix *prefixed `parser:"  @@"`
	Whole  token     `parser:"| @(Variable | Star | 'self':Word)"`
	First  token     `parser:"| @(Word | Key | Number | String)"`
	Tail   *tail     `parser:"  @@?"`
}

type tail struct {
	Value   token `parser:"  Colon @(Word | Number | String | Star)"`
	Compare token `parser:"| @(Greater | Less)"`
	Bound   token `parser:"  @Number"`
}

type prefixed struct {
	Not     token       `parser:"  @'not':Word"`
	Operand *unary      `parser:"  @@"`
	Open    token       `parser:"| ( @Open"`
	Inner   *or         `parser:"    @@"`
	Pick    token       `parser:"  | @Pick Open"`
	Values  []pickValue `parser:"    @@ (Comma @@)* )"`
	Close   token       `parser:"  @Close"`
}

type pickValue struct {
	Value token `parser:"@(Word | Number | String)"`
}

var grammar = sync.OnceValue(func() *participle.Parser[line] {
	return participle.MustBuild[line](
		participle.Lexer(lexer.Definition{}),
		participle.CaseInsensitive("Word", "Key"),
		participle.UseLookahead(0),
	)
})
