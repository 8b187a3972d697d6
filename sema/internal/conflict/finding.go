package conflict

import (
	"slices"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
)

type findingKind uint8

const (
	neverPlaced     findingKind = iota
	tooManyReplicas             // more are asked for than can run
	limitedReplicas             // only one can run, or a Job's must take turns
	waitsForJob
	orderDependent
	deadAlternative
	unmetPreference
)

// finding is a question that was answered no, with the minimal reasons.
type finding struct {
	kind findingKind
	pod  *pod
	*trace
	core        []*ir.Origin
	assumesSelf bool // it would be an error, but holds only if self is what a symbolic pod is known by
	hasMore     bool // its pod has conflicts beyond those that are reported

	about                 *constraint   // of deadAlternative and unmetPreference
	alternative           selector.Term // of deadAlternative
	mustPrecede           *pod          // of orderDependent
	replicas, maxReplicas int           // of tooManyReplicas and limitedReplicas

	dependents []*pod // that fail only because this pod does
	alike      []*pod // that fail for the same reasons
}

func (f *finding) isError() bool {
	return !f.assumesSelf && (f.kind == neverPlaced || f.kind == tooManyReplicas)
}

// isPlacement reports whether the question was whether the pod can be placed at all.
func (f *finding) isPlacement() bool { return f.kind == neverPlaced || f.kind == waitsForJob }

// partners returns the pods of which one more among the workloads could undo the finding. Any other pod only adds to
// what is in the way.
func (f *finding) partners() (pods selector.Set) {
	for _, r := range f.reasons {
		if f.pod.workload != nil && r.Relation == relation.PodAffinity {
			pods = append(pods, r.Pods...)
		}
	}
	return pods
}

// withoutRepeats drops each finding that another implies, with the same constraints or with fewer.
func withoutRepeats(findings []*finding) (kept []*finding) {
	for _, f := range findings {
		f.core = f.origins()
		// A symbolic root exists only because some rule has it on the left.
		if rules := f.pod.primaryOf; len(rules) > 0 && !slices.ContainsFunc(rules, func(o *ir.Origin) bool { return slices.Contains(f.core, o) }) {
			f.core = append(f.core, rules[0])
		}
	}
	slices.SortStableFunc(findings, func(a, b *finding) int { return len(a.core) - len(b.core) })
	byLastOrigin := map[*ir.Origin][]*finding{}
	for _, f := range slices.Concat(xslices.Partition(findings, (*finding).isError)) { // the errors first
		if earlier := f.impliedBy(byLastOrigin); earlier == nil {
			last := f.core[len(f.core)-1]
			kept = append(kept, f)
			byLastOrigin[last] = append(byLastOrigin[last], f)
		} else if earlier.isPlacement() && f.isPlacement() && !f.assumesSelf && (earlier.pod.workload == nil) == (f.pod.workload == nil) {
			earlier.alike = append(earlier.alike, f.pod)
			earlier.dependents = append(earlier.dependents, f.dependents...)
		}
	}
	return kept
}

func (f *finding) impliedBy(byLastOrigin map[*ir.Origin][]*finding) *finding {
	inCore := setOf(f.core)
	for _, o := range f.core {
		for _, earlier := range byLastOrigin[o] {
			covers := earlier.isError() || earlier.assumesSelf || earlier.kind == f.kind && earlier.alternative.ID() == f.alternative.ID() ||
				earlier.kind == limitedReplicas && f.kind == orderDependent
			if covers && !slices.ContainsFunc(earlier.core, func(o *ir.Origin) bool { return !inCore[o] }) {
				return earlier
			}
		}
	}
	return nil
}

// question asks a search for something that the user wants. Dropping a constraint never turns a yes into a no.
type question func(*search) bool

type reason struct {
	*constraint
	owner    *pod
	repelled *pod // by anti-affinity or a limit on replicas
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

func (t *trace) add(owner, repelled *pod, constraints ...*constraint) {
	for _, c := range constraints {
		if r := (reason{c, owner, repelled}); t != nil && !t.seen[r] {
			t.seen[r] = true
			t.reasons = append(t.reasons, r)
		}
	}
}

func (t *trace) addAffinity(p *pod, terms []*constraint, partners *partnerSet) {
	if t == nil {
		return
	}
	t.add(p, nil, terms...)
	t.essential[terms[0].Origin] = t.essential[terms[0].Origin] || len(terms) == 1
	if len(partners.candidates) == 0 {
		t.noPartner = p
	}
}

// origins returns the constraints that had a part, in the order met.
func (t *trace) origins() []*ir.Origin {
	return xslices.Unique(xslices.Map(t.reasons, func(r reason) *ir.Origin { return r.Origin }))
}

// refute returns why the answer to a question is no, or nil if it is yes.
func (as assumptions) refute(ask question) *trace {
	s := as.search()
	s.trace = &trace{seen: map[reason]bool{}, essential: map[*ir.Origin]bool{}}
	if ask(s) {
		return nil
	}
	return s.trace
}

func (as assumptions) restrictedTo(origins []*ir.Origin) assumptions {
	as.only = setOf(origins)
	return as
}

func setOf(origins []*ir.Origin) map[*ir.Origin]bool {
	set := make(map[*ir.Origin]bool, len(origins))
	for _, o := range origins {
		set[o] = true
	}
	return set
}

// smallCore is the most constraints for which every one is put to the test.
const smallCore = 32

// core is refute for a minimal set of constraints: it drops each in turn, and keeps those without which the answer is yes.
func (as assumptions) core(ask question) *trace {
	t := as.refute(ask)
	if t == nil {
		return nil
	}
	origins, essential := t.origins(), t.essential
	long := len(origins) > smallCore // testing each link of a long chain would take its length squared
	for _, o := range slices.Backward(origins) {
		if long && essential[o] || !slices.Contains(origins, o) {
			continue
		}
		rest := xslices.Filter(origins, func(other *ir.Origin) bool { return other != o })
		if smaller := as.restrictedTo(rest).refute(ask); smaller != nil {
			t, origins = smaller, smaller.origins()
		}
	}
	return t
}
