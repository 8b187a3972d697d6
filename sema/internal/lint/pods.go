package lint

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// podIndex leaves out patches. They are no pods, and as their labels are unknown, each would match every selector.
type podIndex struct {
	byLabel   *selector.LazyIndex
	openEnded []*ir.Workload            // those whose pods may get any label
	kinds     map[*kube.Kind]bool       // of the others
	mayGet    map[string][]*ir.Workload // by key: those whose controller may add that label
}

// query is a selector's ID and the namespace that it is asked from.
type query struct{ id, namespace string }

// index is built on first use, since many projects need none.
func (p *project) index() *podIndex {
	if p.pods == nil {
		p.pods = &podIndex{kinds: map[*kube.Kind]bool{}, mayGet: map[string][]*ir.Workload{}}
		for _, w := range p.Workloads {
			switch {
			case w.IsPatch:
			case w.Kind.MayAddAnyLabel():
				p.pods.openEnded = append(p.pods.openEnded, w)
			default:
				p.pods.kinds[w.Kind] = true
			}
		}
		p.pods.byLabel = ir.IndexPods(p.Workloads, func(w *ir.Workload) bool { return !w.IsPatch })
	}
	return p.pods
}

// hasBase reports whether a workload is a patch of another among the inputs, which then has its labels.
func (p *project) hasBase(w *ir.Workload) bool {
	if w.IsPatch && p.bases == nil {
		p.bases = map[[2]string]bool{}
		for _, base := range p.Workloads {
			if !base.IsPatch {
				p.bases[[2]string{base.Kind.Name, base.Name}] = true
			}
		}
	}
	return w.IsPatch && p.bases[[2]string{w.Kind.Name, w.Name}]
}

// mayGetLabel returns the workloads whose controller may add a label to their pods.
func (p *project) mayGetLabel(key string) []*ir.Workload {
	index := p.index()
	if _, known := index.mayGet[key]; !known {
		pool := index.openEnded
		for kind := range index.kinds {
			if kind.MayAdd(key) {
				pool = p.Workloads
			}
		}
		index.mayGet[key] = xslices.Filter(pool, func(w *ir.Workload) bool { return !w.IsPatch && w.AnyPod().Labels.Get(key).Except })
	}
	return index.mayGet[key]
}

// candidates returns the numbers of the workloads that have the labels of t where c looks, and perhaps of some others.
func (c constraint) candidates(t selector.Term) []int {
	all := c.index().byLabel.Candidates(t)
	if len(all) < 2 || c.CrossNamespace || c.owner.Namespace == "" {
		return all
	}
	return c.index().byLabel.Candidates(t.With(selector.In(selector.NamespaceField, c.owner.Namespace, "")))
}

// find returns a workload that s may match in the namespaces where c looks.
func (c constraint) find(s selector.Set) *ir.Workload { return c.search(s, c.candidates, c.maySelect) }

// findAnywhere returns a workload that s may match in any namespace.
func (p *project) findAnywhere(s selector.Set) *ir.Workload {
	return p.search(s, p.index().byLabel.Candidates, mayMatch)
}

func mayMatch(t selector.Term, w *ir.Workload) bool { return w.AnyPod().Labels.MatchTerm(t) != kube.No }

func (p *project) search(s selector.Set, candidates func(selector.Term) []int, matches func(selector.Term, *ir.Workload) bool) *ir.Workload {
	for _, t := range s {
		for _, i := range candidates(t) {
			if matches(t, p.Workloads[i]) {
				return p.Workloads[i]
			}
		}
		for _, r := range t {
			for _, w := range p.mayGetLabel(r.Key) {
				if matches(t, w) {
					return w
				}
			}
		}
	}
	return nil
}

// maySelect reports whether c, with t for its selector, may select a pod of w.
func (c constraint) maySelect(t selector.Term, w *ir.Workload) bool {
	return mayMatch(t, w) && c.Reaches(kube.Namespace{Name: c.owner.Namespace}, kube.Namespace{Name: w.Namespace}) != kube.No
}

