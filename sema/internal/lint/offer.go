package lint

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/yaml/tree"
	"github.com/sclc/sclc/sema/internal/conflict"
)

// This file tries a fix on the workloads before it is offered. offer_yaml.go turns one into edits.

// offer is a fix that is for the user to choose. With no edits, WithFix leaves it out.
func offer(title string, edits ...diag.Edit) diag.Fix {
	return diag.Fix{Title: title, Safe: code.Offered, Edits: edits}
}

// fixer is what the fixes of a project share.
type fixer struct {
	*project
	steps    selector.Budget // once they are spent, findings come without the fixes that need a trial
	carriers map[diag.Span][]constraint
	ties     map[*ir.Workload][]*ir.Workload // see tiedTo
	patches  *driver.PatchIndex
	trees    tree.Reparser
	syntax   *ruleSyntax // see parseRules

	rulesAttract bool // some rule is a required "&"
}

// fixer is built on first use, so that a clean project pays nothing.
func (p *project) fixer() *fixer {
	if p.fixing == nil {
		p.fixing = &fixer{
			project: p, steps: selector.NewBudget(p.ctx), carriers: map[diag.Span][]constraint{},
			patches:      p.Overlays.IndexPatches(),
			rulesAttract: slices.ContainsFunc(p.Program.Rules(), func(r *ir.Rule) bool { return attracts(&r.Constraint) }),
		}
		for _, w := range p.Workloads {
			for _, c := range w.Constraints {
				p.fixing.carriers[c.At] = append(p.fixing.carriers[c.At], constraint{c, w, p})
			}
		}
	}
	return p.fixing
}

// offerLate gives fixes to the findings of a Fields hook, which sees too little of the project to try one.
func offerLate(c code.Code, fix func(*fixer, diag.Diagnostic) diag.Fix) hook[*project] {
	return func(p *project) {
		for i, d := range p.Found {
			if d.Code == string(c) && p.ctx.Err() == nil {
				p.Found[i] = d.WithFix(fix(p.fixer(), d))
			}
		}
	}
}

// trial holds a copy of each workload that a fix changes.
type trial struct {
	*fixer
	changed  map[*ir.Workload]*ir.Workload
	involved []*ir.Workload        // their originals, in order
	rules    map[*ir.Rule]*ir.Rule // what it makes of some
}

func (f *fixer) newTrial() *trial {
	return &trial{fixer: f, changed: map[*ir.Workload]*ir.Workload{}, rules: map[*ir.Rule]*ir.Rule{}}
}

// put gives a workload a constraint, in place of what it has from the same line or item. It reports whether that would compile.
func (t *trial) put(w *ir.Workload, c *ir.Constraint) bool {
	if t.changed[w] == nil {
		t.changed[w], t.involved = new(*w), append(t.involved, w)
	}
	after := t.changed[w]
	others := xslices.Filter(after.Constraints, func(own *ir.Constraint) bool { return own.At != c.At })
	after.Constraints = append(others, c)
	field, _ := c.List().Path(w.Layout)
	switch {
	case field == nil, w.Platform.Refuses(c.Relation), clashes(others, c):
		return false
	case w.Platform != nil && w.Platform.LacksLabelKeys && len(c.MatchLabelKeys)+len(c.MismatchLabelKeys) > 0:
		return false
	case c.Requires(relation.PodAntiAffinity) && refusedByPlugin(t.Target, c.TopologyKey):
		return false
	}
	return t.steps.Spend(len(after.Constraints))
}

// bind is put for a rule.
func (t *trial) bind(w *ir.Workload, r *ir.Rule) bool {
	var log ir.Log
	c := r.Bind(w, &log)
	return c != nil && len(log.Found) == 0 && t.put(w, c)
}

// clashes reports whether Kubernetes would refuse a constraint beside others, as a second spread by one key.
func clashes(others []*ir.Constraint, c *ir.Constraint) bool {
	return c.Relation.IsSpread() && slices.ContainsFunc(others, func(other *ir.Constraint) bool {
		if !other.Relation.IsSpread() || other.Preferred != c.Preferred || other.TopologyKey != c.TopologyKey {
			return false
		}
		alike := *c
		if other.FromRule && c.FromRule { // of two rules that differ only in their number, the stricter is written
			alike.MaxSkew = other.MaxSkew
		}
		return alike.ID() != other.ID()
	})
}

