package lint

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
)

// mostSearches bounds the searches for the nearest labels, since each reads every workload.
const mostSearches = 32

// nearest is the workload that a selector comes closest to matching.
type nearest struct {
	workload *ir.Workload
	labels   selector.Labels // those of its labels that bear on the selector
	score    int
	slip     bool // every difference looks like a slip of the pen
}

func (l *linter) nearest(s selector.Set, labelsOf func(*ir.Workload) selector.Labels) (best nearest) {
	if l.searches++; l.searches > mostSearches {
		return best
	}
	for _, w := range l.Workloads {
		labels := labelsOf(w)
		for _, t := range s {
			if n := compare(t, labels); n.slip && !best.slip || n.slip == best.slip && n.score > best.score {
				best, best.workload = n, w
			}
		}
	}
	return best
}

func compare(t selector.Term, labels selector.Labels) nearest {
	n := nearest{slip: true}
	for _, r := range t {
		label, score := closest(r, labels)
		if score > 0 && !slices.Contains(n.labels, label) {
			n.labels, n.score = append(n.labels, label), n.score+score
		}
		n.slip = n.slip && (score >= slipped || score == 0 && r.Absent)
	}
	n.slip = n.slip && n.score > 0
	return n
}

// How well a label answers a requirement.
const (
	sameKey = 1
	slipped = 4
	exact   = 5
)

func closest(r selector.Req, labels selector.Labels) (best selector.Label, score int) {
	for _, label := range labels {
		here := 0
		switch {
		case label.Key == r.Key && r.Has(label.Value):
			return label, exact
		case label.Key == r.Key && r.Lists() && slices.ContainsFunc(r.Values, func(v string) bool { return isSlip(v, label.Value) }):
			here = slipped
		case label.Key == r.Key:
			here = sameKey
		case r.Absent || !r.Has(label.Value):
		case r.Lists() && !isFlag(label.Value), isSlip(r.Key, label.Key): // the right value under another key
			here = slipped
		}
		if here > score {
			best, score = label, here
		}
	}
	return best, score
}

// isFlag reports a value that unrelated labels share.
func isFlag(value string) bool { return value == "true" || value == "false" || stem(value) == "" }

func stem(name string) string {
	return strings.TrimRightFunc(name, func(c rune) bool { return '0' <= c && c <= '9' })
}

// isSlip tells a misspelling from the name of a sibling, such as shard-2 beside shard-1, or appb beside appa.
func isSlip(written, actual string) bool {
	if strings.EqualFold(written, actual) {
		return true
	}
	last, edits := len(written)-1, min(max(len(written)/6, 1), 2)
	if bits.OnesCount64(letters(written)^letters(actual)) > 2*edits { // far cheaper than the distance
		return false
	}
	if last < 2 || stem(written) == stem(actual) || len(actual) == len(written) && written[:last] == actual[:last] {
		return false
	}
	_, near := spell.Within(edits, written, actual)
	return near
}

// letters returns the characters of a name as a set, of which one edit changes at most two members.
func letters(name string) (set uint64) {
	for i := range len(name) {
		c := name[i] | 0x20 // lower case
		set |= 1 << (c&0x1f | c&0x40>>1)
	}
	return set
}

// hint gives a finding its fix, and the nearest labels if there are any.
func (n nearest) hint(d diag.Diagnostic, fix string) diag.Diagnostic {
	if n.workload == nil {
		return d.WithHelp("%s", fix)
	}
	labels := selector.Spelling{}.Term(n.labels.Sort().Term())
	return d.WithHelp("the nearest is %s, with %q; %s", n.workload, labels, fix)
}