// withoutLabelKeys returns what c selects by its selector and namespaces alone, which is the same for every
// workload in a namespace.
func (c constraint) withoutLabelKeys() kube.Selection {
	term := c.Term
	term.MatchLabelKeys, term.MismatchLabelKeys = nil, nil
	return term.Affinity(c.owner.AnyPod())
}

// nearest is the workload that a selector comes closest to matching.
type nearest struct {
	workload *ir.Workload
	term     selector.Term   // the alternative that comes closest
	labels   selector.Labels // those of its labels that bear on the selector
	score    int
	typo     bool // every difference looks like one
	gaveUp   bool // earlier searches have used up the steps
}

func (p *project) nearest(s selector.Set, labelsOf func(*ir.Workload) selector.Labels) (best nearest) {
	if p.compared > limit.NearestSteps {
		return nearest{gaveUp: true}
	}
	p.compared += len(s) * len(p.Workloads)
	for _, w := range p.Workloads {
		labels := labelsOf(w)
		if len(labels) == 0 {
			continue
		}
		for _, t := range s {
			if n := compare(t, w, labels); n.typo && !best.typo || n.typo == best.typo && n.score > best.score {
				best = n
			}
		}
	}
	return best
}

func compare(t selector.Term, w *ir.Workload, labels selector.Labels) nearest {
	n := nearest{workload: w, term: t, typo: true}
	for _, r := range t {
		label, score := closest(r, labels)
		if score > 0 && !slices.Contains(n.labels, label) {
			n.labels = append(n.labels, label)
			n.score += score
		}
		n.typo = n.typo && (score >= misspelled || score == 0 && r.Absent)
	}
	n.typo = n.typo && n.score > 0
	return n
}

// How well a label meets a requirement.
const (
	sameKey    = 1
	misspelled = 4
	exact      = 5
)

func closest(r selector.Req, labels selector.Labels) (best selector.Label, score int) {
	for _, label := range labels {
		here := 0
		switch {
		case label.Key == r.Key && r.Allows(label.Value):
			return label, exact
		case label.Key == r.Key && r.IsIn() && slices.ContainsFunc(r.Values, func(v string) bool { return isTypo(v, label.Value) }):
			here = misspelled
		case label.Key == r.Key:
			here = sameKey
		case r.Absent || !r.Allows(label.Value):
		case r.IsIn() && !isFlag(label.Value), isTypo(r.Key, label.Key): // the right value under another key
			here = misspelled
		}
		if here > score {
			best, score = label, here
		}
	}
	return best, score
}

// isFlag reports whether a value is one that unrelated labels share.
func isFlag(value string) bool { return value == "true" || value == "false" || stem(value) == "" }

func stem(name string) string { return strings.TrimRight(name, "0123456789") }

// isTypo tells a misspelling from the name of a sibling, such as shard-2 beside shard-1, or appb beside appa.
func isTypo(written, actual string) bool {
	if strings.EqualFold(written, actual) {
		return true
	}
	edits := min(max(len(written)/6, 1), 2)
	if bits.OnesCount64(letters(written)^letters(actual)) > 2*edits { // far cheaper than the distance
		return false
	}
	last := len(written) - 1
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

// ifTypo is for a name in a list, to which the nearest would otherwise be just another of that list.
func (n nearest) ifTypo() nearest {
	if !n.typo {
		return nearest{}
	}
	return n
}

// withHelp gives a finding its fix, and the nearest labels if there are any.
func (n nearest) withHelp(d diag.Diagnostic, fix string) diag.Diagnostic {
	if n.workload == nil {
		return d.WithHelp("%s", fix)
	}
	labels := selector.Spelling{}.Term(n.labels.Sort().Term())
	return d.WithHelp("the nearest is %s, with %q; %s", n.workload, labels, fix)
}
