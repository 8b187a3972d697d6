package edit

import (
	"slices"
	"strings"
	"sync"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Edit replaces a range of a file's text.
type Edit struct {
	Start, End int
	Text       string
}

// Spliced is a patch as edits to the text.
type Spliced struct {
	Edits    []Edit    // in order, with offsets in the file
	Unmarked diag.Span // the first place where flow style left no room for a comment
	// Routine says that the edits only add whole lines between the lines of plain block YAML, which cannot go wrong.
	Routine  bool
	Expanded []diag.Span // aliases that were written out because their anchor changes
}

// Splice turns a settled patch into edits.
func (p *Patch) Splice(doc *tree.Doc) Spliced {
	memory, _ := scratches.Get().(*scratch)
	defer scratches.Put(memory)
	memory.slotStack, memory.patchStack = memory.slotStack[:0], memory.patchStack[:0]
	s := splicer{doc: doc, text: doc.Text, style: styleOf(doc.Root(), p), scratch: memory}
	if len(doc.Aliases()) > 0 {
		s.findChanged(doc.Root(), p)
	}
	s.visit(slot{value: doc.Root()}, p)
	s.unshare()
	s.keepLastLineOpen()
	base := doc.Span(0, 0).Start
	s.Routine = doc.Plain && s.Unmarked.Source == nil && strings.HasSuffix(s.text, "\n")
	for i, e := range s.Edits {
		s.Routine = s.Routine && e.Start == e.End && e.Start > 0 && s.text[e.Start-1] == '\n' && strings.HasSuffix(e.Text, "\n")
		s.Edits[i].Start += base
		s.Edits[i].End += base
	}
	return s.Spliced
}

// Pieces yields text[start:end] with the edits made, piece by piece.
func Pieces(at diag.Span, edits []Edit, yield func(string)) {
	start := at.Start
	for _, e := range edits {
		yield(at.Source.Text[start:e.Start])
		yield(e.Text)
		start = e.End
	}
	yield(at.Source.Text[start:at.End])
}

// Edited returns the text of a span with the edits made.
func Edited(at diag.Span, edits []Edit) string {
	var out strings.Builder
	size := at.End - at.Start
	for _, e := range edits {
		size += len(e.Text)
	}
	out.Grow(size)
	Pieces(at, edits, func(piece string) { out.WriteString(piece) })
	return out.String()
}

type splicer struct {
	Spliced
	doc     *tree.Doc
	text    string
	style   tree.Style
	changed map[tree.Node]bool // written nodes whose value changes, and so can be aliased no more
	gone    []tree.Node        // written nodes whose text goes
	*scratch
}

// scratch is memory that is used again from one document to the next.
type scratch struct {
	slotStack  []slot
	patchStack []*Patch
	buffer     []byte
	last       string // the lines last inserted, which the next workload is likely to get too
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// slot is where a value is written: in a mapping under a key, in a list, or at the top.
type slot struct{ parent, key, value tree.Node }

func (s *splicer) edit(start, end int, text string) {
	s.Edits = append(s.Edits, Edit{start, end, text})
}

func (s *splicer) visit(at slot, p *Patch) {
	n := at.value
	inBlock := at.key.Exists() && !at.parent.IsFlow()
	switch {
	case n.IsAlias():
		s.replace(at, s.override(at, p))
	case p.set != nil || n.Kind() == tree.Null || inBlock && n.IsFlow() && n.Len() == 0:
		s.replace(at, p.Apply(n.Value()))
	case n.IsFlow():
		s.flow(n, p)
	case n.Kind() == tree.List:
		s.blockList(n, p)
	default:
		s.blockMap(n, p)
	}
}

// slots returns what is written in a collection, each with its patch or nil, and the entries or items to add to it.
func (s *splicer) slots(n tree.Node, p *Patch) (slots []slot, patches []*Patch, added []tree.Value) {
	slots, patches, base := s.slotStack, s.patchStack, len(s.slotStack)
	for i, item := range n.Items() {
		slots, patches = append(slots, slot{parent: n, value: item}), append(patches, p.find("", i))
	}
	for key, value := range n.Written() {
		kid := p.find(key.Text(), -1)
		if kid != nil && !kid.drop {
			// An override that has come back to what it overrides is not needed.
			if _, inherited := n.Inherited(kid.key); inherited.Exists() && inherited.Value().Equal(kid.Apply(value.Value())) {
				kid = &Patch{drop: true}
			}
		}
		slots, patches = append(slots, slot{n, key, value}), append(patches, kid)
	}
	s.slotStack, s.patchStack = slots, patches
	slots, patches = slots[base:], patches[base:]
	for _, kid := range p.kids {
		if kid.index < 0 && !slices.ContainsFunc(slots, func(at slot) bool { return at.key.Text() == kid.key }) {
			added = append(added, kid.Apply(n.Get(kid.key).Value().As(kid.key)))
		}
	}
	return slots, patches, append(added, p.add...)
}

// keepLastLineOpen sees to it that a text with no final line end gets none, and loses none in the middle.
func (s *splicer) keepLastLineOpen() {
	end := len(s.text)
	first := slices.IndexFunc(s.Edits, func(e Edit) bool { return e.End == end })
	if first < 0 || strings.HasSuffix(s.text, "\n") {
		return
	}
	for first > 0 && s.Edits[first-1].End == s.Edits[first].Start {
		first--
	}
	start, eol := s.Edits[first].Start, s.lineEndAt(end)
	var tail strings.Builder
	for _, e := range s.Edits[first:] {
		open := tail.Len() == 0 && s.text[start-1] != '\n' || tail.Len() > 0 && !strings.HasSuffix(tail.String(), "\n")
		if open && e.Start == end && strings.HasSuffix(e.Text, "\n") {
			tail.WriteString(eol)
		}
		tail.WriteString(e.Text)
	}
	text := strings.TrimSuffix(strings.TrimSuffix(tail.String(), "\n"), "\r")
	if text == "" && s.text[start-1] == '\n' && !s.endsBlockScalar(s.doc.Root(), tree.LineEnd(s.text, tree.LineStart(s.text, start-1))) {
		start = tree.LineEnd(s.text, tree.LineStart(s.text, start-1))
	}
	s.Edits = append(s.Edits[:first], Edit{start, end, text})
}

// endsBlockScalar reports whether a "|" or ">" scalar within n ends at the offset. A line end after it is part of its value.
func (s *splicer) endsBlockScalar(n tree.Node, offset int) bool {
	start, end := n.Range()
	if start >= offset || end < offset {
		return false
	}
	for child := range n.Children() {
		if s.endsBlockScalar(child, offset) {
			return true
		}
	}
	return end == offset && n.Kind() == tree.String && (s.text[start] == '|' || s.text[start] == '>')
}

// lineEndAt returns the line end last used before an offset, so that a file of mixed ones stays as mixed as it was.
func (s *splicer) lineEndAt(offset int) string {
	i := strings.LastIndexByte(s.text[:offset], '\n')
	if i < 0 {
		i = strings.IndexByte(s.text, '\n')
	}
	if i > 0 && s.text[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}
