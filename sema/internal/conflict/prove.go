package conflict

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/meter"
	"github.com/sclc/sclc/internal/base/parallel"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
)

type Result struct {
	Conflicts []ir.Conflict
	Warnings  diag.List
}

// Prove reports the conflicts of the rules alone, which no manifest can mend, and then those of the workloads.
// What a workload in one of the gaps could mend is no proof, and so no conflict.
func Prove(ctx context.Context, program *ir.Program, workloads []*ir.Workload, gaps ...ir.Gap) Result {
	return prove(ctx, program, workloads, limit.ProofSteps, gaps...)
}

// ProveEach is Prove for groups of workloads that are not deployed together. The rules alone are searched only once.
func ProveEach(ctx context.Context, program *ir.Program, groups [][]*ir.Workload, gaps ...ir.Gap) []Result {
	return proveEach(ctx, program, groups, limit.ProofSteps, gaps)
}

func prove(ctx context.Context, program *ir.Program, workloads []*ir.Workload, steps int, gaps ...ir.Gap) Result {
	return proveEach(ctx, program, [][]*ir.Workload{workloads}, steps, gaps)[0]
}

func proveEach(ctx context.Context, program *ir.Program, groups [][]*ir.Workload, steps int, gaps ir.Gaps) (results []Result) {
	ofRulesAlone := sync.OnceValues(func() ([]*finding, *ir.Origin) {
		return findAll(ctx, program, nil, steps, len(slices.Concat(groups...)) == 0)
	})
	proveGroup := func(workloads []*ir.Workload) Result {
		var more []*finding
		var gaveUp *ir.Origin
		if slices.ContainsFunc(workloads, canConflict) {
			more, gaveUp = findAll(ctx, program, workloads, steps, false)
		}
		alone, gaveUpAlone := ofRulesAlone()
		findings := append(xslices.Map(alone, func(f *finding) *finding { return new(*f) }), more...)
		return report(withoutRepeats(findings), cmp.Or(gaveUpAlone, gaveUp), program.Spelling(), gaps)
	}
	// The groups go one after the other, so that only one of their problems is in memory.
	parallel.Do(func() { ofRulesAlone() }, func() { results = xslices.Map(groups, proveGroup) })
	return results
}

// findAll solves one problem. With guessSelf it warns of what rests on a guess at what self means, which workloads would settle.
func findAll(ctx context.Context, program *ir.Program, workloads []*ir.Workload, steps int, guessSelf bool) (_ []*finding, gaveUpAt *ir.Origin) {
	pb := solve(ctx, &problem{program: program, workloads: workloads}, steps)
	errors, warnings := xslices.Partition(pb.findings, (*finding).isError)
	gaveUpAt = pb.gaveUpAt
	if len(errors) > 0 && pb.usesSelf { // a warning may rest on such a guess, but no error
		for _, f := range errors {
			f.assumesSelf = true
		}
		if guessSelf {
			warnings = append(warnings, errors...)
		}
		pb = solve(ctx, &problem{program: program, workloads: workloads, anySelf: true}, steps)
		errors = xslices.Filter(pb.findings, (*finding).isError)
		gaveUpAt = cmp.Or(gaveUpAt, pb.gaveUpAt)
	}
	return slices.Concat(errors, warnings), gaveUpAt
}

// canConflict is false for a workload that has only to find a node that nothing else is on.
func canConflict(w *ir.Workload) bool {
	nodeRules := 0
	for _, c := range w.Constraints {
		if c.Relation == relation.PodAffinity {
			return true
		}
		if c.Relation == relation.NodeAffinity {
			nodeRules++
			boundsDomains := func(other *ir.Constraint) bool { return c.Selector.HasKey(other.TopologyKey) }
			if len(c.Selector) == 0 || !c.Preferred && slices.ContainsFunc(w.Constraints, boundsDomains) {
				return true
			}
		}
	}
	return nodeRules > 1
}

func solve(ctx context.Context, pb *problem, steps int) *problem {
	pb.steps, pb.algebra = meter.New(ctx, steps), selector.NewBudget(ctx)
	pb.symbolicPods, pb.partnerSets = map[string]*pod{}, map[string]*partnerSet{}
	if pb.workloads == nil {
		pb.addSymbolicRoots()
	} else {
		pb.addWorkloads()
	}
	pb.analyzeDependencies()
	keys := pb.unrelatedKeys
	if keys == nil {
		keys = []string{""}
	}
	for _, key := range keys {
		pb.steps.Spend(100 * len(pb.unrelatedKeys)) // for sorting out the terms of the pods that have so many keys
		assumptions{problem: pb, followKey: key}.checkRoots()
		if pb.steps.Spent() {
			break
		}
	}
	pb.gaveUpAt = cmp.Or(pb.gaveUpAt, pb.firstRuleLeftOut)
	return pb
}