// bringsNoConflict searches the changed workloads, those that they select, and all that must run beside any of these.
func (t *trial) bringsNoConflict() bool {
	involved := slices.Clip(t.involved)
	for _, w := range t.involved {
		for _, c := range t.changed[w].Constraints {
			if c.Relation.IsPodTerm() && !c.Preferred && !slices.Contains(w.Constraints, c) {
				involved = slices.AppendSeq(involved, t.selectedBy(constraint{c, w, t.project}))
			}
		}
	}
	var before []*ir.Workload
	seen := map[*ir.Workload]bool{}
	for i := 0; i < len(involved) && t.steps.Spend(1); i++ {
		if w := involved[i]; !seen[w] {
			seen[w], before, involved = true, append(before, w), append(involved, t.tiedTo(w)...)
		}
	}
	after := xslices.Map(before, func(w *ir.Workload) *ir.Workload { return cmp.Or(t.changed[w], w) })
	// The rules speak of pods that no manifest shows too, which matter only to those that must be near them.
	program := ir.NoRules
	if t.rulesAttract || slices.ContainsFunc(after, func(w *ir.Workload) bool { return slices.ContainsFunc(w.Constraints, attracts) }) {
		program = t.Program
	}
	const stepsEach = 100
	if !t.steps.Spend(stepsEach * (len(before) + len(program.Rules()))) {
		return false
	}
	rules := xslices.Map(program.Rules(), func(r *ir.Rule) *ir.Rule { return new(*cmp.Or(t.rules[r], r)) }) // they are numbered anew
	conflicts, _ := countFindings(t.ctx, ir.NewProgram(program.Sources(), program.Spelling().NameKey, program.Target(), rules, nil), after)
	if conflicts == 0 {
		return true
	}
	earlier, _ := countFindings(t.ctx, program, before)
	return conflicts <= earlier
}

func attracts(c *ir.Constraint) bool { return c.Requires(relation.PodAffinity) }

// countFindings searches each build of some workloads for conflicts.
func countFindings(ctx context.Context, program *ir.Program, workloads []*ir.Workload) (conflicts, warnings int) {
	builds := xslices.GroupBy(workloads, func(w *ir.Workload) string { return w.Overlay })
	for _, result := range conflict.ProveEach(ctx, program, builds) {
		conflicts += len(result.Conflicts)
		warnings += len(result.Warnings)
	}
	return conflicts, warnings
}

// tiedTo returns the workloads that one must be near, and those that must be near it.
func (f *fixer) tiedTo(w *ir.Workload) []*ir.Workload {
	if f.ties == nil {
		f.ties = map[*ir.Workload][]*ir.Workload{}
		for _, owner := range f.Workloads {
			for _, c := range owner.Constraints {
				if !attracts(c) || c.Selector.Matches(nil) { // any pod of the cluster may do for that
					continue
				}
				for partner := range f.selectedBy(constraint{c, owner, f.project}) {
					f.ties[owner], f.ties[partner] = append(f.ties[owner], partner), append(f.ties[partner], owner)
				}
			}
		}
	}
	return f.ties[w]
}

// selectedBy yields the workloads beside the owner whose labels a constraint selects, as far as the steps go.
func (f *fixer) selectedBy(c constraint) iter.Seq[*ir.Workload] {
	const stepsEach = 5
	return func(yield func(*ir.Workload) bool) {
		selection := c.withoutLabelKeys()
		for _, t := range c.Selector {
			for _, i := range c.candidates(t) {
				if w := f.Workloads[i]; !f.steps.Spend(stepsEach) || c.isDeployedWith(w) && selection.Selects(w.AnyPod()) != kube.No && !yield(w) {
					return
				}
			}
		}
	}
}

// pickedBy returns the workloads that a primary matches, in every namespace and build.
func pickedBy(p *project, primary selector.Set, steps selector.Budget) (picked []*ir.Workload) {
	for _, t := range primary {
		for _, i := range p.index().byLabel.Candidates(t.WithoutFields()) {
			if w := p.Workloads[i]; steps.Spend(1) && ir.PickedBy(t, w.Identity()) {
				picked = append(picked, w)
			}
		}
	}
	return xslices.Unique(picked)
}

// tryOnCarriers reports whether each workload that has a hand-written item can take what a change makes of it.
func (t *trial) tryOnCarriers(at diag.Span, change func(*ir.Constraint)) bool {
	return !slices.ContainsFunc(t.carriers[at], func(c constraint) bool {
		changed := *c.Constraint
		change(&changed)
		return !t.put(c.owner, &changed)
	})
}
