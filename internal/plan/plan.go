// Package plan puts manifests, rules and a node list before the planner, and draws its answer.
package plan

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/plan/solver"
)

// Request is one question.
type Request struct {
	solver.Options
	Policy  code.Policy
	Project *driver.Project // checked without Strict, with the Reader's pass, and with a default namespace
	Found   diag.List       // by the analysis of the rules and the check of the project
	Nodes   []solver.Node
	Real    bool // the nodes are a real cluster's, so their labels say something
}

// Answer is the planner's result, with all that check finds too. Its verdict is unknown if the input could not be used.
type Answer struct {
	solver.Result
	Cluster solver.Cluster
}

// Plan places the pods of a project that the Reader has seen.
func (reader *Reader) Plan(r Request) Answer {
	project := r.Project
	pods, found := reader.listPods(project)
	a := Answer{Result: solver.Result{Verdict: solver.Unknown}, Cluster: solver.Cluster{Nodes: r.Nodes, Pods: pods, Namespaces: map[string]selector.Labels{}}}
	for _, ns := range reader.namespaces.All(project) {
		a.Cluster.Namespaces[ns.name] = ns.labels
	}
	// The plan settles what the note on spare nodes only suspects. Under --strict a warning still leaves the input usable.
	found = code.Policy{Ignore: append([]string{"rollout-needs-spare"}, r.Policy.Ignore...)}.Apply(slices.Concat(r.Found, found))
	if !project.Broken && !slices.ContainsFunc(found, spoilsInput) {
		// A conflict is reported, but the verdict is the planner's: the conflict may be about other pods,
		// or rest on a topology key that these nodes lack.
		a.Result = solver.Plan(a.Cluster, r.Options)
		a.Found = slices.DeleteFunc(a.Found, func(d diag.Diagnostic) bool { return restates(d, found) })
		found = sharpen(slices.Concat(a.Found, missingNodes(a.Cluster), found), a.Cluster, r.Real)
	}
	a.Found = r.Policy.Apply(found)
	return a
}

// spoilsInput is true of an error after which the workloads may not be what the user meant.
func spoilsInput(d diag.Diagnostic) bool {
	return d.Severity == diag.Error && d.Code != string(code.Conflict)
}

// restates is true of a misfit at a line of a conflict, which says why on every cluster.
func restates(d diag.Diagnostic, checked diag.List) bool {
	return d.Code == string(code.NoFit) && slices.ContainsFunc(checked, func(c diag.Diagnostic) bool {
		return c.Code == string(code.Conflict) && c.Severity == diag.Error &&
			(c.Span == d.Span || slices.ContainsFunc(c.Related, func(r diag.Related) bool { return r.Span == d.Span }))
	})
}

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
