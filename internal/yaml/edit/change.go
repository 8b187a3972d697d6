package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/textfile"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Change is a patch of one node, whose text a fix keeps as far as it can. Its edits are parsed and compared with what
// was meant, and where that fails there are none.
type Change struct {
	*Patch
	root  *Patch
	node  tree.Node
	moved []movedItem
}

// movedItem is an item that goes into another list with its own text.
type movedItem struct {
	item   tree.Node
	value  tree.Value // that it is to have there
	within []Edit     // which give it that
}

func NewChange(n tree.Node) *Change {
	root := new(Patch)
	path, _ := n.Path()
	return &Change{Patch: root.At(path).KeepIfEmpty(), root: root, node: n}
}

// StandIn returns what to append for an item that is moved. A Patch writes only data, without quotes, comments and style.
func (c *Change) StandIn(item tree.Node, value tree.Value, within ...Edit) tree.Value {
	c.moved = append(c.moved, movedItem{item, value, within})
	return tree.Text(standInText(len(c.moved) - 1))
}

func standInText(i int) string { return fmt.Sprintf("moved-by-sclc-%d-", i) }

// resolve fails where a key on the way is there twice.
func (c *Change) resolve() bool {
	path, _ := c.node.Path()
	root := c.node.Doc().Root()
	return root.Follow(path) == c.node && len(c.root.Resolve(root)) == 0
}

// Edits returns none if the change would reach other places through an anchor.
func (c *Change) Edits() []diag.Edit {
	if !c.resolve() {
		return nil
	}
	doc := c.node.Doc()
	spliced := c.root.Splice(doc)
	if len(spliced.ExpandedAliases) > 0 {
		return nil
	}
	for i, m := range c.moved {
		for j, e := range spliced.Edits {
			spliced.Edits[j].Text = m.writeInto(e, standInText(i))
		}
	}
	if !keepComments(doc, spliced.Edits) {
		return nil
	}
	return c.verified(spliced.Edits)
}

// EditedAs is Edits for a change that is better made by replacing some words.
func (c *Change) EditedAs(edits ...Edit) []diag.Edit {
	if !c.resolve() {
		return nil
	}
	slices.SortFunc(edits, func(a, b Edit) int { return a.Start - b.Start })
	return c.verified(edits)
}

func (c *Change) verified(edits []Edit) []diag.Edit {
	meant := c
	if len(c.moved) > 0 {
		meant = NewChange(c.node)
		meant.Set(c.withMoved(c.Apply(c.node.Value())))
	}
	if !meant.root.Verify(c.node.Doc(), edits) {
		return nil
	}
	return asFix(c.node.Doc(), edits)
}

func asFix(doc *tree.Doc, edits []Edit) []diag.Edit {
	src := doc.Span(0, 0).Source
	return xslices.Map(edits, func(e Edit) diag.Edit { return src.Span(e.Start, e.End).Replace(e.Text) })
}

func (c *Change) withMoved(v tree.Value) tree.Value {
	for i, m := range c.moved {
		if v.Kind == tree.String && v.Text == standInText(i) {
			return m.value
		}
	}
	v.Items = xslices.Map(v.Items, c.withMoved)
	return v
}

// writeInto returns the text of an edit with the item in place of its stand-in.
func (m movedItem) writeInto(e Edit, standIn string) string {
	before, after, found := strings.Cut(e.Text, standIn)
	if !found {
		return e.Text
	}
	before, after = strings.TrimSuffix(before, `"`), strings.TrimPrefix(after, `"`)
	line, at := before[tree.LineStart(before, len(before)):], m.item.Extent()
	switch intoBlock := strings.TrimSpace(line) == "-"; {
	case intoBlock:
		at.End = m.item.Parent().ItemText(m.item).End // with its last comment
	case !m.item.IsFlow():
		return before + string(m.value.AppendFlow(nil)) + after
	}
	text := Edited(at, m.within)
	if strings.Contains(text, "\n") && strings.Trim(line, " \t-") == "" {
		text = strings.TrimLeft(reindented(text, m.item.Indent(), len(line)), " ")
	}
	return before + text + after
}

// keepComments leaves each comment that the edits would lose on a line of its own. It fails where there is no room for one.
func keepComments(doc *tree.Doc, edits []Edit) bool {
	src := doc.Span(0, 0).Source
	var inserted []string
	for _, e := range edits {
		for line := range strings.Lines(e.Text) {
			inserted = append(inserted, strings.TrimSpace(line))
		}
	}
	for i, e := range edits {
		removed := src.Span(e.Start, e.End)
		for comment := range doc.Comments(removed) {
			if slices.ContainsFunc(inserted, func(line string) bool { return strings.HasSuffix(line, comment.Text()) }) {
				continue
			}
			if e.Text != "" || e.Start > 0 && src.Text[e.Start-1] != '\n' || src.Text[e.End-1] != '\n' {
				return false
			}
			margin := strings.TrimSuffix(removed.Text(), strings.TrimLeft(removed.Text(), " "))
			edits[i].Text += margin + comment.Text() + textfile.LineEnd(removed.Text())
		}
	}
	return true
}

// Word returns the edit that gives a scalar any other word, in the quotes that it has or needs. Unlike tree.Node.Respell
// it refuses nothing, and so is only for a Change, which verifies it.
func Word(n tree.Node, word string) Edit {
	at := n.Extent()
	if strings.HasPrefix(at.Text(), `"`) || strings.HasPrefix(at.Text(), "'") {
		return Edit{Start: at.Start + 1, End: at.End - 1, Text: word}
	}
	return Edit{Start: at.Start, End: at.End, Text: string(tree.Text(word).AppendFlow(nil))}
}