func (as assumptions) checkRoots() {
	s := as.search()
	var unplaceable []*pod
	// A chain that works places every pod in it, so the pods that need the most go first.
	for _, p := range slices.Backward(as.roots) {
		if p.hasAffinity() && !s.placeable(p) {
			unplaceable = append(unplaceable, p)
		}
		s.noteBudget(p)
	}
	slices.Reverse(unplaceable)
	as.findConflicts(unplaceable)

	strict := as.search()
	strict.jobsStay = true
	for _, p := range as.roots {
		if s.failed[p] || !p.hasAffinity() && len(p.preferred) == 0 || len(unplaceable) > 0 && !s.placeable(p) {
			continue
		}
		if as.hasJobPartner {
			strict.ask(finding{kind: waitsForJob, pod: p}, canPlace(p))
		}
		s.findWarnings(p)
		s.noteBudget(p)
	}
}

func (s *search) noteBudget(p *pod) {
	if (s.gaveUp || s.steps.Spent() || s.algebra.Spent()) && s.gaveUpAt == nil {
		if all := slices.Concat(p.affinity, p.preferred, p.nodeAffinity); len(all) > 0 {
			s.gaveUpAt = all[0].Origin
		}
	}
}

func canPlace(p *pod) question { return func(s *search) bool { return s.placeable(p) } }

// ask records the finding, with its minimal reasons, if the answer to a question is no. It reports whether it did.
func (s *search) ask(f finding, q question) bool {
	if q(s) {
		return false
	}
	f.trace = s.core(q)
	if f.trace == nil { // the budget ran out between the two searches
		return false
	}
	s.findings = append(s.findings, new(f))
	return true
}

// findConflicts records why each pod cannot be placed, partners first. Such a pod is then assumed to be placed,
// which tells a pod that fails only through it from one with a conflict of its own.
func (as assumptions) findConflicts(unplaceable []*pod) {
	as.assumedPlaced = map[*pod]*finding{}
	s := as.search()
	for _, p := range unplaceable {
		for as.assumedPlaced[p] == nil {
			clear(s.failed)
			if s.placeable(p) {
				if cause := as.assumedPlaced[s.chainEnd[p]]; cause != nil {
					cause.dependents = append(cause.dependents, p)
				}
				break
			}
			if !as.recordConflicts(p) {
				break
			}
		}
		s.noteBudget(p)
	}
}

// recordConflicts records the conflicts of p, or of a pod whose smaller conflict lies within p's, and adds that pod
// to assumedPlaced. It reports false if the budget ran out.
func (as assumptions) recordConflicts(p *pod) bool {
	t := as.core(canPlace(p))
	if t == nil {
		return false
	}
	if origins := t.origins(); len(origins) <= smallCore {
		for _, r := range t.reasons {
			if r.owner != p && r.owner.isRoot() && as.assumedPlaced[r.owner] == nil {
				if inner := as.restrictedTo(origins).core(canPlace(r.owner)); inner != nil && len(inner.origins()) < len(origins) {
					return as.recordConflicts(r.owner)
				}
			}
		}
	}
	// The pod may have more conflicts: each is found with the last reason of those before it disabled.
	first := len(as.findings)
	for ; t != nil && len(as.except) < limit.PodConflicts; t = as.core(canPlace(p)) {
		as.findings = append(as.findings, &finding{kind: neverPlaced, pod: p, trace: as.shrinkCore(p, t)})
		as.except = append(as.except, t.reasons[len(t.reasons)-1].Origin)
	}
	as.findings[len(as.findings)-1].hasMore = t != nil
	as.assumedPlaced[p] = as.findings[first]
	return true
}

// shrinkCore minimizes a core again without assumedPlaced: a rule that those pods share with p may be enough to
// stop it, with fewer of the rest.
func (as assumptions) shrinkCore(p *pod, t *trace) *trace {
	origins := t.origins()
	if len(as.assumedPlaced) == 0 || len(origins) > smallCore {
		return t
	}
	as.assumedPlaced = nil
	return cmp.Or(as.restrictedTo(origins).core(canPlace(p)), t)
}
