package conflict

import (
	"cmp"
	"context"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
)

// Result is what a proof found.
type Result struct {
	Conflicts []ir.Conflict
	Warnings  diag.List
}

// Prove reports the conflicts of the rules alone, which no manifest can mend, and then those of the workloads.
func Prove(ctx context.Context, program *ir.Program, workloads []*ir.Workload) Result {
	return prove(ctx, program, workloads, limit.ProofSteps)
}

func prove(ctx context.Context, program *ir.Program, workloads []*ir.Workload, steps int) Result {
	var proofs [2]proof
	for i := range proofs { // one after the other, so that only one world is in memory
		w := newWorld(ctx, program, steps)
		if i == 0 {
			w.imagineRoots()
		} else if slices.ContainsFunc(workloads, canConflict) {
			w.addWorkloads(workloads)
		}
		w.survey()
		forks := w.forks
		if forks == nil {
			forks = []string{""}
		}
		for _, fork := range forks {
			w.steps.Spend(100 * len(w.forks)) // for sorting out the terms of the pods that have so many keys
			if proofs[i].run(premises{world: w, fork: fork}); w.steps.Spent() {
				break
			}
		}
		proofs[i].unsettled = cmp.Or(proofs[i].unsettled, w.unimagined)
	}
	found := report(slices.Concat(proofs[0].findings, proofs[1].findings), program.Spelling())
	for _, p := range proofs {
		if p.unsettled != nil {
			found.Warnings.Add(code.Budget.Warning(p.unsettled.At, "the search for conflicts ran out of its budget here, so there may be some that it did not find").
				WithHelp(`shorten the lists of alternatives in required "&" rules, or check fewer rules at a time`))
			break
		}
	}
	return found
}

// canConflict is false for a workload that has only to find a node that nothing else is on.
func canConflict(w *ir.Workload) bool {
	nodeRules, limits := 0, false
	for _, c := range w.Constraints {
		switch {
		case c.Relation == relation.PodAffinity, c.Relation == relation.NodeAffinity && len(c.Selector) == 0:
			return true
		case c.Relation == relation.NodeAffinity:
			nodeRules++
			limits = limits || !c.Preferred && slices.ContainsFunc(w.Constraints, func(other *ir.Constraint) bool { return c.Selector.Names(other.TopologyKey) })
		}
	}
	return nodeRules > 1 || limits
}

// proof is what has been found in one world.
type proof struct {
	findings  []*finding
	unsettled *ir.Origin // a constraint of the first pod on which a search gave up
}

func (pf *proof) run(pr premises) {
	s := pr.search()
	var stuck []*pod
	// A chain that works vouches for every pod in it, so the pods that need the most go first.
	for _, p := range slices.Backward(pr.roots) {
		if len(p.near)+len(p.on) > 0 && !s.placeable(p) {
			stuck = append(stuck, p)
		}
		pf.noteBudget(s, p)
	}
	slices.Reverse(stuck)
	pf.conflicts(pr, stuck)

	strict := pr.search()
	strict.jobsStay = true
	for _, p := range pr.roots {
		if s.dead[p] || len(p.near)+len(p.on)+len(p.wishes) == 0 || len(stuck) > 0 && !s.placeable(p) {
			continue
		}
		if pr.jobs {
			pf.ask(strict, code.WaitsForJob, p, nil, placing(p))
		}
		pf.doubts(s, p)
		pf.noteBudget(s, p)
	}
}

func (pf *proof) noteBudget(s *search, p *pod) {
	if (s.gaveUp || s.steps.Spent() || s.algebra.Spent()) && pf.unsettled == nil {
		if all := slices.Concat(p.near, p.wishes, p.on); len(all) > 0 {
			pf.unsettled = all[0].Origin
		}
	}
}

func placing(p *pod) question { return func(s *search) bool { return s.placeable(p) } }

// ask puts a question, and records a finding with its minimal reasons if the answer is no.
func (pf *proof) ask(s *search, c code.Code, p *pod, about *subject, q question) *finding {
	if q(s) {
		return nil
	}
	t := s.core(q)
	if t == nil { // the budget ran out between the two
		return nil
	}
	f := &finding{code: c, severity: diag.Warning, pod: p, subject: about, trace: t}
	pf.findings = append(pf.findings, f)
	return f
}

// conflicts explains the pods that cannot be placed, partners first. Each explained pod is then taken to run,
// so that a pod which fails only through it is told from one with a conflict of its own.
func (pf *proof) conflicts(pr premises, stuck []*pod) {
	pr.cured = map[*pod]*finding{}
	s := pr.search()
	for _, p := range stuck {
		for pr.cured[p] == nil {
			if clear(s.dead); s.placeable(p) {
				if cause := pr.cured[s.alive[p]]; cause != nil {
					cause.waiting = append(cause.waiting, p)
				}
				break
			}
			if !pf.explain(pr, p) {
				break
			}
		}
		pf.noteBudget(s, p)
	}
}

// explain cures p, or a pod whose smaller conflict lies within p's. It reports false if the budget ran out.
func (pf *proof) explain(pr premises, p *pod) bool {
	t := pr.core(placing(p))
	if t == nil {
		return false
	}
	if origins := t.origins(); len(origins) <= smallCore {
		for _, r := range t.reasons {
			if r.holder != p && r.holder.isRoot() && pr.cured[r.holder] == nil {
				if inner := pr.restrictedTo(origins).core(placing(r.holder)); inner != nil && len(inner.origins()) < len(origins) {
					return pf.explain(pr, r.holder)
				}
			}
		}
	}
	// The pod may have more conflicts: each is found with the last reason of those before it set aside.
	const mostForOnePod = 16
	var first *finding
	for ; t != nil && len(pr.except) < mostForOnePod; t = pr.core(placing(p)) {
		f := &finding{code: code.Conflict, severity: diag.Error, pod: p, trace: pr.uncured(p, t)}
		if pf.findings = append(pf.findings, f); first == nil {
			first = f
		}
		pr.except = append(pr.except, t.reasons[len(t.reasons)-1].Origin)
	}
	pr.cured[p] = first
	return true
}

// uncured shrinks a core that was found with other pods taken to run: a rule that they share with p may be
// enough to stop it, with fewer of the rest.
func (pr premises) uncured(p *pod, t *trace) *trace {
	origins := t.origins()
	if len(pr.cured) == 0 || len(origins) > smallCore {
		return t
	}
	pr.cured = nil
	if smaller := pr.restrictedTo(origins).core(placing(p)); smaller != nil {
		return smaller
	}
	return t
}
