package edit

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Entry is an entry that is to move, by its key, and the name that it is to have then.
type Entry struct {
	Key tree.Node
	As  string
}

// Move returns the edits that take some entries of one mapping, with their comments, to the mapping under some keys
// of another. It makes those that are missing. There are no edits if an entry is there already, or if they would
// change anything else, as through an anchor. In a build's document, they are for the one that the entries are written in.
func Move(entries []Entry, to tree.Node, keys ...string) []diag.Edit {
	from := entries[0].Key.Parent()
	base := from
	for base.Exists() && !base.Contains(to.Target()) {
		base = base.Parent()
	}
	if !base.Exists() {
		return nil
	}
	m := move{entries: entries}
	m.from, _ = from.PathFrom(base)
	m.to, _ = to.Target().PathFrom(base)
	if m.to = append(m.to, tree.Keys(keys...)...); !m.isFree(base) {
		return nil
	}
	if base = m.writtenBase(base); !base.Exists() {
		return nil
	}
	return m.editsIn(base)
}

// move goes by paths, since it is made in another tree than that of its entries.
type move struct {
	entries  []Entry
	from, to []tree.Step // from the innermost node that holds both
}

// isFree reports whether the way to the destination is written out in mappings, and ends in none of the entries' names.
func (m move) isFree(n tree.Node) bool {
	for _, step := range m.to {
		next := n.At(step)
		if next.Exists() && (next.IsAlias() || !n.Contains(next) || next.Kind() != tree.Map && next.Kind() != tree.Null) {
			return false
		}
		n = next
	}
	for i, e := range m.entries {
		if n.Get(e.As).Exists() || slices.ContainsFunc(m.entries[:i], func(other Entry) bool { return other.As == e.As }) {
			return false
		}
	}
	return true
}

// writtenBase returns the node that has the place of base above the entries as they are written, if one has.
func (m *move) writtenBase(base tree.Node) tree.Node {
	key := m.entries[0].Key
	written, exact := key.Written()
	if written == key {
		return base
	}
	from := written.Parent()
	base = from
	for range m.from {
		if base.Exists() {
			base = base.Parent()
		}
	}
	if !exact || !base.Exists() || base.IsOperation() {
		return tree.Node{}
	}
	built := m.from
	m.from, _ = from.PathFrom(base)
	if !slices.EqualFunc(built, m.from, func(a, b tree.Step) bool { return a.Key == b.Key }) || !m.isFree(base) {
		return tree.Node{}
	}
	return base
}

func (m move) editsIn(base tree.Node) []diag.Edit {
	x, ok := excerptOf(base)
	if !ok {
		return nil
	}
	root, from := x.doc.Root(), x.base.Follow(m.from)
	values := make([]tree.Node, len(m.entries))
	for i, e := range m.entries {
		values[i] = from.Get(e.Key.Text())
		if inherited, _ := from.MergedEntry(e.Key.Text()); inherited.Exists() || !values[i].Exists() {
			return nil
		}
	}
	mayBeNull := !from.IsShared() && (len(m.from) == 0 || m.from[len(m.from)-1].Index < 0) // as no item may, nor what is merged in
	want := m.patch(x, func(i int) tree.Value { return values[i].Value().WithoutComments() })
	if len(want.Resolve(root)) > 0 || !mayBeNull && from.Len() == len(m.entries) {
		return nil
	}
	spliced, byLines := m.lines(x)
	if source := want.At(x.path).At(m.from); !byLines {
		spliced = m.spliced(x, values)
	} else if source.emptied {
		source.Set(tree.Value{}) // its key stays, with nothing under it
	}
	if len(spliced) == 0 || !want.Verify(x.doc, spliced) {
		return nil
	}
	if strings.Count(Edited(x.doc.Span(0, len(x.doc.Text)), spliced), "#") != strings.Count(x.doc.Text, "#") { // flow style had no room for a comment
		return nil
	}
	return asFix(x.doc, joined(spliced))
}

func (m move) patch(x excerpt, value func(i int) tree.Value) *Patch {
	p := new(Patch)
	for i, e := range m.entries {
		p.At(x.path).At(m.from).KeepIfEmpty().Key(e.Key.Text()).Drop()
		p.At(x.path).At(m.to).Key(e.As).Set(value(i))
	}
	return p
}

// spliced makes a move out of or into flow style, as a patch. A value on one line keeps its text.
func (m move) spliced(x excerpt, values []tree.Node) []Edit {
	if slices.ContainsFunc(values, tree.Node.TouchesAliases) { // they would be written out
		return nil
	}
	var pairs []string
	p := m.patch(x, func(i int) tree.Value {
		text := values[i].Extent().Text()
		if isBlock(values[i]) || strings.Contains(text, "\n") {
			return values[i].Value().WithoutComments()
		}
		standIn := standInText(i)
		pairs = append(pairs, `"`+standIn+`"`, text, standIn, text)
		return tree.Text(standIn)
	})
	p.Resolve(x.doc.Root())
	s := p.Splice(x.doc)
	if len(s.ExpandedAliases)+len(s.Copies) > 0 {
		return nil
	}
	for i, e := range s.Edits {
		s.Edits[i].Text = strings.NewReplacer(pairs...).Replace(e.Text)
	}
	return s.Edits
}

// joined makes one edit of those that touch.
func joined(edits []Edit) (out []Edit) {
	for _, e := range edits {
		if last := len(out) - 1; last >= 0 && out[last].End == e.Start {
			out[last].End, out[last].Text = e.End, out[last].Text+e.Text
		} else {
			out = append(out, e)
		}
	}
	return out
}

// excerpt is a node in a small document, so that a move in a long List costs no more than its item does.
type excerpt struct {
	doc  *tree.Doc
	base tree.Node
	path []tree.Step // to base
	step int         // by which the whole indents a mapping
}

func excerptOf(n tree.Node) (excerpt, bool) {
	base := n.Excerpt(limit.FixedBytes)
	if !base.Exists() {
		return excerpt{}, false
	}
	path, _ := base.Path()
	return excerpt{base.Doc(), base, path, indentStep(n.Doc().Root())}, true
}
