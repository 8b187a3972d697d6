package manifest

import (
	"iter"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Mark is the comment that says which compile wrote a list item. A hand-written item has the empty Mark.
type Mark string

const (
	generated = "sclc:generated"
	owned     = generated + " owner="
	// keepsDefaults follows the mark in a field that a compile has added, and where it restates what the field displaces.
	keepsDefaults = " keeps-defaults"
)

// MarkOf returns the mark of an owner, who may be nameless.
func MarkOf(owner string) Mark {
	if owner == "" {
		return generated
	}
	return Mark(owned + owner)
}

// Comment returns the text to write for the mark.
func (m Mark) Comment(keeps bool) string {
	if keeps {
		return string(m) + keepsDefaults
	}
	return string(m)
}

// cutMark returns the mark that a text starts with, if any, and what follows it.
func cutMark(text string) (Mark, string) {
	rest, found := strings.CutPrefix(text, generated)
	if !found || rest != "" && !strings.Contains(" \t#,;", rest[:1]) {
		return "", text
	}
	owner, found := strings.CutPrefix(strings.TrimLeft(rest, " \t"), "owner=")
	if !found {
		return generated, rest
	}
	end := strings.IndexAny(owner+" ", " \t#,;")
	return Mark(owned + owner[:end]), owner[end:]
}

// marksIn yields the marks in a part of a document, with their places. A mark follows any "#" of a comment.
func marksIn(doc *tree.Doc, within diag.Span) iter.Seq2[Mark, diag.Span] {
	return func(yield func(Mark, diag.Span) bool) {
		for comment := range doc.Comments(within) {
			text := comment.Text()
			if strings.HasPrefix(strings.TrimLeft(text, "# \t"), "- ") && standsAlone(comment) {
				continue // an item that has been commented out
			}
			for _, rest, found := strings.Cut(text, "#"); found; _, rest, found = strings.Cut(rest, "#") {
				rest = strings.TrimLeft(rest, " \t")
				if mark, after := cutMark(rest); mark != "" && !yield(mark, comment.Source.Span(comment.End-len(rest), comment.End-len(after))) {
					return
				}
			}
		}
	}
}

// standsAlone reports whether a place is on a line that has only a comment.
func standsAlone(at diag.Span) bool {
	text := at.Source.Text
	return strings.HasPrefix(strings.TrimLeft(text[tree.LineStart(text, at.Start):], " \t"), "#")
}

func holds(outer, at diag.Span) bool { return outer.Start <= at.Start && at.Start < outer.End }

// readMark finds the item's mark on any of its lines. From its first expression to its last, a node term's lines
// are not its own: to take a mark there for the term's would hand its hand-written expressions to the compiler.
func (item *Item) readMark(list tree.Node) {
	if list.Target().IsFlow() {
		return
	}
	expressions := item.Node.Get("matchExpressions")
	var inner diag.Span
	if expressions.Kind() == tree.List && item.Node.Contains(expressions) && !expressions.IsAlias() && !expressions.IsFlow() {
		inner = expressions.ItemText(expressions.Index(0)).To(expressions.ItemText(expressions.Index(expressions.Len() - 1)))
	}
	for mark, at := range marksIn(item.Node.Doc(), item.Text) {
		if !holds(inner, at) {
			item.Mark, item.MarkAt = mark, at
			item.KeepsDefaults = strings.HasPrefix(at.Source.Text[at.End:], keepsDefaults)
			return
		}
	}
}

// Remark returns the first comment in a part of a document that is more than a mark.
func Remark(doc *tree.Doc, within diag.Span) (diag.Span, bool) {
	for comment := range doc.Comments(within) {
		for part := range strings.SplitSeq(comment.Text(), "#") {
			if _, rest := cutMark(strings.TrimSpace(part)); rest != "" && rest != keepsDefaults {
				return comment, true
			}
		}
	}
	return diag.Span{}, false
}

// StrayMarks reports the marks in a document's workloads that ReadFields gave to no item.
// An object of a kind that is not known may have items that another run knows of.
func StrayMarks(doc *tree.Doc, objects []*Object) (found diag.List) {
	written := doc.Mentions(generated)
	if written == 0 {
		return nil
	}
	var claimed []int
	for _, o := range objects {
		for _, t := range o.Templates {
			for _, items := range t.Items {
				claimed = appendMarkOffsets(claimed, items)
			}
		}
	}
	slices.Sort(claimed)
	if claimed = slices.Compact(claimed); len(claimed) == written {
		return nil
	}
	for _, o := range objects {
		if len(o.Templates) == 0 {
			continue
		}
		within := doc.Span(0, len(doc.Text))
		if len(objects) > 1 || doc.IsItem() {
			_, end := o.Node.Range()
			within = o.Node.Extent().To(doc.Span(end, tree.LineEnd(doc.Text, end)))
		}
		for _, at := range marksIn(doc, within) {
			if _, isClaimed := slices.BinarySearch(claimed, at.Start); !isClaimed {
				found.Add(code.StrayMark.Warning(at, "this mark belongs to no item, so no compile will update or remove what it was meant for").
					WithHelp(`put one mark at the end of the item's line that starts with "- ", or delete this one`))
			}
		}
	}
	return found
}

func appendMarkOffsets(offsets []int, items []Item) []int {
	for i := range items {
		if items[i].MarkAt.Source != nil {
			offsets = append(offsets, items[i].MarkAt.Start)
		}
		offsets = appendMarkOffsets(offsets, items[i].Expressions)
	}
	return offsets
}

// HasStale reports whether some item of the template, or some expression in one, has the mark of this compile.
func (t *Template) HasStale() bool {
	return slices.ContainsFunc(t.Items[:], anyStale)
}

func anyStale(items []Item) bool {
	return slices.ContainsFunc(items, func(item Item) bool { return item.Stale || anyStale(item.Expressions) })
}
