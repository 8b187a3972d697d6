// Package check runs the prover and the lints over a project.
package check

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/parallel"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/lower"
	"github.com/sclc/sclc/sema/internal/conflict"
	"github.com/sclc/sclc/sema/internal/lint"
	"github.com/sclc/sclc/sema/internal/lint/fieldlint"
	kuscialint "github.com/sclc/sclc/sema/internal/lint/kuscia"
)

// Document lints what can be judged only while a document's tree is at hand.
func Document(d *driver.Document) {
	d.Found.Add(fieldlint.Objects(d.Objects)...)
	outlines, found := kuscialint.Document(d.Tree.Root(), d.Objects, !d.File.InFolder)
	d.Outlines, d.Found = append(d.Outlines, outlines...), append(d.Found, found...)
	d.Found.Add(d.Patch.Settle(d.Tree.Root())...)
}

// All returns everything that "sclc check" reports.
func All(p *driver.Project) diag.List {
	if pastLimit(p.Program, p.Found) {
		return p.Found
	}
	return slices.Concat(p.Found, together(func() diag.List { return judge(p) }, func() diag.List { return lint.Check(p) }), acrossKuscia(p))
}

func acrossKuscia(p *driver.Project) diag.List {
	if p.Broken { // what is missing could define the very name
		return nil
	}
	var outlines []kuscia.Outline
	for _, f := range p.Files {
		outlines = append(outlines, f.Outlines...)
	}
	return kuscialint.Across(outlines)
}

// OfRules returns what "sclc compile" reports: all that a rule has a part in.
// The rules were applied only to the selected workloads, if any are.
func OfRules(p *driver.Project, selected []string) diag.List {
	if pastLimit(p.Program, p.Found) {
		return p.Found
	}
	found := together(func() diag.List { return judge(p) }, func() diag.List { return lint.Compile(p, selected) })
	return slices.Concat(p.Found, slices.DeleteFunc(found, func(d diag.Diagnostic) bool { return !p.Program.Involves(d) }))
}

// pastLimit reports whether the rules were refused for their size. They are then applied only in part, and not worth judging.
func pastLimit(program *ir.Program, found diag.List) bool {
	return slices.ContainsFunc(found, func(d diag.Diagnostic) bool { return d.Code == string(code.Limit) && program.Involves(d) })
}

// together runs passes at the same time, and returns their findings in the order of the passes.
func together(passes ...func() diag.List) diag.List {
	found := make([]diag.List, len(passes))
	parallel.Each(len(passes), func(i int) { found[i] = passes[i]() })
	return slices.Concat(found...)
}

func judge(p *driver.Project) diag.List {
	switch {
	case p.Alone:
		found := imagine(p.Program)
		if pastLimit(p.Program, found) {
			return found
		}
		return slices.Concat(found, conflict.Prove(p.Program, nil))
	case p.Broken: // what is missing could be the partner that makes it all work
		return conflict.Prove(p.Program, nil)
	}
	return conflict.Prove(p.Program, p.Workloads)
}

// imagine reports what a compile would refuse, taking each alternative of each primary for a workload.
// It stops at the first limit that the rules pass.
func imagine(program *ir.Program) (found diag.List) {
	seen, combined, budget := map[string]bool{}, map[string]bool{}, selector.NewBudget(context.TODO())
	for _, rule := range program.Rules() {
		for _, pod := range rule.Primary.Split() {
			id := pod.ID()
			if budget.Spend(pod.Size()); seen[id] {
				continue
			}
			seen[id] = true
			implied, before := program.Implied(pod, budget), len(found)
			if len(implied) > limit.WorkloadRules {
				return append(found, ir.TooMany(implied[limit.WorkloadRules]))
			}
			if budget.Spent() {
				return append(found, code.Budget.Warning(rule.PrimaryAt, "the check of the rules alone ran out of its budget here, so a compile may refuse more").
					WithHelp("check the rules together with the manifests"))
			}
			combine(pod, implied, combined, budget, &found)
			if pastLimit(program, found[before:]) {
				return found
			}
		}
	}
	return found
}

// combine merges a pod's rules list by list. Rules that are the same on every pod are merged once, and noted in done.
func combine(pod selector.Term, implied []*ir.Rule, done map[string]bool, budget selector.Budget, found *diag.List) {
	var lists [ir.Lists][]*ir.Constraint
	var keys [ir.Lists][]byte
	var varies [ir.Lists]bool
	for _, r := range implied {
		if c := r.BindSymbolic(pod, found); c != nil {
			list := c.List()
			lists[list], keys[list] = append(lists[list], c), binary.AppendUvarint(keys[list], uint64(r.Number))
			varies[list] = varies[list] || !r.IsConstant()
		}
	}
	const sizeSteps = 8
	for list, given := range lists {
		if len(given) == 0 || !varies[list] && done[string(keys[list])] {
			continue
		}
		done[string(keys[list])] = true
		items := lower.Combine(ir.List(list), given, found)
		budget.Spend(len(items) * len(items))
		for _, c := range slices.Concat(given, items) {
			budget.Spend(sizeSteps * c.Selector.Size())
		}
	}
}
