package plan

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
)

// This file sorts the workloads of an input into those that are applied and those that exist.

// site is the identity of one pod template.
type site struct {
	identity
	groups, part string
	generatedAt  diag.Span
}

func (w *workload) site() site {
	s := site{identity: w.identity(), groups: strings.Join(w.Kind.Groups, " "), part: w.Part}
	if w.generated {
		s.generatedAt = w.At
	}
	return s
}

// latest keeps, of the workloads with one site, the last in the place of the first.
func latest(all []*workload) []*workload {
	if !mayRepeat(all, (*workload).site) {
		return slices.Clone(all)
	}
	return xslices.Map(xslices.GroupBy(all, (*workload).site), func(same []*workload) *workload { return same[len(same)-1] })
}

// separate returns the workloads of some manifests that are to be applied, and those that only tell what exists: the
// pods that run, and all that one of the others controls. Of a workload that is given twice the last counts.
func separate(manifests []*workload) (given, existing []*workload, found diag.List) {
	owners := newOwners(manifests)
	index := map[site]int{}
	var rebuilt [][2]*workload // by two overlays
	for _, w := range manifests {
		isControlled := slices.ContainsFunc(owners.chain(w), func(id identity) bool { return owners.controllers[id] != nil })
		switch i, twice := index[w.site()]; {
		case isControlled || w.isSuperseded:
			existing = append(existing, w.withoutRules())
		case w.Kind.Bare && (w.isRunning() || w.finished || w.terminating):
			existing = append(existing, w)
		case twice && (given[i].At != w.At || given[i].Overlay != w.Overlay):
			if given[i].Overlay != "" && w.Overlay != "" {
				rebuilt = append(rebuilt, [2]*workload{given[i], w})
			} else {
				found.Add(repeated(given[i].Workload, w.Workload))
			}
			given[i] = w
		default:
			index[w.site()] = len(given)
			given = append(given, w)
		}
	}
	return given, existing, slices.Concat(found, builtTwice(rebuilt), sharedResources(given))
}

// withoutRules returns the workload as a cluster has it.
func (w *workload) withoutRules() *workload {
	if !slices.ContainsFunc(w.Constraints, isRule) {
		return w
	}
	bare := *w
	bare.Workload = new(*w.Workload)
	bare.Constraints = slices.DeleteFunc(slices.Clone(w.Constraints), isRule)
	return &bare
}

func isRule(c *ir.Constraint) bool { return c.FromRule }

// builtTwice makes one finding of all, since the overlays of a tree share most of their workloads.
func builtTwice(pairs [][2]*workload) diag.List {
	if len(pairs) == 0 {
		return nil
	}
	first, second := pairs[0][0], pairs[0][1]
	d := code.RepeatedWorkload.Warning(second.At, "%s is built by both %s and %s, and only the last is planned", second.Workload, first.Overlay, second.Overlay)
	if others := len(xslices.UniqueBy(pairs, func(pair [2]*workload) site { return pair[0].site() })) - 1; others > 0 {
		d.Message += "; the overlays repeat " + spell.Count(others, "other workload") + " too"
	}
	return diag.List{d.WithHelp("name one overlay, as in: sclc plan %s", second.Overlay)}
}

func repeated(first, second *ir.Workload) diag.Diagnostic {
	return code.RepeatedWorkload.Warning(second.At, "%s is given twice, and only this one is planned", second).
		WithRelated(first.At, "this one is left out").WithHelp("name only the files that are deployed together")
}

// sharedResources tells of the first resource that several overlays build under other names, since those are often for other clusters.
func sharedResources(given []*workload) diag.List {
	built := xslices.Filter(given, func(w *workload) bool { return w.Overlay != "" })
	for _, twins := range xslices.GroupBy(built, func(w *workload) diag.Span { return w.At }) {
		if overlays := xslices.Unique(xslices.Map(twins, func(w *workload) string { return w.Overlay })); len(overlays) > 1 {
			return diag.List{code.RepeatedWorkload.Note(twins[0].At, "%s each build this workload, and are planned as one cluster", spell.List(overlays, "and")).
				WithHelp("if they are for different clusters, name one overlay, as in: sclc plan %s", overlays[0])}
		}
	}
	return nil
}
