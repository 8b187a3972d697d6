package conflict

import (
	"maps"
	"slices"

	"github.com/sclc/sclc/internal/ir"
)

// question asks a search for something that the user wants. Dropping a constraint never turns a yes into a no.
type question func(*search) bool

// reason is one constraint's part in a failure.
type reason struct {
	holder *pod
	*demand
	other *pod // whom it repels
}

// trace gathers why a search failed. The nil trace gathers nothing.
type trace struct {
	reasons []reason
	seen    map[reason]bool
	// essential holds each sole affinity term of a pod that the search reached: without it, the chain would have ended there.
	essential map[*ir.Origin]bool
	noPartner *pod // whose terms no one pod matches
	circular  bool
}

func (t *trace) add(r reason) {
	if t != nil && !t.seen[r] {
		t.seen[r], t.reasons = true, append(t.reasons, r)
	}
}

func (t *trace) needs(p *pod, demands []*demand, unmatched bool) {
	if t == nil {
		return
	}
	for _, d := range demands {
		t.add(reason{holder: p, demand: d})
		t.essential[d.Origin] = t.essential[d.Origin] || len(demands) == 1
	}
	if unmatched {
		t.noPartner = p
	}
}

func (t *trace) nodes(p *pod, demands []*demand) {
	for _, d := range demands {
		t.add(reason{holder: p, demand: d})
	}
}

func (t *trace) repels(holder *pod, d *demand, other *pod) { t.add(reason{holder, d, other}) }

func (t *trace) cycle(closed bool) {
	if t != nil {
		t.circular = t.circular || closed
	}
}

// origins returns the constraints that had a part, in the order met.
func (t *trace) origins() (origins []*ir.Origin) {
	seen := map[*ir.Origin]bool{}
	for _, r := range t.reasons {
		if !seen[r.Origin] {
			seen[r.Origin], origins = true, append(origins, r.Origin)
		}
	}
	return origins
}

// refute returns why the answer to a question is no, or nil if it is yes.
func (pr premises) refute(ask question) *trace {
	s := pr.search()
	s.trace = &trace{seen: map[reason]bool{}, essential: map[*ir.Origin]bool{}}
	if ask(s) {
		return nil
	}
	return s.trace
}

func (pr premises) restrictedTo(origins []*ir.Origin) premises {
	pr.only = make(map[*ir.Origin]bool, len(origins))
	for _, o := range origins {
		pr.only[o] = true
	}
	return pr
}

// smallCore is the most constraints for which every one is put to the test.
const smallCore = 32

// core is refute for a minimal set of constraints: it drops each in turn, and keeps those that are missed.
func (pr premises) core(ask question) *trace {
	t := pr.refute(ask)
	if t == nil {
		return nil
	}
	origins, needed := t.origins(), map[*ir.Origin]bool{}
	if len(origins) > smallCore { // testing each link of a long chain would take its length squared
		maps.Copy(needed, t.essential)
	}
	for _, o := range slices.Backward(slices.Clone(origins)) {
		if needed[o] || !slices.Contains(origins, o) {
			continue
		}
		rest := slices.DeleteFunc(slices.Clone(origins), func(other *ir.Origin) bool { return other == o })
		if smaller := pr.restrictedTo(rest).refute(ask); smaller != nil {
			t, origins = smaller, smaller.origins()
		}
	}
	return t
}
