package lint

import (
	"fmt"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

const blockingBudget code.Code = "blocking-budget"

// cover is a budget with the workloads whose pods it selects.
type cover struct {
	*ir.DisruptionBudget
	sure, possible []*member // those that are sure are possible too
}

func (r *release) coverage() []cover {
	covers := make([]cover, len(r.budgets))
	var index selector.Index
	var keys []string
	every := make([]int, len(r.budgets))
	for i, b := range r.budgets {
		covers[i].DisruptionBudget, every[i] = b, i
		index.Add(i, b.Selector)
		for _, req := range slices.Concat(b.Selector...) {
			keys = append(keys, req.Key)
		}
	}
	keys = xslices.Unique(keys)
	for _, m := range r.members {
		labels, candidates := m.AnyPod().Labels, every
		if !slices.ContainsFunc(keys, func(key string) bool { return labels.Get(key).Except }) { // all that matters of its labels is known
			candidates = index.Candidates(m.Labels)
		}
		for _, i := range candidates {
			c := &covers[i]
			match := sameNamespace(c.Namespace, m.Namespace)
			if match != kube.No {
				match = min(match, labels.Match(c.Selector))
			}
			if match != kube.No {
				c.possible = append(c.possible, m)
			}
			if match == kube.Yes {
				c.sure = append(c.sure, m)
			}
		}
	}
	return covers
}

func checkBlockingBudgets(r *release, covers []cover) {
	for _, c := range covers {
		if len(c.Selector) == 0 {
			continue
		}
		if d, found := c.blockedByLimit(); found {
			r.report(d)
		} else if d, found := c.blockedByCount(r.Gaps); found {
			r.report(d)
		} else if d, found := c.blockedByController(); found {
			r.report(d)
		}
	}
}

const allowOneHelp = `write "maxUnavailable: 1" instead`

func (c cover) never(at diag.Span, format string, args ...any) diag.Diagnostic {
	return blockingBudget.Warning(at, "%s can never allow an eviction: %s", c.DisruptionBudget, fmt.Sprintf(format, args...))
}

// blockedByLimit finds a budget that allows nothing, whatever it selects.
func (c cover) blockedByLimit() (diag.Diagnostic, bool) {
	const many = 1 << 20
	var d diag.Diagnostic
	switch {
	case c.MinAvailable == nil && c.MaxUnavailable == nil:
		return c.never(c.At, "it has neither minAvailable nor maxUnavailable").WithHelp(`add "maxUnavailable: 1", or remove the budget`), true
	case !c.NeedsScale() || c.DisruptionsAllowed(many, many) > 0:
		return d, false
	case c.MaxUnavailable != nil:
		d = c.never(c.LimitAt, "maxUnavailable is %s, so a drain waits for ever on each of its pods", c.MaxUnavailable)
	default:
		d = c.never(c.LimitAt, "minAvailable is %s, so a drain waits for ever on each of its pods", c.MinAvailable)
	}
	return d.WithHelp("%s; if the pods are only to be moved by hand, add \"# sclc:ignore %s\"", allowOneHelp, blockingBudget), true
}

// blockedByController finds a budget whose limit the disruption controller cannot work out.
func (c cover) blockedByController() (diag.Diagnostic, bool) {
	if !c.NeedsScale() || len(c.sure) == 0 {
		return diag.Diagnostic{}, false
	}
	field := "maxUnavailable"
	if c.MinAvailable != nil {
		field = "a percentage"
	}
	const help = "give minAvailable as a number of pods"
	if !slices.ContainsFunc(c.possible, func(m *member) bool { return !m.isBare() }) {
		return c.never(c.LimitAt, "%s goes by the replicas of the pods' controller, and %s has none", field, c.sure[0].Workload).
			WithRelated(c.sure[0].At, "it selects this").WithHelp("%s", help), true
	}
	unscaled := xslices.Filter(c.sure, func(m *member) bool { return !m.Kind.Custom && (m.Kind.OnePerNode || m.Kind.RunsToCompletion) })
	if len(unscaled) == 0 {
		return diag.Diagnostic{}, false
	}
	m := unscaled[max(slices.IndexFunc(unscaled, func(m *member) bool { return !m.isTidied }), 0)]
	d := c.never(c.LimitAt, "%s goes by the replicas of the pods' controllers, and %s has no replicas", field, m.Workload)
	if len(unscaled) == len(c.possible) {
		return d.WithRelated(m.At, "it selects the pods of this").WithHelp("%s", help), true
	}
	if m.Kind.RunsToCompletion {
		d.Message = fmt.Sprintf("%s allows no eviction while a pod of %s exists, even a finished one: %s goes by the replicas of the pods' controllers, and a Job has no replicas",
			c.DisruptionBudget, m.Workload, field)
		if m.isTidied {
			d.Severity = diag.Note
		}
	}
	return d.WithRelated(m.At, "it selects the pods of this").WithHelp("give those pods labels that the budget does not select, or %s", help), true
}

func (m *member) isBare() bool { return m.Kind.Bare && m.controller.kind == "" }

// blockedByCount finds a minAvailable that asks for every pod there is.
func (c cover) blockedByCount(gaps ir.Gaps) (diag.Diagnostic, bool) {
	lasts := func(m *member) bool { return !m.Kind.RunsToCompletion }
	counted := c.possible
	if slices.ContainsFunc(c.sure, lasts) { // a Job's pods make room only while they run
		counted = xslices.Filter(counted, lasts)
	}
	if c.MinAvailable == nil || len(c.sure) == 0 || c.NeedsScale() && slices.ContainsFunc(counted, func(m *member) bool { return m.isBare() || !lasts(m) }) {
		return diag.Diagnostic{}, false
	}
	// Loose files may hold several versions of one workload, of which only one is deployed.
	type site struct {
		objectName
		part string
	}
	counted = xslices.Map(xslices.GroupBy(counted, func(m *member) site { return site{nameOf(m.Workload), m.Part} }), func(versions []*member) *member {
		return slices.MaxFunc(versions, func(a, b *member) int { return a.least - b.least })
	})
	least, most := 0, 0
	for _, m := range counted {
		least, most = least+min(m.least, unbounded-least), most+min(m.most, unbounded-most)
	}
	if least == unbounded || c.DisruptionsAllowed(least, least) > 0 {
		return diag.Diagnostic{}, false
	}
	d, help := c.shortfall(counted, least, most)
	doubts := gaps.Holding(c.Selector)
	for _, m := range counted[:min(len(counted), 3)] {
		if m.scaledAt.Source != nil {
			d = d.WithRelated(m.scaledAt, "this scales %s, down to %s", m.Workload, spell.Count(m.least, "pod"))
		} else {
			d = d.WithRelated(m.At, "%s has %s", m.Workload, spell.Count(m.least, "pod"))
		}
		doubts = append(doubts, gaps.Naming(m.Name)...) // as its autoscaler would
	}
	return doubts.Doubt(d.WithHelp("%s", help)), true
}

func (c cover) shortfall(counted []*member, least, most int) (d diag.Diagnostic, help string) {
	asks := func(pods int) string {
		if c.NeedsScale() {
			return fmt.Sprintf("minAvailable of %s rounds up to %d", c.MinAvailable, c.DesiredHealthy(pods))
		}
		return "minAvailable is " + c.MinAvailable.String()
	}
	help = "run more replicas, or " + allowOneHelp
	if slices.ContainsFunc(counted, func(m *member) bool { return m.isBare() || m.Kind.RunsToCompletion }) {
		help = "lower minAvailable, or remove the budget"
	} else if slices.ContainsFunc(counted, func(m *member) bool { return m.scaledAt.Source != nil }) {
		help = "raise the autoscaler's minimum, or " + allowOneHelp
	}
	if c.DisruptionsAllowed(most, most) > 0 {
		return blockingBudget.Note(c.LimitAt, "%s allows no eviction while its pods are scaled down to %d: %s, so a drain then waits on them",
			c.DisruptionBudget, least, asks(least)), help
	}
	return c.never(c.LimitAt, "it selects %s and %s, so a drain waits for ever", spell.Count(most, "pod"), asks(most)), help
}
