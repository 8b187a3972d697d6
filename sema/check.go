package sema

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/parallel"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/lower"
	"github.com/sclc/sclc/sema/internal/conflict"
	"github.com/sclc/sclc/sema/internal/lint"
)

// check runs conflict detection and the lints side by side, and adds what they find to the project.
// Of the proof's findings it keeps those that are wanted.
func check(ctx context.Context, p *driver.Project, linter *lint.Linter, wanted func(diag.Diagnostic) bool) (*Report, error) {
	var proof conflict.Result
	var symbolic, lints ir.Log
	if !p.PastLimit {
		parallel.Do(func() { proof = prove(ctx, p, &symbolic) }, func() { lints = *linter.Project(ctx, p) })
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	p.Merge(&symbolic)
	p.Merge(&lints)
	p.Found.Add(slices.DeleteFunc(proof.Warnings, func(d diag.Diagnostic) bool { return !wanted(d) })...)
	p.NameOverlays()

	policy, report := p.Settings.Policy(), &Report{Seen: p.Seen()}
	slices.SortStableFunc(proof.Conflicts, func(a, b ir.Conflict) int {
		return cmp.Or(cmp.Compare(a.Span.File(), b.Span.File()), cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(a.Message, b.Message))
	})
	for _, c := range proof.Conflicts {
		if !wanted(c.Diagnostic) || policy.Silences(c.Diagnostic) {
			continue
		}
		c.Diagnostic = p.Overlays.Name(c.Diagnostic)
		p.Conflicts = append(p.Conflicts, c)
		spans := xslices.Map(c.Origins, func(o *ir.Origin) diag.Span { return o.At })
		report.Conflicts = append(report.Conflicts, Conflict{c.Diagnostic, spans})
		report.Diagnostics.Add(c.Diagnostic)
	}
	report.Diagnostics = policy.Apply(slices.Concat(p.Found, report.Diagnostics))
	keepOwnFixes(p, report.Diagnostics)
	doubtEchoed(p, report.Diagnostics)
	return report, nil
}

func prove(ctx context.Context, p *driver.Project, log *ir.Log) conflict.Result {
	if p.RulesOnly {
		lowerSymbolic(ctx, p.Program, log)
	}
	if log.PastLimit {
		return conflict.Result{}
	}
	if p.Overlays.Count() == 0 || len(p.Workloads) == 0 {
		return conflict.Prove(ctx, p.Program, p.Workloads, p.Gaps...)
	}
	var all conflict.Result
	builds := xslices.GroupBy(p.Workloads, func(w *ir.Workload) string { return w.Overlay })
	for i, result := range conflict.ProveEach(ctx, p.Program, builds, p.Gaps...) {
		build := builds[i][0].Overlay
		all.Warnings.Add(p.Overlays.Admit(build, result.Warnings...)...)
		all.Conflicts = append(all.Conflicts, xslices.Filter(result.Conflicts, func(c ir.Conflict) bool { return len(p.Overlays.Admit(build, c.Diagnostic)) > 0 })...)
	}
	return all
}

// lowerSymbolic logs what a compile would refuse, taking each alternative of each primary for a workload.
// It stops at the first limit that the rules pass.
func lowerSymbolic(ctx context.Context, program *ir.Program, log *ir.Log) {
	seen, combined, budget := map[string]bool{}, map[string]bool{}, selector.NewBudget(ctx)
	for _, rule := range program.Rules() {
		for _, pod := range rule.Primary.Split() {
			budget.Spend(pod.Size())
			id := pod.ID()
			if seen[id] {
				continue
			}
			seen[id] = true
			implied := program.Implied(pod, budget)
			switch {
			case len(implied) > limit.WorkloadRules:
				log.TooManyRules(implied[limit.WorkloadRules])
			case budget.Spent():
				log.Found.Add(code.Budget.Warning(rule.PrimaryAt, "the check of the rules alone ran out of its budget here, so a compile may refuse more").
					WithHelp("check the rules together with the manifests"))
				return
			default:
				combine(pod, implied, combined, budget, log)
			}
			if log.PastLimit {
				return
			}
		}
	}
}

// combine merges a pod's rules list by list. A set of constant rules is merged once, and noted in done.
func combine(pod selector.Term, implied []*ir.Rule, done map[string]bool, budget selector.Budget, log *ir.Log) {
	var lists [ir.Lists][]*ir.Constraint
	var keys [ir.Lists][]byte
	var varies [ir.Lists]bool
	for _, r := range implied {
		if c := r.BindSymbolic(pod, log); c != nil {
			list := c.List()
			lists[list] = append(lists[list], c)
			keys[list] = binary.AppendUvarint(keys[list], uint64(r.Number))
			varies[list] = varies[list] || !r.IsConstant()
		}
	}
	const sizeSteps = 8
	for list, given := range lists {
		if len(given) == 0 || !varies[list] && done[string(keys[list])] {
			continue
		}
		done[string(keys[list])] = true
		items := lower.Combine(ir.List(list), given, log)
		budget.Spend(len(items) * len(items))
		for _, c := range slices.Concat(given, items) {
			budget.Spend(sizeSteps * c.Selector.Size())
		}
	}
}
