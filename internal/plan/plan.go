// Package plan reads a cluster and a change for the solver, and combines its findings with those of the check.
package plan

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/plan/nodepool"
	"github.com/sclc/sclc/internal/plan/solver"
)

type Request struct {
	solver.Options
	Scale, Grow bool
	Policy      code.Policy
	Project     *driver.Project // checked without Strict, with the Reader's pass, and with a default namespace
	Found       diag.List       // by the analysis of the rules and the check of the project
	Nodes       []solver.Node   // beside those of the Cluster, or in their place
	Real        bool            // the nodes are a real cluster's, so the constraints are linted against their labels
	Cluster     *Objects        // what runs now, or nil
	Before      *Objects        // the earlier release, or nil
}

// Answer is the solver's result, with all that check finds too. Its verdict is unknown if the input could not be used.
type Answer struct {
	solver.Result
	Cluster      solver.Cluster
	Add          []Addition     // the answer of Grow; nil if that was not asked, or the input could not be used
	AssumesEmpty bool           // the nodes are real, and no pod on them is given
	Unjudged     []*ir.Workload // Kuscia's parties and objects that the verdict does not speak of
	Remarks      []string       // a sentence for each way in which the nodes were taken otherwise than they are given
}

// Plan places the pods of a project that the Reader has seen. It fails only if the context ends.
func (reader *Reader) Plan(ctx context.Context, r Request) (a Answer, err error) {
	manifests := reader.objects(r.Project)
	parties := r.deployParties(manifests)
	r.Found = slices.Concat(r.Found, parties.found)
	if len(parties.deployed) > 0 && len(parties.ofNodes) == 0 {
		a = r.planApart(ctx, manifests, parties)
	} else {
		a = r.plan(ctx, manifests, parties)
	}
	a.Unjudged = xslices.UniqueBy(parties.unjudged, func(w *ir.Workload) string { return w.String() })
	return a, ctx.Err()
}

func (r Request) plan(ctx context.Context, manifests *Objects, parties *parties) Answer {
	project, deadline := r.Project, time.Now().Add(r.Timeout)
	conflicts, inConflict := map[findingID]bool{}, map[diag.Span]bool{}
	for _, c := range project.Conflicts {
		conflicts[idOf(c.Diagnostic)] = true
		for _, origin := range c.Origins {
			inConflict[origin.At] = true
		}
	}
	// After an error the workloads may not be what the user meant. A conflict is the exception, and the verdict is
	// the solver's: the conflict may be about other pods, or rest on a topology key that these nodes lack.
	found := diag.List(nil)
	isUsable := func(more ...diag.Diagnostic) bool {
		found.Add(code.Policy{Ignore: r.Policy.Ignore}.Apply(more)...) // under Strict a warning still leaves the input usable
		return !project.Broken && !slices.ContainsFunc(found, func(d diag.Diagnostic) bool { return d.Severity == diag.Error && !conflicts[idOf(d)] })
	}

	c, more, inTime := r.changeOf(ctx, manifests, deadline)
	if more.HasErrors() || !inTime { // all that could be said of half a cluster would mislead
		return Answer{Result: solver.Result{Verdict: solver.Unknown, Found: r.Policy.Apply(slices.Concat(r.Found, more))}}
	}
	as := c.assemble()
	as.Spelling = project.Program.Spelling()
	if as.Version = project.Target.Version; as.Version == 0 {
		as.Version = newestKubelet(c.nodes)
		more.Add(tooNew(c.given, as.Version)...)
	}
	more.Add(slices.Concat(undeclared(project.Blocks), missingTemplates(manifests, project.Settings.Namespace), noteLeftOut(as.leftOut))...)
	if len(r.Lose) > 0 || r.Drain {
		more.Add(foldDoubts(as.doubts)...)
	}
	if r.Scale && !as.found.HasErrors() {
		more.Add(as.addSurges()...)
	}
	// To say that the pods fit would mislead if those that were asked about have not been looked at.
	isIdle := len(parties.unjudged) > 0 && len(manifests.workloads) == 0 && !project.RulesOnly
	isOpen := isIdle || parties.isPartial
	if isIdle && !parties.isPartial && !r.Found.HasErrors() {
		more.Add(code.NothingToPlan.Warning(diag.Span{}, "the manifests hold no pod that can be judged").WithHelp("give a KusciaDeployment, its AppImage, and the nodes of one of its domains"))
	} else if !isOpen && len(as.Workloads)+len(as.Surges) == 0 && !project.Broken && !as.found.HasErrors() {
		more.Add(code.NothingToPlan.Warning(diag.Span{}, "the manifests hold no pod to place").WithHelp(manifest.NoWorkloadHelp))
	}

	a := Answer{Result: solver.Result{Verdict: solver.Unknown}, Cluster: as.Cluster}
	var linter nodeLinter
	if isUsable(slices.Concat(r.Found, more, as.found)...) {
		opts := r.Until(deadline, 0)
		if r.Grow {
			opts.Reserve = opts.Timeout / 2
		}
		a = c.solve(ctx, as, opts)
		a.AssumesEmpty = r.Real && r.Cluster == nil && !slices.ContainsFunc(c.existing, func(w *workload) bool { return w.isRunning() && !w.finished })
		supplied, _ := as.poolNodes(xslices.Map(as.pools, nodepool.Pool.Untainted)) // a label is known though a taint keeps the pod away
		linter = lintNodes(slices.Concat(c.nodes, supplied), c.given, r.Real)
		if a.Verdict == solver.Fits || r.Grow {
			a.Found.Add(unjudgedRequests(as.Cluster, len(r.Lose) > 0 || r.Drain)...)
		}
		if a.Verdict == solver.Impossible { // a conflict at the same constraint says why on every cluster
			a.Found = slices.DeleteFunc(a.Found, func(d diag.Diagnostic) bool { return inConflict[d.Span] })
			for i, d := range a.Found {
				a.Found[i].Span = cmp.Or(linter.unknownLabels[d.Span], d.Span)
			}
		}
		if r.Grow && !isOpen {
			as.grow(ctx, r, deadline, &a)
		}
		if isOpen && a.Verdict == solver.Fits {
			a.Verdict, a.Placements, a.Assurances = solver.Unknown, nil, nil
		}
	}
	withdrawn, runs := map[findingID]bool{}, as.podFinder()
	for _, g := range slices.Concat(project.Program.Guesses(), project.Guesses) {
		if g.Kind == ir.MissingPods {
			withdrawn[idOf(g.Diagnostic)] = runs(g.Sought)
		} else if !r.Policy.Silences(g.Diagnostic) && !slices.Contains(parties.unjudged, g.Party) && linter.supersedes(g) {
			withdrawn[idOf(g.Diagnostic)] = true
		}
	}
	a.Found.Add(slices.DeleteFunc(found, func(d diag.Diagnostic) bool {
		// NothingToPlan says the first, and the solver has tried the second.
		return withdrawn[idOf(d)] || d.Code == string(code.NothingToJudge) || d.Code == string(code.SurgeOnClaim) && a.Verdict == solver.Fits
	})...)
	a.Found.Add(xslices.Map(linter.found, func(f nodeFinding) diag.Diagnostic { return f.Diagnostic })...)
	a.Found = r.Policy.Apply(a.Found)
	return a
}

