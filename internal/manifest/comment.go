package manifest

import (
	"iter"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/width"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// PodsComment starts the comment which declares that a mapping holds the placement fields of some pods.
const PodsComment = edit.Directive

// Declaration is one such comment.
type Declaration struct {
	At      diag.Span
	Mapping tree.Node // or a null, or a block of text that holds Helm values
	key     tree.Node
	labels  selector.Labels // in the order in which they are written; a bare name has no key
}

// MayDeclare reports whether a text may hold the comment, be it misspelled.
func MayDeclare(text string) bool {
	return mayDeclare(func(word string) int { return tree.Mentions(text, word) })
}

func mayDeclare(mentions func(word string) int) bool {
	return mentions("sclc:") > 0 && mentions("sclc:pod")+mentions("sclc: pod") > 0
}

// Declarations reads those of a document.
func Declarations(doc *tree.Doc) (all []Declaration, faults diag.List) {
	if !mayDeclare(doc.Mentions) {
		return nil, nil
	}
	count := 0
	for _, at := range podsComments(doc) {
		if count++; count > limit.Declarations {
			return nil, diag.List{code.Limit.Error(at, "this document has more than %d %s comments", limit.Declarations, PodsComment).WithHelp("split it into several files")}
		}
	}
	first := map[tree.Node]diag.Span{}
	for comment, at := range podsComments(doc) {
		d := Declaration{At: at}
		fault := d.readLabels()
		if fault == nil {
			fault = d.findMapping(doc, comment)
		}
		if earlier, twice := first[d.Mapping]; fault == nil && twice {
			fault = new(code.PodsComment.Error(at, "this mapping has such a comment already").WithRelated(earlier, "the first").
				WithHelp(`keep one, and join its labels with "and"`))
		}
		if fault != nil {
			faults.Add(*fault)
			continue
		}
		first[d.Mapping], all = at, append(all, d)
	}
	return all, faults
}

// podsComments yields each comment that has a declaration, and that part of it. Alone on a line, it must come first:
// anything before it may be a key that has been commented out.
func podsComments(doc *tree.Doc) iter.Seq2[diag.Span, diag.Span] {
	return func(yield func(diag.Span, diag.Span) bool) {
		for comment := range doc.Comments(doc.Span(0, len(doc.Text))) {
			start := comment.Start
			for i, part := range strings.Split(comment.Text(), "#") {
				words := strings.TrimSpace(part)
				at := comment.Source.Span(start+strings.Index(part, words), start+strings.Index(part, words)+len(words))
				if (strings.HasPrefix(words, "sclc:pod") || strings.HasPrefix(words, "sclc: pod")) && !yield(comment, at) {
					return
				}
				if start += len(part) + 1; i > 0 && standsAlone(comment) && !strings.HasPrefix(words, "sclc:") {
					break
				}
			}
		}
	}
}

var labelPattern = sync.OnceValue(func() *regexp.Regexp {
	const word = `("[^"]*"|[^\s":,()*$=!]+)`
	return regexp.MustCompile(`^` + word + `(?:\s*:\s*` + word + `)?(?:\s+(and)(?:\s+|$)|$)`)
})

func (d *Declaration) readLabels() *diag.Diagnostic {
	const example = `write labels that all of the pods have, as in "# ` + PodsComment + ` app.kubernetes.io/name:vault and component:server"`
	fault := func(format string, args ...any) *diag.Diagnostic {
		return new(code.PodsComment.Error(d.At, format, args...).WithHelp(example))
	}
	rest, spelt := strings.CutPrefix(d.At.Text(), PodsComment)
	if !spelt || rest != "" && rest == strings.TrimSpace(rest) {
		return fault("the comment must start with %q and a space", PodsComment)
	}
	for rest, more := strings.TrimSpace(width.Narrow.String(rest)), true; more; {
		parts := labelPattern().FindStringSubmatch(rest)
		switch {
		case rest == "":
			return fault("a label is missing at the end of this comment")
		case parts == nil || parts[2] == "" && (parts[1] == "self" || parts[1] == "and" || parts[1] == "not"):
			return fault(`only plain labels, joined by "and", can stand here, and %s is not that`, spell.Quote(rest))
		}
		label := selector.Label{Value: strings.Trim(parts[1], `"`)}
		if parts[2] != "" {
			label = selector.Label{Key: label.Value, Value: strings.Trim(parts[2], `"`)}
		}
		if parts[2] != "" && len(validation.IsQualifiedName(label.Key)) > 0 || len(validation.IsValidLabelValue(label.Value)) > 0 {
			return fault("no pod can have the label %s", spell.Quote(strings.TrimSuffix(strings.TrimSpace(parts[0]), " and")))
		}
		for _, other := range d.labels {
			if other.Key == label.Key {
				return fault("a pod has one value for a label, and this gives it two: %s and %s", spell.Quote(other.Value), spell.Quote(label.Value))
			}
		}
		d.labels, rest, more = append(d.labels, label), rest[len(parts[0]):], parts[3] != ""
	}
	return nil
}

// step is an entry or an item on the way to a comment.
type step struct {
	key, value tree.Node
	start      int // of the key, or of the dash
}

// stepsTo returns the way to the last entry or item that starts before an offset.
func stepsTo(n tree.Node, offset int) (steps []step) {
	for !n.IsAlias() {
		if _, end := n.Range(); n.IsFlow() && end <= offset {
			break
		}
		var last step
		for key, value := range n.OwnEntries() {
			if start, _ := key.Range(); start < offset {
				last = step{key, value, start}
			}
		}
		for _, item := range n.Items() {
			start, _ := item.Range()
			if !n.IsFlow() {
				start = n.ItemLine(item) + n.Indent()
			}
			if start < offset {
				last = step{value: item, start: start}
			}
		}
		if !last.value.Exists() {
			break
		}
		steps, n = append(steps, last), last.value
	}
	return steps
}

func (d *Declaration) findMapping(doc *tree.Doc, comment diag.Span) *diag.Diagnostic {
	const where = `put it at the end of the line of the key that holds "affinity" and "tolerations", or alone on a line beside those`
	fault := func(format string, args ...any) *diag.Diagnostic {
		return new(code.PodsComment.Error(d.At, format, args...).WithHelp(where))
	}
	if doc.Root().Kind() == tree.Null {
		return new(code.PodsComment.Error(d.At, "this comment stands in no mapping").WithHelp(`move it below the "---"; in an empty file, write {} under it`))
	}
	offset := comment.Start - doc.Span(0, 0).Start
	line := tree.LineStart(doc.Text, offset)
	meant := step{value: doc.Root()}
	for _, s := range stepsTo(doc.Root(), offset) {
		_, end := s.value.Range()
		switch {
		case !standsAlone(comment):
			if s.start >= line && !meant.key.Exists() {
				meant = s
			}
		case s.start-tree.LineStart(doc.Text, s.start) < offset-line:
			meant = s
		case end > offset && s.value.Len() > 0:
			return fault("this comment is not indented like the lines around it, so it is unclear which mapping it is for")
		}
	}
	d.key, d.Mapping = meant.key, meant.value
	switch kind := d.Mapping.Kind(); {
	case d.Mapping == doc.Root() && !standsAlone(comment) && !strings.HasPrefix(doc.Text[line:], "---") && !d.Mapping.IsFlow():
		return fault("this comment is not on the line of a key")
	case kind != tree.Map && kind != tree.Null && !holdsValues(d.key, d.Mapping):
		return fault("this comment is on %s, and only a mapping can hold placement fields", kind)
	case isPlacementKey(d.key.Text()):
		return fault("this comment is on %s itself, and belongs on the mapping that holds that", d.key.Text())
	}
	return nil
}
