package parser

import (
	"slices"
	"sync"

	"github.com/alecthomas/participle/v2"
	plex "github.com/alecthomas/participle/v2/lexer"

	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/lexer"
)

// The grammar of one line. It never backtracks, so the token that it stops at is the one to blame.
// It takes any clause after any relation: sema checks which belong where, and has better messages for it.
// participle fills a field named Tokens with all the tokens that its struct matched.

type token = plex.Token
type stream = *plex.PeekingLexer

type line struct {
	Rule    *rule        `parser:"  @@"`
	Let     *let         `parser:"| @@"`
	Default *defaultLine `parser:"| @@"`
	Target  *targetLine  `parser:"| @@"`
	Include token        `parser:"| 'include':Word @String"`
}

type targetLine struct {
	Setting token `parser:"'target':Word @('kubernetes':Word | 'admission':Word)"`
	Value   token `parser:"@(Word | Number | String)"`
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
	Level           token           `parser:"@('required':Key | 'preferred':Key) Colon"`
	Weight          token           `parser:"@Weight?"`
	Primary         or              `parser:"@@"`
	SelectorOp      selectorOp      `parser:"( @@"`
	Target          *or             `parser:"  @@"`
	OptionalCountOp optionalCountOp `parser:"| ( @@"`
	OptionalCount   token           `parser:"    @Number?"`
	CountOp         countOp         `parser:"  | @@"`
	Count           token           `parser:"    @Number )"`
	Of              *or             `parser:"  ('of':Word @@)?"`
	TaintsOp        taintsOp        `parser:"| @@"`
	Taints          []taint         `parser:"  @@ (Comma @@)* )"`
	Clauses         []clause        `parser:"@@*"`
}

// The keyword of a relation, with one type for each shape of operand. The table of relations has the keywords.
type (
	selectorOp      struct{ op }
	optionalCountOp struct{ op }
	countOp         struct{ op }
	taintsOp        struct{ op }
	op              struct{ token }
)

func (o *selectorOp) Parse(s stream) error      { return o.parse(s, relation.Pods, relation.Nodes) }
func (o *optionalCountOp) Parse(s stream) error { return o.parse(s, relation.OptionalCount) }
func (o *countOp) Parse(s stream) error         { return o.parse(s, relation.Count) }
func (o *taintsOp) Parse(s stream) error        { return o.parse(s, relation.Taints) }

func (o *op) parse(s stream, operands ...relation.Operand) error {
	if !isRelation(*s.Peek(), operands...) {
		return participle.NextMatch
	}
	o.token = *s.Next()
	return nil
}

// isRelation reports whether t is the keyword of a relation that takes one of the operands.
func isRelation(t token, operands ...relation.Operand) bool {
	return slices.ContainsFunc(relation.All(), func(r relation.Relation) bool {
		return slices.Contains(operands, r.Operand) && (is(t, r.Keyword) || isRelationSign(t) && lexer.Text(t) == r.Keyword)
	})
}

func isRelationSign(t token) bool {
	return t.Type == lexer.Amp || t.Type == lexer.Caret || t.Type == lexer.At
}

type clause struct {
	Tokens      []token
	Key         token `parser:"  ('per':Word | 'same':Word | 'other':Word) @(Word | Number | String)"`
	Namespaces  *or   `parser:"| 'in':Word @@"`
	WithTainted bool  `parser:"| @('with':Word 'tainted':Word)"`
}

type taint struct {
	Tokens  []token
	Key     token `parser:"( Star | @(Word | Key | Number | String)"`
	Value   token `parser:"  (Equals @(Word | Key | Number | String))? )"`
	Effect  token `parser:"(Colon @Word)?"`
	Seconds token `parser:"('for':Word @Number)?"`
}

// or is a flat list, and convert.go gives "and" its precedence: each level of the grammar costs time on every word.
type or struct {
	First unary  `parser:"@@"`
	Rest  []next `parser:"@@*"`
}

type next struct {
	Joiner  token `parser:"@(Comma | 'and':Word | 'or':Word)"`
	Operand unary `parser:"@@"`
}

type unary struct {
	First  name      `parser:"  @@"`
	Tail   *tail     `parser:"  @@?"`
	Prefix *prefixed `parser:"| @@"`
	Whole  token     `parser:"| @(Variable | Star | 'self':Word)"`
}

// name is any word that is no keyword of a selector. Most words are one, and each alternative tried before it would cost time.
type name struct{ token }

func (n *name) Parse(s stream) error {
	t := *s.Peek()
	if t.Type != lexer.Word && t.Type != lexer.Key && t.Type != lexer.Number && t.Type != lexer.String || is(t, "not") || is(t, "self") {
		return participle.NextMatch
	}
	n.token = *s.Next()
	return nil
}

type tail struct {
	Value   token `parser:"  Colon @(Word | Number | String | Star)"`
	Compare token `parser:"| @(Greater | Less)"`
	Bound   token `parser:"  @Number"`
}

type prefixed struct {
	Tokens  []token
	Negated *unary `parser:"  'not':Word @@"`
	Inner   *or    `parser:"| Open @@ Close"`
	Pick    token  `parser:"| @Pick Open (Word | Number | String) (Comma (Word | Number | String))* Close"`
}

var grammar = sync.OnceValue(func() *participle.Parser[line] {
	return participle.MustBuild[line](
		participle.Lexer(lexer.Definition{}),
		participle.CaseInsensitive("Word", "Key"),
		participle.UseLookahead(0),
	)
})
