package edit

import (
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/textfile"
	"github.com/sclc/sclc/internal/yaml/tree"
)

type Edit struct {
	Start, End int
	Text       string
}

type Spliced struct {
	Edits       []Edit    // in order, with offsets in the file
	CommentLost diag.Span // the first place where flow style left no room for a comment
	// InsertsLinesOnly says that the edits only add whole lines between the lines of plain block YAML, which cannot go wrong.
	InsertsLinesOnly bool
	ExpandedAliases  []diag.Span // aliases that were written out because their anchor changes
	Copies           []Copy
}

// Copy is a shared value that was written out to be changed, and so no longer follows its anchor.
type Copy struct {
	At  diag.Span // the alias, or the merge key
	Key string    // under which the copy stands, if it is not the whole alias
}

// Splice turns the patch, after Resolve, into edits.
func (p *Patch) Splice(doc *tree.Doc) Spliced {
	memory, _ := scratchPool.Get().(*scratch)
	defer scratchPool.Put(memory)
	memory.slotStack = memory.slotStack[:0]
	s := splicer{doc: doc, text: doc.Text, style: styleOf(doc.Root(), p), hasDirectives: doc.Mentions(Directive) > 0, scratch: memory}
	if root := (slot{value: doc.Root(), patch: p}); len(doc.Aliases()) > 0 {
		s.visitWithAliases(root)
	} else {
		s.visit(root)
	}
	s.closeBlockScalars()
	s.keepNoFinalNewline()
	base := doc.Span(0, 0).Start
	s.InsertsLinesOnly = doc.PlainBlock && s.CommentLost.Source == nil && strings.HasSuffix(s.text, "\n")
	for i, e := range s.Edits {
		s.InsertsLinesOnly = s.InsertsLinesOnly && e.Start == e.End && e.Start > 0 && s.text[e.Start-1] == '\n' && strings.HasSuffix(e.Text, "\n")
		s.Edits[i].Start += base
		s.Edits[i].End += base
	}
	return s.Spliced
}

// Pieces yields the text of a span with the edits made, piece by piece.
func Pieces(at diag.Span, edits []Edit, yield func(string)) {
	start := at.Start
	for _, e := range edits {
		yield(at.Source.Text[start:e.Start])
		yield(e.Text)
		start = e.End
	}
	yield(at.Source.Text[start:at.End])
}

// AppendEdited appends the text of a span with the edits made.
func AppendEdited(text []byte, at diag.Span, edits []Edit) []byte {
	size := 0
	Pieces(at, edits, func(piece string) { size += len(piece) })
	text = slices.Grow(text, size)
	Pieces(at, edits, func(piece string) { text = append(text, piece...) })
	return text
}

func Edited(at diag.Span, edits []Edit) string { return viewed(AppendEdited(nil, at, edits)) }

// viewed returns bytes as a string, without a copy. They must not change while that is in use.
func viewed(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

type splicer struct {
	Spliced
	doc           *tree.Doc
	text          string
	style         tree.Style
	hasDirectives bool
	changed       map[tree.Node]bool // written nodes whose value changes, so that their aliases must be expanded
	*scratch
}

// scratch is memory that is used again from one document to the next.
type scratch struct {
	slotStack []slot
	writer    lineWriter
	lastEntry []tree.Value // the one that was last added to a mapping, which the next workload is likely to get too

	editedText []byte // for Verify, with its tree
	edited     tree.Doc
}

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

// slot is where a value is written: in a mapping under a key, in a list, or at the top.
type slot struct {
	parent, key, value tree.Node
	patch              *Patch // nil if the value stays as it is
}

func (at slot) dropped() bool { return at.patch != nil && at.patch.drop }

func (s *splicer) edit(start, end int, text string) {
	s.Edits = append(s.Edits, Edit{start, end, text})
}

func (s *splicer) visit(at slot) {
	n, p := at.value, at.patch
	inBlock := at.parent.Exists() && !at.parent.IsFlow() && (at.key.Exists() || s.hasDirectives)
	switch {
	case p == nil:
	case n.IsAlias():
		s.replace(at, s.override(at))
	case p.emptied && n.IsFlow() && s.hasRemarks(n):
		s.flow(n, p)
	case !at.parent.Exists() && !s.doc.JSON && (p.emptied && !n.IsFlow() || n.Len() == 0):
		s.replaceRoot(at, p.Apply(n.Value()))
	case p.set != nil || p.retypes(n) || inBlock && n.IsFlow() && n.Len() == 0:
		s.replace(at, p.Apply(n.Value()))
	case n.IsFlow():
		s.flow(n, p)
	case n.Kind() == tree.List:
		s.blockList(n, p)
	default:
		s.blockMap(n, p)
	}
}

// written returns what is written in a collection.
func (s *splicer) written(n tree.Node, p *Patch) []slot {
	base := len(s.slotStack)
	for i, item := range n.Items() {
		s.slotStack = append(s.slotStack, slot{parent: n, value: item, patch: p.find("", i)})
	}
	for key, value := range n.OwnEntries() {
		s.slotStack = append(s.slotStack, slot{n, key, value, p.find(key.Text(), -1)})
	}
	return s.slotStack[base:]
}

// slots returns what is written in a collection, and the entries or items to add to it.
func (s *splicer) slots(n tree.Node, p *Patch) (slots []slot, added []tree.Value) {
	slots = s.written(n, p)
	for i, at := range slots {
		if at.patch != nil && !at.patch.drop && s.isNeedless(at) {
			slots[i].patch = &Patch{drop: true}
		}
	}
	for _, child := range p.children {
		if child.index >= 0 || slices.ContainsFunc(slots, func(at slot) bool { return at.key.Text() == child.key }) {
			continue
		}
		if inherited := n.Get(child.key); inherited.Exists() || len(s.lastEntry) == 0 || !child.makes(s.lastEntry[0]) {
			s.lastEntry = []tree.Value{child.Apply(inherited.Value().As(child.key))}
		}
		if added == nil {
			added = s.lastEntry
		} else {
			added = append(added, s.lastEntry...)
		}
	}
	if added == nil {
		return slots, p.add
	}
	return slots, append(added, p.add...)
}

// keepNoFinalNewline keeps a text that has no final line end that way, and still ends each line before the last.
func (s *splicer) keepNoFinalNewline() {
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
		open := tail.Len() == 0 && !s.isLineStart(start) || tail.Len() > 0 && !strings.HasSuffix(tail.String(), "\n")
		if open && e.Start == end && strings.HasSuffix(e.Text, "\n") {
			tail.WriteString(eol)
		}
		tail.WriteString(e.Text)
	}
	text := strings.TrimSuffix(strings.TrimSuffix(tail.String(), "\n"), "\r")
	if text == "" && start > 0 && s.isLineStart(start) {
		if lineEnd := start - len(s.lineEndAt(start)); !s.endsBlockScalar(s.doc.Root(), lineEnd) {
			start = lineEnd
		}
	}
	s.Edits = append(s.Edits[:first], Edit{start, end, text})
}

// lineEndAt returns the line end last used before an offset, so that a file of mixed ones stays as mixed as it was.
func (s *splicer) lineEndAt(offset int) string {
	return textfile.LineEnd(s.text[max(tree.LineStart(s.text, offset)-len("\r\n"), 0):])
}
