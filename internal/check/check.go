// Package check runs the prover and the lints over a project.
package check

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/fieldlint"
	"github.com/sclc/sclc/internal/kuscia"
	kuscialint "github.com/sclc/sclc/internal/kuscia/lint"
	"github.com/sclc/sclc/internal/lint"
	"github.com/sclc/sclc/internal/load"
	"github.com/sclc/sclc/internal/merge"
	"github.com/sclc/sclc/internal/parallel"
	"github.com/sclc/sclc/internal/placement"
	"github.com/sclc/sclc/internal/prover"
	"github.com/sclc/sclc/internal/rules"
)

// Document lints what can be judged only while a document's tree is at hand.
func Document(d *load.Document) {
	d.Found.Add(fieldlint.Objects(d.Objects)...)
	outlines, found := kuscialint.Document(d.Tree.Root(), d.Objects, !d.File.InFolder)
	d.Outlines, d.Found = append(d.Outlines, outlines...), append(d.Found, found...)
	d.Found.Add(d.Patch.Settle(d.Tree.Root())...)
}

// All returns everything that "sclc check" reports.
func All(p *load.Project) diag.List {
	return slices.Concat(p.Found, together(func() diag.List { return judge(p) }, func() diag.List { return lint.Check(p) }), acrossKuscia(p))
}

func acrossKuscia(p *load.Project) diag.List {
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
func OfRules(p *load.Project, selected []string) diag.List {
	found := together(func() diag.List { return judge(p) }, func() diag.List { return lint.Compile(p, selected) })
	return slices.Concat(p.Found, slices.DeleteFunc(found, func(d diag.Diagnostic) bool { return !p.Program.Involved(d) }))
}

// together runs passes at the same time, and returns their findings in the order of the passes.
func together(passes ...func() diag.List) diag.List {
	found := make([]diag.List, len(passes))
	parallel.Each(len(passes), func(i int) { found[i] = passes[i]() })
	return slices.Concat(found...)
}

func judge(p *load.Project) diag.List {
	switch {
	case p.Alone:
		return slices.Concat(imagine(p.Program), prover.Prove(p.Program, nil))
	case p.Broken: // what is missing could be the partner that makes it all work
		return prover.Prove(p.Program, nil)
	}
	return prover.Prove(p.Program, p.Workloads)
}

// imagine reports what a compile would refuse, taking each alternative of each primary for a workload.
func imagine(program *rules.Program) (found diag.List) {
	seen := map[string]bool{}
	for _, rule := range program.Rules() {
		for _, pod := range rule.Primary.Split() {
			id := pod.ID()
			if seen[id] {
				continue
			}
			seen[id] = true
			var lists [placement.Lists][]*placement.Constraint
			for _, r := range program.Implied(pod) {
				if c := r.Imagine(pod, &found); c != nil {
					lists[c.List()] = append(lists[c.List()], c)
				}
			}
			for list, given := range lists {
				merge.Combine(placement.List(list), given, &found)
			}
		}
	}
	return found
}
