// Package plan reads pods and nodes for the solver, and combines its findings with those of the check.
package plan

import (
	"cmp"
	"context"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/plan/solver"
)

type Request struct {
	solver.Options
	Policy  code.Policy
	Project *driver.Project // checked without Strict, with the Reader's pass, and with a default namespace
	Found   diag.List       // by the analysis of the rules and the check of the project
	Nodes   []solver.Node
	Real    bool // the nodes are a real cluster's, so the constraints are linted against their labels
}

// Answer is the solver's result, with all that check finds too. Its verdict is unknown if the input could not be used.
type Answer struct {
	solver.Result
	Cluster solver.Cluster
}

// Plan places the pods of a project that the Reader has seen. It fails only if the context ends.
func (reader *Reader) Plan(ctx context.Context, r Request) (Answer, error) {
	project := r.Project
	pods, found := reader.listPods(project)
	a := Answer{Result: solver.Result{Verdict: solver.Unknown}, Cluster: solver.Cluster{Nodes: r.Nodes, Pods: pods, Namespaces: map[string]selector.Labels{}}}
	for _, ns := range reader.namespaces.All(project) {
		a.Cluster.Namespaces[ns.name] = ns.labels
	}
	if a.Cluster.Version = project.Target.Version; a.Cluster.Version == 0 {
		a.Cluster.Version = newestKubelet(r.Nodes)
		found.Add(tooNew(pods, a.Cluster.Version)...)
	}
	found = code.Policy{Ignore: r.Policy.Ignore}.Apply(slices.Concat(r.Found, found))                               // under Strict a warning still leaves the input usable
	found = slices.DeleteFunc(found, func(d diag.Diagnostic) bool { return d.Code == string(code.NothingToJudge) }) // NothingToPlan says it
	conflicts, inConflict := map[findingID]bool{}, map[diag.Span]bool{}
	for _, c := range project.Conflicts {
		conflicts[idOf(c.Diagnostic)] = true
		for _, origin := range c.Origins {
			inConflict[origin.At] = true
		}
	}

	// After an error the workloads may not be what the user meant. A conflict is the exception, and the verdict is
	// the solver's: the conflict may be about other pods, or rest on a topology key that these nodes lack.
	var linter nodeLinter
	if !project.Broken && !slices.ContainsFunc(found, func(d diag.Diagnostic) bool { return d.Severity == diag.Error && !conflicts[idOf(d)] }) {
		a.Result = solver.Plan(ctx, a.Cluster, r.Options)
		linter = lintNodes(a.Cluster, r.Real)
		if a.Verdict == solver.Impossible { // a conflict at the same constraint says why on every cluster
			a.Found = slices.DeleteFunc(a.Found, func(d diag.Diagnostic) bool { return inConflict[d.Span] })
			for i, d := range a.Found {
				a.Found[i].Span = cmp.Or(linter.unknownLabels[d.Span], d.Span)
			}
		}
		a.Found.Add(missingNodes(a.Cluster)...)
	}
	withdrawn := map[findingID]bool{}
	for _, g := range slices.Concat(project.Program.Guesses(), project.Guesses) {
		if !r.Policy.Silences(g.Diagnostic) && linter.supersedes(g) {
			withdrawn[idOf(g.Diagnostic)] = true
		}
	}
	a.Found.Add(slices.DeleteFunc(found, func(d diag.Diagnostic) bool { return withdrawn[idOf(d)] })...)
	a.Found.Add(xslices.Map(linter.found, func(f nodeFinding) diag.Diagnostic { return f.Diagnostic })...)
	a.Found = r.Policy.Apply(a.Found)
	return a, ctx.Err()
}

// findingID is the identity of a diagnostic, by which a typed result is found again in a list.
type findingID struct {
	at            diag.Span
	code, message string
}

func idOf(d diag.Diagnostic) findingID { return findingID{d.Span, d.Code, d.Message} }

func missingNodes(c solver.Cluster) (found diag.List) {
	names := make(map[string]bool, len(c.Nodes))
	for _, n := range c.Nodes {
		names[n.Name] = true
	}
	for _, p := range c.Pods {
		if p.NodeName != "" && !names[p.NodeName] {
			found.Add(code.InvalidNodes.Warning(p.At, "%s runs on %s, which is not among the nodes, so it is left out", p.Workload, p.NodeName).
				WithHelp("give the nodes of the same cluster, or remove its nodeName to have it placed"))
		}
	}
	return found
}