// changeOf works out what runs before the manifests are applied, and what they apply. It reports false if the deadline
// passes before the earlier pods are placed.
func (r Request) changeOf(ctx context.Context, manifests *Objects, deadline time.Time) (c change, found diag.List, inTime bool) {
	live, before := joined(r.Cluster), joined(r.Before)
	found = slices.Concat(live.Found, before.Found, mixedClusters(live.stamps))
	c = change{Objects: joined(live, before), existing: live.workloads, nodes: live.nodesWith(r.Nodes)}
	if len(found) == 0 {
		found = r.checkNodes(live)
	}
	given, existing, more := separate(manifests.workloads)
	found.Add(more...)
	earlier, running, _ := separate(before.workloads)
	c.existing = slices.Concat(c.existing, running, existing)
	podless := withoutPods(live.workloads, existing)
	found.Add(notePodless(podless)...)

	if len(given) == 0 && len(earlier) == 0 { // the question is about the cluster as it is
		given = append(podless, xslices.Filter(latest(live.workloads), (*workload).isPending)...)
	} else if c.given = latest(slices.Concat(podless, earlier)); len(c.given) > 0 && !found.HasErrors() {
		if c, more, inTime = c.settled(ctx, deadline); !inTime {
			return c, append(found, code.Budget.Warning(diag.Span{}, "the time ran out before the pods that run before the change were placed").
				WithHelp("allow more time with --timeout")), false
		}
		found.Add(more...)
	}
	c.Objects = joined(live, before, manifests)
	c.given = latest(slices.Concat(c.given, given))
	c.given = append(c.given, rescaled(c, manifests.scalers)...)
	return c, found, true
}

// nodesWith keeps, of the nodes with one name, the last in the place of the first.
func (o *Objects) nodesWith(more []solver.Node) []solver.Node {
	return xslices.Map(xslices.GroupBy(slices.Concat(o.nodes, more), func(n solver.Node) string { return n.Name }), func(same []solver.Node) solver.Node { return same[len(same)-1] })
}

func (r Request) checkNodes(live *Objects) diag.List {
	switch {
	case len(live.nodes)+len(r.Nodes) == 0:
		return diag.List{code.InvalidCluster.Error(diag.Span{}, "there is no Node among the cluster's objects").WithHelp("add the nodes with --nodes, or %s", dumpAgain)}
	case len(live.nodes) > 0 && len(r.Nodes) > 0 && !r.Real:
		return diag.List{code.InvalidCluster.Error(diag.Span{}, "the cluster has nodes of its own, so none can be made up").WithHelp("leave out --zones and --per-zone")}
	}
	return nil
}

// solve tries the nodes that exist, and then those that the pools could supply too.
func (c change) solve(ctx context.Context, a *assembly, opts solver.Options) Answer {
	deadline, reserve := time.Now().Add(opts.Timeout), opts.Reserve
	if len(c.pools) > 0 {
		opts.Reserve += (opts.Timeout - opts.Reserve) / 2
	}
	result := solver.Plan(ctx, a.Cluster, opts)
	if !result.Crowded || len(c.pools) == 0 {
		return Answer{Result: result, Cluster: a.Cluster}
	}
	grown, notes := c.withPoolNodes(a)
	if grown != nil {
		opts.Timeout, opts.Reserve = time.Until(deadline), reserve
		if second := solver.Plan(ctx, grown.Cluster, opts); second.Verdict == solver.Fits || result.Verdict != solver.Fits {
			a, result = grown, second
			notes.Add(a.explainPools(result)...)
		}
	}
	a.blamePools(result)
	result.Found.Add(notes...)
	return Answer{Result: result, Cluster: a.Cluster}
}

// findingID is the identity of a diagnostic, by which a typed result is found again in a list.
type findingID struct {
	at            diag.Span
	code, message string
}

func idOf(d diag.Diagnostic) findingID { return findingID{d.Span, d.Code, d.Message} }
