package plan

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sort"
	"time"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/plan/solver"
)

// This file finds the fewest nodes to add. Each trial is a whole plan, on the cluster with those nodes.

// Addition is new nodes like one that exists.
type Addition struct {
	Like  string
	Count int
}

// growth is how many nodes are added like each model.
type growth []int

func (g growth) total() (nodes int) {
	for _, n := range g {
		nodes += n
	}
	return nodes
}

func (g growth) with(model, count int) growth {
	changed := slices.Clone(g)
	changed[model] = count
	return changed
}

type trial struct {
	growth
	fits, isDecided bool
	faults          []solver.Fault
}

// mends reports whether the pods fit, and no fault is left that the other trial is without.
func (t trial) mends(other trial) bool {
	left := map[[2]string]bool{}
	for _, f := range other.faults {
		left[f.ID()] = true
	}
	return t.fits && t.isDecided && !slices.ContainsFunc(t.faults, func(f solver.Fault) bool { return !left[f.ID()] })
}

// beats counts an outage last, since the room that mends the other faults may be what lets pods crowd one domain.
func (t trial) beats(other trial) bool {
	score := func(t trial) []int {
		outages, others := xslices.Partition(xslices.UniqueBy(t.faults, solver.Fault.ID),
			func(f solver.Fault) bool { return f.Code == string(code.Outage) })
		return []int{len(others), len(outages)}
	}
	return t.fits && t.isDecided && (!other.fits || !other.isDecided || slices.Compare(score(t), score(other)) < 0)
}

func (t trial) isClean() bool { return t.mends(trial{}) }

type grower struct {
	*assembly
	ctx      context.Context
	request  Request
	models   []model
	deadline time.Time // of the trials
	end      time.Time // of the one full plan, which words the answer
	tried    map[string]trial
	isCapped bool // by limit.AddedNodes, short of a node for each pod
}

// grow answers --grow, given the answer on the nodes that exist.
func (a *assembly) grow(ctx context.Context, r Request, deadline time.Time, answer *Answer) {
	g := &grower{assembly: a, ctx: ctx, request: r, models: a.models(), end: deadline, deadline: deadline.Add(-time.Until(deadline) / 4), tried: map[string]trial{}}
	present := g.judge(g.each(0), answer.Result)
	g.tried[fmt.Sprint(present.growth)] = present
	goal, last := g.ample(present)
	best, isProved := goal, true
	if goal.total() > 0 {
		best, isProved = g.fewest(goal)
	}
	answer.Add = []Addition{}
	for i, m := range g.models {
		if best.growth[i] > 0 {
			answer.Add = append(answer.Add, Addition{m.Name, best.growth[i]})
		}
	}
	g.explain(answer, best, last, isProved)
}

func (g *grower) each(count int) growth { return slices.Repeat(growth{count}, len(g.models)) }

func (g *grower) isLate() bool { return g.ctx.Err() != nil || time.Now().After(g.deadline) }

func (g *grower) judge(added growth, r solver.Result) trial {
	faults := xslices.Filter(r.Faults, func(f solver.Fault) bool { return !g.request.Policy.Silences(f.Diagnostic) })
	return trial{added, r.Verdict == solver.Fits, !r.Undecided, faults}
}

func (g *grower) plan(added growth, opts solver.Options) solver.Result {
	opts.Layout = false
	c := g.withNodesLike(g.models, added)
	return c.solve(g.ctx, g.reassemble(c), opts).Result
}

// planInFull has all that the trials leave out.
func (g *grower) planInFull(added growth) solver.Result {
	return g.plan(added, g.request.Until(g.end, 0))
}

func (g *grower) try(added growth) trial {
	id := fmt.Sprint(added)
	if _, known := g.tried[id]; !known && g.isLate() {
		return trial{growth: added}
	} else if !known {
		opts := g.request.Until(g.deadline, 0.5) // one hard trial leaves time for others
		opts.Terse = true
		g.tried[id] = g.judge(added, g.plan(added, opts))
	}
	return g.tried[id]
}

// ample adds ever more nodes of every kind, up to one for each pod. It returns the best trial, and the last.
func (g *grower) ample(present trial) (best, last trial) {
	pods := 1 // for the surge of an update
	for _, w := range slices.Concat(g.Workloads, xslices.Map(g.Surges, func(s solver.Surge) solver.Workload { return s.Workload })) {
		if !w.Kind.OnePerNode {
			pods += w.Replicas
		}
	}
	most := min(pods, limit.AddedNodes/max(len(g.models), 1))
	best, last, g.isCapped = present, present, most < pods
	for count := 1; len(g.models) > 0 && !best.isClean() && last.growth[0] < most; count *= 4 {
		if last = g.try(g.each(min(count, most))); last.beats(best) {
			best = last
		}
	}
	for model := 0; model < len(g.models) && !best.fits; model++ { // an empty node that the pods cannot use may hold a spread back
		if alone := g.try(g.each(0).with(model, most)); alone.beats(best) {
			best = alone
		}
	}
	return best, last
}

// fewest returns the smallest trial that it finds to be as good as the goal, and whether every way to add one fewer is worse.
func (g *grower) fewest(goal trial) (best trial, isProved bool) {
	best = goal
	works := func(added growth) bool {
		t := g.try(added)
		if t.mends(goal) && t.total() <= best.total() {
			best = t
		}
		return t.mends(goal)
	}
	lowest := func(below int, grown func(count int) growth) {
		sort.Search(below, func(count int) bool { return works(grown(count)) })
	}
	lowest(goal.growth[0], g.each)
	for before := 0; before != best.total(); {
		for model := range slices.Backward(g.models) {
			from := best.growth
			lowest(from[model], func(count int) growth { return from.with(model, count) })
		}
		for model := range g.models { // a larger kind may do by itself
			if total := best.total(); works(g.each(0).with(model, total-1)) {
				lowest(total-1, func(count int) growth { return g.each(0).with(model, count) })
			}
		}
		before, isProved = best.total(), true
		trials := 0
		for added := range splits(before-1, len(g.models)) {
			if trials++; trials > limit.GrowthTrials || g.isLate() {
				isProved = false
				break
			} else if works(added) {
				break
			}
			isProved = isProved && g.try(added).isDecided
		}
	}
	for model := range g.models { // one kind is the simpler to order
		if works(g.each(0).with(model, best.total())) {
			break
		}
	}
	return best, isProved
}

// splits yields every way to share so many nodes among the models.
func splits(nodes, models int) iter.Seq[growth] {
	return func(yield func(growth) bool) {
		var fill func(added growth, model, left int) bool
		fill = func(added growth, model, left int) bool {
			if model == models-1 || left == 0 {
				return yield(added.with(model, left))
			}
			for count := left; count >= 0; count-- {
				if !fill(added.with(model, count), model+1, left-count) {
					return false
				}
			}
			return true
		}
		if nodes >= 0 {
			fill(make(growth, models), 0, nodes)
		}
	}
}
